"""The real Langfuse SDK, set up by nothing but its base URL and keys."""

import subprocess
import sys

from tests.support.inputs import found, rules_in
from tests.support.manual import blocks, type_in
from tests.support.server import clean_environment

OTHER_CALLS = """
from langfuse import get_client
from langfuse.media import LangfuseMedia

langfuse = get_client()
picture = LangfuseMedia(content_bytes=b"simulated", content_type="image/png")
with langfuse.start_as_current_observation(name="look", input=picture):
    pass
langfuse.create_score(name="mood", value=1, session_id="chat-1")
langfuse.flush()
"""


def run(api, *arguments):
    keys = {"LANGFUSE_BASE_URL": api.url, "LANGFUSE_PUBLIC_KEY": "any", "LANGFUSE_SECRET_KEY": api.key}
    env = clean_environment(**keys, LANGFUSE_TIMEOUT="60", NO_PROXY="127.0.0.1")
    done = subprocess.run([sys.executable, *arguments], env=env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done


def test_the_langgraph_example_raises_shared_model_and_repair_not_converging(server):
    done = type_in(server, blocks("README.md", "sh")[-1])
    assert (done.stdout, done.stderr) == ("Simulated 60 listings: 180 checks, 24 approved.\n", "")
    api = server.api("listings")
    document = api.audit()
    (shared,) = found(document, "shared-model")
    assert (shared["point"], shared["components"]) == ("simulated-listings", ["proofread", "rework"])
    assert "repair-not-converging" in rules_in(document)
    point = document["points"]["simulated-listings"]
    # Each verdict came twice, as the judge's output and as a score.
    assert [point["coverage"][count] for count in ("calls", "passed", "failed", "unread")] == [
        360,
        24,
        156,
        0,
    ]
    assert (point["repair"]["loops"], point["repair"]["classes"]["converged"]) == (48, 12)


def test_a_picture_is_passed_over_and_a_refused_score_is_explained(server):
    api = server.api("pictures")
    (complaint,) = run(api, "-c", OTHER_CALLS).stderr.splitlines()
    assert "scores of sessions" in complaint
    assert api.get("/api/v1/status").json()["spans"] == 1

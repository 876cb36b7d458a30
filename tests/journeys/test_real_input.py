"""Public data through a running server and its workers, on each database, and through the command."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.shared_data import public_data
from tests.support.inputs import CONFIGS, event, found, shared_pair
from tests.support.server import Api


def test_the_server_and_the_command_give_the_published_answers(server):
    files = [
        public_data("llmbar/six-models.csv"),
        public_data("aider/events.jsonl"),
        # By its bare name, since the command cites a file as it was given and the server by its name.
        Path(shutil.copy(CONFIGS / "platform.yaml", server.folder)).name,
    ]
    api = server.api("real")
    assert "7,104 accepted" in server.run("load", *files, "--project", "real", check=True).stdout
    assert (
        "0 accepted, 7,104 duplicates" in server.run("load", *files, "--project", "real", check=True).stdout
    )
    served = api.audit()

    panel, repair = served["points"]["six-models"]["panel"], served["points"]["aider"]["repair"]
    assert (len(panel["judges"]), panel["effective_votes"]["value"]) == (6, pytest.approx(2.123, abs=0.001))
    assert repair["classes"] == {
        **{"converged": 61, "open": 0, "stalled": 316, "oscillating": 70},
        **{"regressing": 37, "exhausted": 36, "unknown": 67},
    }
    for rule, severity in (
        ("shared-model-key", "critical"),
        ("correlated-panel", "high"),
        ("repair-not-converging", "high"),
    ):
        assert [finding["severity"] for finding in found(served, rule)] == [severity]

    offline = json.loads(server.run("audit", *files, "--format", "json").stdout)
    assert (offline["points"], offline["not_assessed"]) == (served["points"], served["not_assessed"])
    same = ("id", "severity", "components", "summary", "remedy", "waived")
    assert [[one[key] for key in same] for one in offline["findings"]] == [
        [one[key] for key in same] for one in served["findings"]
    ]

    api.put("/api/v1/config", data=(CONFIGS / "platform-mended.yaml").read_bytes()).raise_for_status()
    assert not found(api.audit(), "shared-model-key")


def test_a_chunked_body_is_read(server):
    api = server.api("chunked")
    response = api.post("/api/v1/events", data=(f"{json.dumps(one)}\n".encode() for one in shared_pair()))
    assert response.json()["accepted"] == 2
    assert found(api.audit(), "shared-model")


def test_the_same_batch_from_several_senders_at_once_is_stored_once(server):
    api = server.api("race")
    batch = [event("tool", id=f"e{number}") for number in range(2000)]

    def send(step):
        return Api(server.url, api.key).post("/api/v1/events", json=batch[::step]).json()

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(send, [1, -1, 1, -1]))
    assert [sum(answer[name] for answer in answers) for name in ("accepted", "duplicates")] == [2000, 6000]
    assert api.get("/api/v1/status").json()["events"] == 2000


def test_load_keeps_the_good_rows_and_lists_the_bad(server, tmp_path):
    table = tmp_path / "grades.csv"
    table.write_text("item,judge,verdict,confidence\n1,a,pass,0.5\n2,a,pass,sure\n3,a,fail,1\n")
    result = server.run("load", table, "--project", "rows")
    assert (result.returncode, result.stdout) == (2, "rows: 2 accepted, 0 duplicates, 1 rejected.\n")
    assert "line 3: confidence" in result.stderr


def test_another_pipe_is_other_input_and_the_same_pipe_is_not(server):
    line = json.dumps(event("tool")) + "\n"
    outputs = [
        server.run("load", "-", "--project", "pipes", input=text).stdout for text in (line, line * 2, line)
    ]
    assert [output.split()[1] for output in outputs] == ["1", "2", "0"]

import json
import sys
from pathlib import Path

from auditor.client import Auditor, Stats
from tests.support.server import clean_environment, run_auditor

EXAMPLE = [sys.executable, Path(__file__).parents[2] / "examples" / "repair_loop.py"]


def check_example(document):
    assert "shared-model" in {finding["rule"] for finding in document["findings"]}
    repair = document["points"]["letters"]["repair"]
    assert repair["classes"]["stalled"] == 1


def test_the_example_reaches_a_real_server(server, tmp_path):
    api = server.api("letters")
    env = clean_environment(AUDITOR_URL=api.url, AUDITOR_KEY=api.key, AUDITOR_SPOOL=str(tmp_path))
    assert run_auditor(program=EXAMPLE, env=env, check=True).stderr == ""
    assert api.get("/api/v1/status").json()["events"] == 25
    check_example(api.audit())


def test_the_example_is_audited_from_its_file(tmp_path):
    run_auditor(tmp_path / "events.jsonl", program=EXAMPLE, check=True)
    audit = run_auditor("audit", tmp_path / "events.jsonl", "--format", "json")
    assert audit.returncode == 1, audit.stderr
    check_example(json.loads(audit.stdout))


def test_rejected_lines_are_counted_and_logged_once(server, tmp_path, caplog):
    with Auditor(server.url, server.api("rejects").key, spool=tmp_path) as auditor:
        auditor.verdict("pass", confidence=7)
        auditor.verdict("pass", confidence=8)
        auditor.tool("search", args={"odd": "\ud800\x00", "long": 2**100, "nan": float("nan")})
        assert auditor.flush(60)
    assert auditor.stats == Stats(sent=1, rejected=2)
    assert caplog.text.count("confidence") == 1

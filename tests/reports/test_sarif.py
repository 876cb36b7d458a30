import json
import os
from pathlib import Path

import jsonschema
import pytest

from auditor.reports.formats import render
from tests.support.inputs import CONFIGS, shared_pair
from tests.support.reports import report_of
from tests.support.server import run_auditor
from tests.support.services import need


@pytest.fixture
def sarif(tmp_path):
    waiver = "waivers: [{rule: self-grading, reason: accepted}]\n"
    (tmp_path / "my platform.yaml").write_text((CONFIGS / "platform.yaml").read_text() + waiver)
    (tmp_path / "run.jsonl").write_text("\n" + "\n".join(map(json.dumps, shared_pair(point="live"))))
    run_auditor("audit", "./my platform.yaml", "run.jsonl", "--output", "out.sarif", cwd=tmp_path)
    return json.loads((tmp_path / "out.sarif").read_text())


def test_it_validates_against_the_published_schema(sarif):
    schema = need(os.environ.get("AUDITOR_TEST_SARIF_SCHEMA"), "The SARIF schema, which .ci/run fetches,")
    jsonschema.validate(sarif, json.loads(Path(schema).read_text()))


def test_results_point_at_their_line_and_waived_findings_are_only_notes(sarif):
    results = {result["ruleId"]: result for result in sarif["runs"][0]["results"]}
    places = {rule: result["locations"][0]["physicalLocation"] for rule, result in results.items()}
    places = {
        rule: (place["artifactLocation"]["uri"], place["region"]["startLine"])
        for rule, place in places.items()
    }
    assert (places["shared-model-key"], places["shared-model"]) == (
        ("my%20platform.yaml", 12),
        ("run.jsonl", 2),
    )
    notes = [
        one["message"]["text"] for one in sarif["runs"][0]["invocations"][0]["toolExecutionNotifications"]
    ]
    assert "self-grading" not in results
    assert any(note.startswith("self-grading is waived") and note.endswith("accepted") for note in notes)


def test_a_finding_that_cites_no_line_or_trace_still_has_a_file():
    report = report_of(shared_pair())
    for finding in report["findings"]:
        finding["evidence"] = {}
    for known, file in (({}, "auditor.yaml"), ({"files": ["run.jsonl"]}, "run.jsonl")):
        report["report"] |= known
        (result,) = json.loads(render(report, "sarif"))["runs"][0]["results"]
        place = result["locations"][0]["physicalLocation"]
        assert place == {"artifactLocation": {"uri": file}, "region": {"startLine": 1}}

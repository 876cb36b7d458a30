"""The types of the result, held against real results."""

import json
from pathlib import Path

import msgspec
import pytest
from jsonschema import Draft202012Validator

from auditor.core.results.citations import cited
from auditor.core.results.document import ResultDocument
from auditor.core.results.report import AuditReport
from auditor.core.results.schema import json_schema
from auditor.demo.fill import fill_demo
from auditor.store.results import result_document
from tests.support.inputs import CONFIGS, audited, shared_pair
from tests.support.reports import stored_report
from tests.support.results import misfits
from tests.support.stored import run_jobs

PUBLISHED = Path(__file__).parents[2] / "docs" / "result.schema.json"


def test_the_published_schema_is_valid_and_current():
    Draft202012Validator.check_schema(json_schema())
    assert json.loads(PUBLISHED.read_text()) == json_schema(), "run make docs"


@pytest.mark.slow
def test_the_demo_and_its_reports_have_no_key_without_a_type(db):
    demo = fill_demo()
    demo.window_days = 1
    demo.save()
    run_jobs()
    document = result_document(demo)
    blocks = {name for point in document["points"].values() for name in point}
    assert blocks == json_schema()["$defs"]["Point"]["properties"].keys()
    assert document["experiments"]
    assert misfits(document, ResultDocument) == []
    stored_report(demo)
    second = stored_report(demo)
    assert second["changes"]
    assert misfits(second, AuditReport) == []
    Draft202012Validator(json_schema()).validate(second)


def test_an_audit_of_a_configuration_has_no_key_without_a_type():
    document = audited([], (CONFIGS / "platform.yaml").read_text())
    assert document["findings"]
    assert misfits(document, ResultDocument) == []


@pytest.mark.parametrize(("key", "value"), [("tarces", []), ("traces", [1])])
def test_a_misspelt_key_or_a_wrong_value_is_a_misfit(key, value):
    document = audited(shared_pair())
    document["findings"][0]["evidence"][key] = value
    assert misfits(document, ResultDocument)


def test_text_under_a_key_that_speaks_of_traces_or_events_is_marked_as_a_citation():
    """Retention would purge what an unmarked key cites."""
    for name, shape in json_schema()["$defs"].items():
        for key, field in shape.get("properties", {}).items():
            text = field.get("items", field)
            if key.endswith(("trace", "traces", "events")) and text.get("type") == "string":
                assert text.get("description") in ("The name of a trace.", "The id of an event."), (name, key)


def test_citations_are_found_by_type_whatever_users_name_things():
    document = audited(
        [one | {"id": f"e{n}", "point": "trace"} for n, one in enumerate(shared_pair())],
    )
    assert cited(document, ResultDocument) == ({"r1"}, {"e0", "e1"})
    assert cited({"excerpts": {"first-trace": "words"}}, AuditReport) == (set(), set())


def test_a_result_that_lacks_keys_or_has_others_still_cites():
    old = {
        "points": {"p": {"repair": {"stuck": {"running": [{"trace": "t1", "gone": 1}]}, "survivors": None}}}
    }
    assert cited(old, ResultDocument).traces == {"t1"}


def test_msgspec_reads_a_document_back_unchanged():
    document = audited(shared_pair())
    assert msgspec.json.decode(msgspec.json.encode(document), type=ResultDocument) == document

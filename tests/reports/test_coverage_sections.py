import pytest

from auditor.core.answers import Answer, Condition, Reading, Support
from auditor.core.config import Config
from auditor.readers.inferences import with_inferences
from auditor.reports.formats import render
from auditor.reports.snapshot import make_report
from tests.support.inputs import audited, event
from tests.support.reports import pdf_pages

FUNNY = Reading("judge", (Answer((Condition("path:grade", ("funny",)),)),), Support(50, 49, 20, 20))


def document(reading):
    events = [event("verdict", "critic", "gpt-4o", verdict="pass", auditor_reading=reading)] * 3
    return with_inferences(audited(events), {("forge", "critic"): FUNNY, ("gone", "critic"): FUNNY})


@pytest.mark.parametrize("format", ["text", "html", "pdf", "csv", "sarif"])
def test_a_report_says_what_was_read_and_inferred(format):
    made = render(make_report(document("inferred"), "subject", Config()), format)
    text = " ".join(pdf_pages(made) if format == "pdf" else made.decode().split())
    assert "3 calls by 1 step; 3 verdicts, none unread" in text
    assert "passes when the field grade is funny" in text
    assert "tried again after 49 of 50 failing answers" in text


def test_a_reading_that_gave_no_verdict_is_not_shown():
    assert "inferred" not in document("declared")["points"]["forge"]["coverage"]["components"]["critic"]

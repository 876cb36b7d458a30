"""Short ways to write events and configurations, and to audit them."""

from textwrap import dedent

from auditor.core.clock import parse_time
from auditor.core.document import audit
from auditor.core.results.document import ResultDocument
from auditor.readers.config.combine import combine, read_part
from auditor.readers.ids import fresh_ids
from auditor.readers.parsing import parse_rows
from auditor.readers.records import Accepted, ConfigFile, Row
from tests.shared_data import SAMPLES
from tests.support.results import misfits

NOW = parse_time("2026-06-01T12:00:00Z")
CONFIGS = SAMPLES / "configs"


def event(kind, component=None, model=None, **fields):
    return {"kind": kind, "point": "forge", "trace": "r1", "component": component, "model": model, **fields}


def shared_pair(**fields):
    return [
        event("verdict", "examiner", "gpt-4o", verdict="fail", defects=["no refund tool"], **fields),
        event("repair", "surgeon", "openai/gpt-4o-2024-08-06", **fields),
    ]


def records(events, received=NOW):
    rows = [Row(line, dict(fields)) for line, fields in enumerate(events, 1)]
    return list(parse_rows(rows, new_id=fresh_ids(), received=received))


def config(*texts):
    names = ["auditor.yaml", "second.yaml", "third.yaml"]
    return combine(
        [read_part(ConfigFile(name, dedent(text))) for name, text in zip(names, texts, strict=False)]
    )


def audited(events=(), *configs, now=NOW):
    parsed = records(events, now)
    assert all(isinstance(record, Accepted) for record in parsed), parsed
    document = audit([record.event for record in parsed], config(*configs), now)
    assert not misfits(document, ResultDocument), misfits(document, ResultDocument)
    return document


def found(document, rule):
    return [finding for finding in document["findings"] if finding["rule"] == rule]


def rules_in(document):
    return sorted(finding["rule"] for finding in document["findings"])


def doubts(document, rule):
    return [entry["reason"] for entry in document["not_assessed"] if entry["rule"] == rule]


def is_quiet(document, rule):
    """Assessed and cleared, which is more than not firing."""
    return not found(document, rule) and any(
        rule in point["assessed"] for point in document["points"].values()
    )

import io
import json
import math
import tracemalloc

import pytest

from auditor import limits
from auditor.readers.jsonl import read_json_events
from auditor.readers.records import Row

EVENTS = [{"kind": "verdict", "item": f"é😀{n}", "defects": [{"kind": "}]"}]} for n in range(3000)]
LINES = "\n".join(json.dumps(event, ensure_ascii=False) for event in EVENTS)
GOOD = '{"kind":"end"}'
BAD = [
    '{"kind":"end"',
    '{"kind":"en',
    '{"kind":"end","a":[',
    '{"kind":"end","a":',
    '{"kind":"a "quote"}',
    '{"kind":"end"} and more',
    '{"kind":"end"},"item":1}',
    "{'kind': 'end'}",
    "2026-03-01 INFO started",
    "null",
    "[1]",
    pytest.param('{"a":' + "[" * 100_000 + "]" * 100_000 + "}", id="deep"),
    pytest.param('{"a":' + "1" * 5000 + "}", id="digits"),
]


def read(data):
    return list(read_json_events(io.BytesIO(data.encode() if isinstance(data, str) else data)))


def outline(results):
    return [(result.line, isinstance(result, Row)) for result in results]


FORMS = {
    "lines": LINES,
    "crlf and blank lines": LINES.replace("\n", "\r\n\r\n"),
    "bom": LINES.encode("utf-8-sig"),
    "utf-16": LINES.encode("utf-16"),
    "utf-16 without a mark": LINES.encode("utf-16-be"),
    "run together": LINES.replace("\n", ""),
    "array": json.dumps(EVENTS),
    "indented array": json.dumps(EVENTS, indent=2),
    "flat array": json.dumps(EVENTS, indent=0),
    "pretty objects": "\n".join(json.dumps(event, indent=2) for event in EVENTS),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_events(form):
    assert [row.fields for row in read(FORMS[form])] == EVENTS


def test_lines_are_counted_across_chunks():
    assert outline(read(f"\n{LINES}\n\noops\n{GOOD}"))[-3:] == [(3001, True), (3003, False), (3004, True)]


@pytest.mark.parametrize("bad", BAD)
@pytest.mark.parametrize(
    "layout", ["G\nB\nG\nG", "[G,B,G,G]", "[\n  G,\n  B,\n  G,\n  G\n]"], ids=["lines", "array", "indented"]
)
def test_a_bad_event_costs_no_other(layout, bad):
    results = read(layout.replace("G", GOOD).replace("B", bad))
    assert outline(results) == [(1, True), (2, False), (3, True), (4, True)]


@pytest.mark.parametrize("bad", BAD)
def test_a_bad_first_line_costs_no_other(bad):
    assert outline(read(f"{bad}\n{GOOD}\n")) == [(1, False), (2, True)]


def test_a_broken_pretty_object_is_one_rejection():
    pretty = json.dumps(EVENTS[0], indent=2)
    assert outline(read(f"{pretty.replace(',', '', 1)}\n{pretty}")) == [(1, False), (10, True)]


def test_an_array_that_was_cut_short_says_so():
    first, second = read(f"[{GOOD},")
    assert first.fields == {"kind": "end"}
    assert "closing ]" in second.message


def test_bare_nan_is_read():
    assert math.isnan(read('{"score": NaN}\n')[0].fields["score"])


def test_an_event_may_be_as_large_as_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_EVENT_BYTES", len(GOOD))
    assert outline(read(f'{GOOD}\n{{"kind":"énd"}}\n')) == [(1, True), (2, False)]


@pytest.mark.parametrize("layout", ["B\nG", "[B,G]"])
def test_an_oversized_event_is_skipped_without_being_held(monkeypatch, layout):
    monkeypatch.setattr(limits, "MAX_EVENT_BYTES", 100_000)
    data = layout.replace("G", GOOD).replace("B", json.dumps({"text": "x" * 8_000_000})).encode()
    tracemalloc.start()
    results = read(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert outline(results) == [(1, False), (2, True)]
    assert "AUDITOR_MAX_EVENT_BYTES" in results[0].message
    assert peak < 2_000_000

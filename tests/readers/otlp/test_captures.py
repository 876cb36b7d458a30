import gzip
import random
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditor.core.config import Config
from auditor.core.document import audit
from auditor.core.privacy import hashed
from auditor.core.spans import Span
from auditor.readers.otlp.decode import decode_request
from auditor.readers.otlp.derive import derive_all
from auditor.readers.otlp.privacy import redact_span
from auditor.readers.otlp.saved import read_saved
from auditor.readers.records import AcceptedSpan, UnreadableError

SAMPLES = Path(__file__).parents[2] / "samples" / "otlp"
CAPTURES = ["openinference-py", "otel-node-json", "otel-py-default", "otel-py-latest"]
NOW = 1_900_000_000_000_000


def bodies(capture):
    paths = sorted((SAMPLES / capture).glob("0*"))
    return [
        gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes() for path in paths
    ]


def spans_of(capture):
    return [record.span for body in bodies(capture) for record in read_saved(body, NOW)]


def redacted(spans, policy):
    return [redact_span(span, policy, lambda value: hashed(repr(value))) for span in spans]


@pytest.mark.parametrize("policy", ["keep", "hash", "drop"])
@pytest.mark.parametrize("capture", CAPTURES)
def test_a_capture_shows_the_shared_model_and_one_converged_loop(capture, policy):
    spans = spans_of(capture)
    derived = derive_all(spans if policy == "keep" else redacted(spans, policy), Config())
    document = audit(derived.events, Config(), NOW)
    repair = document["points"]["support-bot"]["repair"]
    assert "shared-model" in {finding["rule"] for finding in document["findings"]}
    assert (repair["loops"], repair["classes"]["converged"]) == (1, 1)
    assert [
        (event.kind, event.component, event.requested_model, event.attempt)
        for event in derived.events
        if event.kind in ("verdict", "repair") and event.model != "none"
    ] == [
        ("verdict", "judge", "prod-judge", 0),
        ("repair", "repairer", "gpt-4o", 1),
        ("verdict", "judge", "prod-judge", 1),
    ]
    assert derived.problems == []


@pytest.mark.parametrize("capture", CAPTURES)
def test_order_and_repeats_change_nothing(capture):
    spans = spans_of(capture) * 2
    random.Random(1).shuffle(spans)
    assert derive_all(spans, Config()) == derive_all(spans_of(capture), Config())


def test_a_human_label_lands_on_the_first_draft():
    events = derive_all(spans_of("openinference-py"), Config()).events
    draft = [event for event in events if event.kind == "output"][-1]
    (label,) = (event for event in events if event.kind == "label")
    assert (label.trace, label.item, label.attempt, label.truth) == (draft.trace, draft.item, 0, "fail")


@pytest.mark.parametrize("policy", ["hash", "drop"])
@pytest.mark.parametrize("capture", ["openinference-py", "otel-py-latest", "otel-node-json"])
def test_redaction_leaves_no_text_and_can_be_repeated(capture, policy):
    spans = spans_of(capture)
    once = redacted(spans, policy)
    assert b"refund" in msgspec.json.encode(spans).lower()
    assert b"refund" not in msgspec.json.encode(once).lower()
    assert redacted(once, policy) == once


def test_a_saved_body_that_is_cut_short_says_so():
    with pytest.raises(UnreadableError, match="cut short"):
        read_saved(bodies("otel-py-default")[1][:-20], NOW)


@pytest.mark.parametrize("data", [b"", b'{"kind":"verdict"}\n', b"\n\n\n\n\nitem,judge\n", b"models: {}\n"])
def test_other_files_are_not_saved_bodies(data):
    assert read_saved(data, NOW) is None


def test_a_bad_line_of_the_collector_costs_no_other():
    logs, traces = (msgspec.json.format(body, indent=-1) for body in bodies("otel-node-json"))
    records = list(read_saved(b"\n".join([logs, b"{oops", traces]), NOW))
    assert [record.line for record in records if not isinstance(record, AcceptedSpan)] == [2]
    assert len(records) == 2 + 1 + 11


BODIES = [body for capture in CAPTURES for body in bodies(capture)]


@st.composite
def damaged(draw):
    body = bytearray(draw(st.sampled_from(BODIES)))
    for place, byte in draw(
        st.lists(st.tuples(st.integers(0, len(body) - 1), st.integers(0, 255)), max_size=4)
    ):
        body[place] = byte
    return bytes(body)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.binary() | damaged())
def test_any_bytes_give_spans_or_a_clear_error(body):
    readers = [lambda: read_saved(body, NOW) or ()] + [
        lambda signal=signal, is_json=is_json: decode_request(body, signal, is_json, NOW)
        for signal in ("traces", "logs")
        for is_json in (False, True)
    ]
    for read in readers:
        try:
            records = read()
        except UnreadableError:
            continue
        spans = [record.span for record in records if isinstance(record, AcceptedSpan)]
        assert msgspec.json.decode(msgspec.json.encode(spans), type=list[Span]) == spans
        events = derive_all(spans, Config()).events
        assert len({event.id for event in events}) == len(events)

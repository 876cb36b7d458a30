import math
import unicodedata

import pytest

from auditor import limits
from auditor.core.events import EVERY_POINT, KINDS, Source, content_digest
from auditor.readers.fields import CHECKS_BY_KIND
from auditor.readers.ids import file_ids, fresh_ids, idempotent_ids
from auditor.readers.parsing import FieldError, parse_event, parse_rows
from auditor.readers.records import Note, Row
from tests.readers.reading import events, rejections
from tests.support.inputs import audited, event, found


def parse(*given, new_id=None, **options):
    rows = [Row(line, fields) for line, fields in enumerate(given, 1)]
    return list(parse_rows(rows, new_id=new_id or fresh_ids(), received=100, **options))


def with_field(field, value):
    kind = next(kind for kind in KINDS if field in CHECKS_BY_KIND[kind] and kind != "label")
    return parse_event({"kind": kind.upper(), field: value})


@pytest.mark.parametrize(
    ("field", "given", "stored"),
    [
        ("item", 7.0, "7"),
        ("item", "007", "007"),
        ("verdict", True, "true"),
        ("verdict", 0, "0"),
        ("component", "Zoe\u0308", "Zo\u00eb"),
        ("verdict", " ", None),
        ("verdict", math.nan, None),
        ("score", " 0.5", 0.5),
        ("confidence", "85%", 0.85),
        ("confidence", math.nan, None),
        ("attempt", "2.0", 2),
        ("attempt", "", None),
        ("seq", "9007199254740993", 9007199254740993),
        ("time", "1970-01-01T01:00:01+01:00", 1_000_000),
        ("time", 0, 0),
        ("error", False, None),
        ("error", "FALSE", None),
        ("error", {"code": 429}, '{"code":429}'),
        ("defects", "[E501] too long", ["[E501] too long"]),
        ("defects", {"check": "lint"}, [{"check": "lint"}]),
        ("defects", '["a", null, 3]', ["a", "3"]),
        ("changed", [], []),
        ("saw", "spec, defects", ["spec", "defects"]),
        ("scores", '{"tone": "4"}', {"tone": 4.0}),
        ("action", " Renew", "renew"),
        ("found", "No", False),
        ("evidence", {"agent": 1, "session": "s"}, [Source("1", "s")]),
        ("model", "a\x00b\ud800", "a\ufffdb\ufffd"),
        ("args", {"\x00": [math.inf, "\udc00"]}, {"\ufffd": [None, "\ufffd"]}),
    ],
)
def test_values_are_given_their_stored_type(field, given, stored):
    assert getattr(with_field(field, given), field) == stored


@pytest.mark.parametrize(
    ("field", "given"),
    [
        ("score", "high"),
        ("confidence", 85),
        ("attempt", -1),
        ("attempt", 1.5),
        ("attempt", True),
        ("attempt", 10**400),
        ("seq", 2**63),
        ("time", "yesterday"),
        ("item", ["a"]),
        ("action", "stop"),
        ("found", "maybe"),
        ("evidence", ["a"]),
        ("attrs", 3),
    ],
)
def test_a_bad_value_names_its_field(field, given):
    with pytest.raises(FieldError, match="expected") as raised:
        with_field(field, given)
    assert raised.value.field == field


def test_a_bad_row_costs_no_other():
    results = parse({}, {"kind": "label"}, {"kind": ["end"]}, {"kind": "end"})
    assert [(bad.line, bad.field) for bad in rejections(results)] == [(1, "kind"), (2, "truth"), (3, "kind")]
    assert len(events(results)) == 1


@pytest.mark.parametrize("given", [{"score": math.nan}, {"score": "-inf"}, {"scores": {"tone": math.inf}}])
def test_a_score_that_is_not_finite_is_an_error_unless_a_verdict_stands_beside_it(given):
    verdict = parse_event({"kind": "verdict", "verdict": "pass", **given})
    assert (verdict.score, verdict.scores) == (None, None)
    assert (verdict.verdict, verdict.error) == ("pass", None)
    assert "finite" in parse_event({"kind": "verdict", **given}).error


def test_defaults_are_filled():
    alone, traced, end = events(
        parse(
            {"kind": "verdict"},
            {"kind": "repair", "trace": "t", "requested_model": "smart", "model_key": "k"},
            {"kind": "end", "item": "i", "model": "m"},
        )
    )
    assert alone.trace == alone.item == alone.id != ""
    assert (alone.point, alone.component, alone.attempt) == ("default", "judge", None)
    assert (traced.item, traced.component) == ("t", "smart")
    assert (end.trace, end.component) == ("i", "")
    assert [alone.received, traced.received, end.received] == [100, 101, 102]


@pytest.mark.parametrize(("point", "points"), [(None, ["file", EVERY_POINT]), ("p", ["p", "p"])])
def test_a_label_never_takes_the_fallback_point(point, points):
    results = parse({"kind": "verdict"}, {"kind": "label", "truth": 1}, point=point, fallback_point="file")
    assert [event.point for event in events(results)] == points


def test_unknown_fields_are_kept_beside_attrs():
    event = parse_event({"kind": "end", "team": "a", "verdict": "pass", "attrs": {"team": "b"}})
    assert event.attrs == {"team": "b", "team_": "a", "verdict": "pass"}


def test_a_near_miss_is_noted_once():
    results = parse(*[{"kind": "verdict", "verdcit": "pass", "team": "a"}] * 3)
    (note,) = [result for result in results if isinstance(result, Note)]
    assert (note.line, note.field) == (1, "verdcit")
    assert "'verdict'" in note.message


@pytest.mark.parametrize(
    ("setting", "limit", "within", "past"),
    [
        ("MAX_NAME_CHARS", 4, {"item": "abcd"}, {"item": "abcde"}),
        ("MAX_NESTING", 3, {"extra": [[1]]}, {"extra": [[[1]]]}),
        ("MAX_EVENT_BYTES", 30, {"text": "a" * 6}, {"text": "a" * 7}),
    ],
)
def test_a_limit_is_named_when_it_is_passed(monkeypatch, setting, limit, within, past):
    monkeypatch.setattr(limits, setting, limit)
    assert parse_event({"kind": "end", **within}).kind == "end"
    with pytest.raises(FieldError, match=f"AUDITOR_{setting}"):
        parse_event({"kind": "end", **past})


def ids(new_id, *tools):
    return [event.id for event in events(parse(*({"kind": "tool", "tool": t} for t in tools), new_id=new_id))]


def test_fresh_ids_are_ordered_and_never_repeat():
    first, second = ids(fresh_ids(), *"a" * 20), ids(fresh_ids(), "a")
    assert first == sorted(set(first))
    assert second[0] not in first


def test_identical_lines_of_a_file_keep_distinct_ids_when_it_grows_or_moves():
    before = ids(file_ids("old/run.jsonl"), "a", "a")
    assert len(set(before)) == 2
    assert ids(file_ids("new/run.jsonl"), "b", "a", "a")[1:] == before
    assert ids(file_ids("other.jsonl"), "a")[0] not in before


def test_only_the_same_key_and_body_give_the_same_ids():
    assert ids(idempotent_ids("k"), "a") == ids(idempotent_ids("k"), "a")
    assert ids(idempotent_ids("k"), "b") != ids(idempotent_ids("k"), "a") != ids(idempotent_ids("l"), "a")


@pytest.mark.parametrize(("declared", "sent"), [("NFD", "NFC"), ("NFC", "NFD"), ("NFD", "NFD")])
def test_an_accent_is_the_same_however_a_name_encodes_it(declared, sent):
    point, judge, key = (unicodedata.normalize(sent, name) for name in ("café", "examinér", "clé"))
    config = "{models: {clé: gpt-4o}, points: {café: {components: {examinér: {role: judge, keys: [clé]}}}}}"
    events = [
        event("verdict", judge, point=point, model_key=key),
        event("repair", "fixer", "gpt-4o", point="café"),
    ]
    document = audited(events, unicodedata.normalize(declared, config))
    assert list(document["points"]) == ["café"]
    assert found(document, "shared-model")[0]["components"] == ["examinér", "fixer"]


def test_fields_that_format_1_kept_in_attrs_keep_their_digest_and_a_misfit_stays_there():
    fitting = {
        "criterion": "tone",
        "order": "A>B",
        "input_tokens": 3,
        "cost_usd": 0,
        "prompt_version": 2,
        "x": 1,
    }
    misfits = {"criterion": " tone", "order": 7, "input_tokens": "3", "cost_usd": -1.5}
    one, other = (
        parse_event({"kind": "verdict", "item": "a", **fields})
        for fields in (fitting, misfits | {"attrs": {"output_tokens": 1}, "output_tokens": 2})
    )
    assert (one.criterion, one.order, one.input_tokens, one.attrs) == ("tone", "A>B", 3, {"x": 1})
    assert (other.criterion, other.attrs) == (None, misfits | {"output_tokens": 1})
    # As the release of format 1 computed them.
    assert content_digest(one).hex() == "7ff9feb6f5945be1020038154abbb340"
    assert content_digest(other).hex() == "99c3fc562eab19f68696b02c87a6a29b"

import io
import json
import zipfile

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from auditor.core.events import KINDS, AnyEvent
from auditor.readers.export import to_fields
from auditor.readers.fields import CHECKS, CHECKS_BY_KIND
from auditor.readers.ids import fresh_ids
from auditor.readers.jsonl import read_json_events
from auditor.readers.parsing import FieldError, parse_event, parse_rows
from auditor.readers.records import Row, UnreadableError
from tests.readers.inspect.logs import as_eval, log, sample
from tests.readers.reading import events, read, rejections, workbook, zipped

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)

texts = st.text(st.sampled_from('a1 .*"[\n\x00é\ud800'), max_size=5) | st.sampled_from(
    ["renew", "lease", "random", "success", "true", "NaN", "2026-03-01T12:00:00.5Z", '["a"]', '{"a": 1}']
)
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts | st.just("agent"), inner, max_size=2),
    max_leaves=4,
)
SEEDS = [
    b'{"kind":"verdict","score":0.5,"defects":[{"a":"b"}]}\n{"kind":"label","truth":1}\n',
    b'[\n {\n  "kind": "end"\n },\n {"kind": "tool", "args": {"a": [1]}}\n]',
    b'item,judge,score,time,defects\n1,"a\nb","0,5",3/14/2026 1:00,[\'x\']\n2,c,1,5,\n',
    b"item;gpt-4o;strict;o3 score;truth\n1;pass;fail;0,5;pass\n2;fail;;1;fail\nTotal;1;0;;\n",
]
LOG = log(
    [sample(1, {"qa": "C", "match": {"a": 1}}, {"qa": [("a", "GRADE: C"), ("b", "no")]})], qa=["a", "b"]
)
with zipfile.ZipFile(io.BytesIO(workbook(votes=[["item", "gpt-4o", "o3"], [1, True, 0.5]]))) as book:
    BOOK = {name: book.read(name) for name in book.namelist() if not name.startswith("docProps")}
splices = st.tuples(
    st.integers(0, 90),
    st.integers(0, 5),
    st.binary(max_size=3) | st.sampled_from([bytes([byte]) for byte in b'"{}[],;\n\r\0\\ '] + [b"\\ud800"]),
)


@st.composite
def damaged_files(draw):
    data = draw(st.sampled_from(SEEDS))
    for start, length, inserted in draw(st.lists(splices, max_size=4)):
        data = data[:start] + inserted + data[start + length :]
    return data


@st.composite
def event_fields(draw):
    """Mostly fields that pass their checks, so that whole events are accepted."""
    kind = draw(st.sampled_from(sorted(KINDS)))
    fields = {"kind": kind, "truth": "pass"}
    names = st.sampled_from(sorted(CHECKS_BY_KIND[kind])) | st.sampled_from(sorted(CHECKS)) | texts
    for name, value in draw(st.dictionaries(names, anything, max_size=8)).items():
        try:
            parse_event({**fields, name: value})
        except FieldError:
            continue
        fields[name] = value
    return fields


def assert_storable(event):
    assert msgspec.json.decode(msgspec.json.encode(event), type=AnyEvent) == event
    assert "\\u0000" not in json.dumps(to_fields(event), allow_nan=False).replace("\\\\", "")


@seeded
@given(st.binary() | damaged_files())
def test_any_bytes_give_events_or_a_clear_error(data):
    assert_events_or_a_clear_error(data)


@seeded
@given(st.sampled_from([zipped(BOOK), as_eval(LOG)]), st.integers(4, 5000), st.binary(min_size=1, max_size=4))
def test_a_damaged_archive_gives_events_or_a_clear_error(data, place, junk):
    place %= len(data)
    assert_events_or_a_clear_error(data[:place] + junk + data[place + len(junk) :])


@seeded
@given(st.integers(0, 900), st.text('<>"/19AZ', max_size=4))
def test_a_damaged_sheet_gives_events_or_a_clear_error(place, junk):
    name = "xl/worksheets/sheet2.xml"
    assert_events_or_a_clear_error(
        zipped(BOOK | {name: BOOK[name][:place] + junk.encode() + BOOK[name][place + 1 :]})
    )


@seeded
@given(st.data())
def test_a_log_with_any_value_anywhere_gives_events_or_a_clear_error(data):
    def replaced(node, depth):
        if not (depth and node and isinstance(node, dict | list)):
            return data.draw(anything)
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        changed = node.copy()
        changed[key] = replaced(node[key], depth - 1)
        return changed

    assert_events_or_a_clear_error(json.dumps(replaced(LOG, data.draw(st.integers(1, 7)))).encode())


def assert_events_or_a_clear_error(data):
    try:
        results = read(data, "input")
    except UnreadableError as error:
        messages = [error.message]
    else:
        messages = [rejected.message for rejected in rejections(results)]
        for event in events(results):
            assert_storable(event)
    assert all(message.encode() and "\0" not in message for message in messages)


@seeded
@given(event_fields())
def test_an_exported_event_reads_back_equal_whatever_the_default_point(fields):
    (event,) = events(parse_rows([Row(1, fields)], new_id=fresh_ids(), received=1_800_000_000_000_001))
    assert_storable(event)
    rows = read_json_events(io.BytesIO(msgspec.json.encode(to_fields(event))))
    assert events(parse_rows(rows, new_id=fresh_ids(), received=5, point="other")) == [event]

import io

import pytest

from auditor.readers.jsonl import read_json_events
from auditor.readers.text import decode
from tests.readers.reading import events, notes, read


def table(names, plain_rows=0):
    judges = ["strict"] * plain_rows + names
    return "item,judge,verdict\r\n" + "".join(f"q{n},{judge},pass\r\n" for n, judge in enumerate(judges))


@pytest.mark.parametrize(
    ("encoding", "names", "said"),
    [
        *(("cp1252", [name], "Windows-1252") for name in ("José", "Müller", "5 €", "it’s")),
        ("cp1251", ["строгий", "мягкий"], "Windows-1251"),
        ("cp932", ["審査員A", "審査員B", "たなか"], "CP932"),
        ("gbk", ["评审甲", "评审乙"], "GB18030"),
        *(
            (name, ["Zoë", "田中"], None)
            for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
        ),
    ],
)
@pytest.mark.parametrize("plain_rows", [0, 4000])
def test_names_are_read_as_written_however_late_they_come(encoding, names, said, plain_rows):
    results = read(table(names, plain_rows).encode(encoding))
    assert [event.component for event in events(results)][plain_rows:] == names
    assert [said in note for note in notes(results) if "UTF-8" in note] == ([True] if said else [])


def test_a_character_may_lie_across_two_chunks():
    text = "a" * (64 * 1024 - 46)
    (event,) = events(read(f'{{"kind": "output", "component": "x", "text":"{text}田"}}'))
    assert event.text == text + "田"


def test_a_stray_byte_far_into_utf8_is_not_replaced_in_silence():
    results = read(table(["Zoë"] * 9000).encode() + b"last,Jos\xe9,pass\n")
    assert events(results)[0].component == "Zoë"
    assert "were replaced" in notes(results)[-1]


def test_control_characters_and_declarations_in_a_text_change_nothing():
    for text in ("\x1b[31m\x01\x02", "a\x00", '<meta charset="windows-1251"> é', "+AGE- ~{x~}"):
        assert decode(text.encode()) == text


def test_a_request_in_windows_1252_is_never_taken_for_another_encoding():
    *rows, note = read_json_events(io.BytesIO('{"component":"José"}\n'.encode("cp1252") * 40))
    assert {row.fields["component"] for row in rows} == {"José"}
    assert "Windows-1252" in note.message

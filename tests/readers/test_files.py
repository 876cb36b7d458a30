import gzip
import subprocess
import sys

import pytest

from auditor import limits
from auditor.readers.records import ConfigFile, TooLargeError, UnreadableError
from tests.readers.reading import events, read, rejections
from tests.shared_data import SAMPLES, public_data

TABLE = b"item,judge,verdict\n1,a,pass\n"


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("llmbar/six-models.csv", 6 * 419),
        ("llmbar/one-model-15-prompts.csv", 15 * 419),
        ("nq301/verdicts.csv", 3 * 1490),
        ("aider/events.jsonl", 4590),
        ("taubench/events.jsonl", 1164 + 200),
    ],
)
def test_public_data_is_read_whole(name, count):
    results = read(public_data(name).read_bytes(), "-")
    assert not rejections(results)
    assert len({event.id for event in events(results)}) == count


def test_gzip_changes_neither_the_point_nor_the_ids():
    plain = events(read(TABLE, "data/panel.v2.csv"))
    assert plain[0].point == "panel.v2"
    assert events(read(gzip.compress(TABLE), "panel.v2.csv.gz")) == plain


@pytest.mark.parametrize("first", ["", "# exported today\n", "rules: on\n", '{"rules": []}\n'])
def test_events_are_recognised_whatever_the_name_and_first_line(first):
    (event,) = events(read(first + '{"kind": "end", "models": []}\n', "run.csv"))
    assert (event.kind, event.point) == ("end", "default")


@pytest.mark.parametrize(
    "text",
    [
        *(path.read_text() for path in sorted((SAMPLES / "configs").glob("*.*"))),
        '{"models": {"a": "gpt-4o"}}',
        '{\n  "points": {"a": ',
        "{models: {a: gpt-4o}}",
        "# ours\nmodles:\n  sees: [item, verdict, score]\n",
    ],
    ids=lambda text: text[:12],
)
def test_a_configuration_is_recognised_by_content(text):
    assert read(text.encode("utf-16"), "upload") == [ConfigFile("upload", text)]


def test_a_yaml_name_makes_a_configuration_even_if_malformed():
    assert read("]]", "a.YML") == [ConfigFile("a.YML", "]]")]


def test_a_configuration_is_capped(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CONFIG_BYTES", 200_000)
    assert len(read("#" * 200_000, "a.yaml")[0].text) == 200_000
    with pytest.raises(TooLargeError, match=r"a\.yaml.*AUDITOR_MAX_CONFIG_BYTES"):
        read("#" * 200_001, "a.yaml")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"Dear reader, the verdict on this item is in.\n", "not a known format"),
        (bytes(range(256)), "not a known format"),
        (b'{"file": "a"}\n{"file": "b"}\n', "no column holds a verdict.*--column"),
        (b'{"results": {}, "samples": [' + b'{"id": 1},' * 20_000 + b"1]}", "no column holds a verdict"),
        (b"PK\x03\x04....", "ZIP"),
        (gzip.compress(TABLE)[:-10], "truncated"),
    ],
    ids=range(7),
)
def test_an_unreadable_file_is_named_with_the_cause(data, cause):
    with pytest.raises(UnreadableError, match=cause) as raised:
        read(data, "input")
    assert raised.value.file == "input"


def test_reading_loads_no_heavy_library():
    check = "import sys, auditor.readers.files; sys.exit(bool({'numpy', 'django'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0

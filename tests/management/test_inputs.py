import argparse
import json

import pytest

from auditor.management.inputs import add_input_arguments, input_paths, read_input
from auditor.readers.records import UnreadableError
from tests.readers.reading import events, notes
from tests.shared_data import SAMPLES
from tests.support.server import run_auditor

STRANGERS = {
    "README.md": 'Send this:\n{"kind": "end"}\n',
    "LICENSE": "License: MIT\n",
    "compose.yml": "services: {}\n",
    "requests.jsonl": '{"file": "a"}\n{"file": "b"}\n',
}


def read_all(*paths):
    parser = argparse.ArgumentParser()
    add_input_arguments(parser)
    options = parser.parse_args(list(map(str, paths)))
    return [record for path in input_paths(options) for record in read_input(path, options, 1)]


@pytest.fixture
def folder(tmp_path):
    for name, text in STRANGERS.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def test_a_folder_is_read_once_and_its_strangers_are_noted(folder):
    (folder / "runs").mkdir()
    (folder / "runs" / "a.jsonl").write_text('{"kind": "end"}')
    results = read_all(folder, folder / "runs" / "a.jsonl")
    assert len(events(results)) == 1
    assert notes(results) == ["skipped: not a known format"] * len(STRANGERS)
    with pytest.raises(UnreadableError, match="no column holds a verdict"):
        read_all(folder, folder / "requests.jsonl")


def test_a_folder_with_nothing_to_read_is_an_error(folder):
    with pytest.raises(UnreadableError, match="holds no file of a known format"):
        read_all(folder)


@pytest.mark.parametrize(
    "capture", ["otel-py-default", "otel-py-latest", "otel-node-json", "openinference-py"]
)
def test_a_folder_of_saved_otlp_bodies_shows_the_shared_model(capture):
    result = run_auditor("audit", SAMPLES / "otlp" / capture, "--format=json", "--fail-on=never")
    assert result.returncode == 0, result.stderr
    assert "shared-model" in {finding["rule"] for finding in json.loads(result.stdout)["findings"]}

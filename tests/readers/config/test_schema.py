import json
from pathlib import Path

import pytest
from jsonschema import Draft7Validator
from ruamel.yaml import YAML

from auditor.readers.config.schema import json_schema
from auditor.readers.records import UnreadableError
from tests.support.inputs import CONFIGS, config

PUBLISHED = Path(__file__).parents[3] / "docs" / "auditor.schema.json"
VALIDATOR = Draft7Validator(json_schema())


def test_the_published_schema_is_valid_and_current():
    Draft7Validator.check_schema(json_schema())
    assert json.loads(PUBLISHED.read_text()) == json_schema(), "run python -m auditor.readers.config.schema"


@pytest.mark.parametrize("name", ["platform.yaml", "platform-mended.yaml"])
def test_the_samples_validate(name):
    VALIDATOR.validate(YAML(typ="safe").load(CONFIGS / name))


@pytest.mark.parametrize(
    "text",
    [
        "point: {}",
        "models: {a: []}",
        "models: {a: {fallbacks: [b]}}",
        "points: {p: {guards: [luck]}}",
        "points: {p: {components: {c: {role: jugde}}}}",
        "points: {p: {components: {c: {role: judge, max_attempts: 2}}}}",
        "points: {p: {components: {c: {role: judge, model: m, keys: [k]}}}}",
        "waivers: [{rule: shared-model}]",
        "rules: {shared-modle: low}",
        "rules: {correlated-panel: {votes_share: 75}}",
    ],
)
def test_the_schema_and_the_reader_refuse_the_same_faults(text):
    assert not VALIDATOR.is_valid(YAML(typ="safe").load(text))
    with pytest.raises(UnreadableError):
        config(text)

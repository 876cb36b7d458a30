import json

import pytest

from auditor.core.document import audit
from tests.management.test_inputs import read_all
from tests.readers.reading import events
from tests.shared_data import SAMPLES
from tests.support.inputs import NOW, config, rules_in


def audited_table(name, declared="{}"):
    read = events(read_all(SAMPLES / "tables" / f"{name}.csv", "--point", "p"))
    return audit(read, config(*[f"points: {{p: {declared}}}"] * (declared != "{}")), NOW)


@pytest.mark.parametrize(
    ("name", "declared", "verdicts", "missing", "failing"),
    [
        ("unparsed-words", "{}", 24, 16, True),
        ("unparsed-words", "{pass: [pass]}", 24, 16, True),
        ("one-stray-digit", "{}", 39, 1, False),
        ("minus-one-score", "{threshold: 6, missing: [-1]}", 24, 16, True),
        ("decorated", "{}", 40, 0, False),
        ("model-answers", "{}", 30, 0, False),
        ("nan-score-good-verdict", "{}", 4, 0, False),
    ],
)
def test_a_perfect_judge_reads_as_perfect(name, declared, verdicts, missing, failing):
    document = audited_table(name, declared)
    (judge,) = document["points"]["p"]["panel"]["judges"].values()
    assert (judge["accuracy"]["value"], judge["accuracy"]["n"], judge["missing"]) == (1, verdicts, missing)
    assert ("checker-failing" in rules_in(document)) == failing


def test_an_outage_is_no_shared_error():
    assert rules_in(audited_table("panel-outage")) == ["checker-failing"] * 3


def test_a_score_of_minus_one_is_named_with_the_way_out():
    (warning,) = audited_table("minus-one-score", "{threshold: 6}")["warnings"]
    assert "-1, in 16 verdicts, is suspect" in warning
    assert "`missing: [-1]`" in warning


def test_spreadsheet_errors_are_missing_and_a_typo_is_named():
    document = audited_table("footers-and-typos")
    assert document["points"]["p"]["panel"]["judges"]["gpt-4o"]["missing"] == 2
    assert "“pas” (1)" in json.dumps(document["warnings"], ensure_ascii=False)


def test_reference_answers_give_no_accuracy():
    (judge,) = audited_table("reference-as-truth")["points"]["p"]["panel"]["judges"].values()
    assert judge["accuracy"]["value"] is None

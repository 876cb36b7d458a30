"""AlpacaEval's annotations. It shuffles each pair and does not say how, so its verdicts have no order."""

import re
from collections.abc import Iterator

from auditor.readers.ids import item_of_text
from auditor.readers.records import Row
from auditor.readers.results.cases import Case, each_case
from auditor.readers.results.members import (
    as_name,
    as_number,
    as_object,
    as_prose,
    is_remapped,
    names_of,
    rows_of,
    usage,
)
from auditor.readers.results.pairs import FIRST, SECOND, TIE, read_benchmark, vote
from auditor.readers.source import Record, Source, Start

TOOL = "AlpacaEval"
_KEYS = {"instruction", "output_1", "output_2", "annotator", "preference"}
_TEXTS = {"question": "instruction", "answer_a": "output_1", "answer_b": "output_2"}
# An annotator is named after its model, between words that say how it is prompted.
_METHOD = re.compile(
    r"^(?:(?:weighted|improved|alpaca_eval|alpaca_farm_greedy|aviary|lmsys|bedrock|vllm|clf|cot)_)+"
    r"|(?:_(?:fn|clf|cot|logprob|ranking|new))+$"
)


def handles(start: Start) -> bool:
    return not is_remapped(start) and "instruction" in start.text and _KEYS.issubset(names_of(start))


def read(source: Source) -> Iterator[Record]:
    return read_benchmark(source, each_case(rows_of(source), _case), TOOL)


def _case(row: Row) -> Case:
    line, said = row
    if "instruction" not in said or not (annotator := as_name(said.get("annotator"))):
        raise ValueError("not an annotation: it needs an instruction and an annotator")
    texts = {name: as_prose(said.get(key)) for name, key in _TEXTS.items()}
    authors = as_name(said.get("generator_1")), as_name(said.get("generator_2"))
    case = Case(line, item_of_text("\0".join((*texts.values(), *authors))), texts, [])
    preference = as_number(said.get("preference"))
    winner = _winner(preference)
    if "human" in annotator.lower():
        case.labels = [{"truth": winner, "by": annotator}] if winner else []
        return case
    reason = as_object(said.get("raw_completion")).get("concise_explanation")
    grade = vote(annotator, winner, authors, text=reason, **usage(cost=said.get("price_per_example")))
    if preference and winner in (FIRST, SECOND) and not preference.is_integer():
        grade.fields["confidence"] = max(preference - 1, 2 - preference)
    grade.model = _METHOD.sub("", annotator) or None
    case.grades = [grade]
    return case


def _winner(preference: float | None) -> str | None:
    """From 1 for the first answer to 2 for the second. A tie is 1.5, and was 0 in older versions."""
    if preference in (0, 1.5):
        return TIE
    if preference is None or not 1 <= preference <= 2:
        return None
    return FIRST if preference < 1.5 else SECOND

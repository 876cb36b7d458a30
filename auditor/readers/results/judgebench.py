"""JudgeBench's outputs: a labelled pair, judged once or in both orders."""

from collections.abc import Iterator

from auditor.readers.records import Row
from auditor.readers.results.cases import Case, each_case
from auditor.readers.results.members import Json, as_name, as_object, as_prose, is_remapped
from auditor.readers.results.pairs import ORDERS, read_benchmark, vote, winner_of
from auditor.readers.source import Record, Source, Start

TOOL = "JudgeBench"
_TEXTS = {"question": "question", "answer_a": "response_A", "answer_b": "response_B"}


def handles(start: Start) -> bool:
    return not is_remapped(start) and _is_pair(start.first) and "response_A" in start.first


def _is_pair(row: Json) -> bool:
    return isinstance(row.get("judgments"), list) and "pair_id" in row and "judge_name" in row


def read(source: Source) -> Iterator[Record]:
    rows = list(source.objects())
    # A call that failed is saved as null, so only the others name its model.
    models = {
        as_name(row.fields.get("judge_name")): model
        for row in rows
        if isinstance(row, Row) and (model := _model(row.fields))
    }
    return read_benchmark(source, each_case(rows, lambda row: _case(row, models)), TOOL)


def _model(said: Json) -> str:
    games = said["judgments"] if _is_pair(said) else ()
    named = (as_name(as_object(as_object(game).get("judgment")).get("judge_model")) for game in games)
    return next(filter(None, named), "")


def _case(row: Row, models: dict[str, str]) -> Case:
    line, said = row
    if not _is_pair(said):
        raise ValueError("not a judged pair: it needs a pair_id, a judge_name and its judgments")
    method, author = as_name(said["judge_name"]), as_name(said.get("response_model"))
    model = _model(said) or models.get(method)
    texts = {name: as_prose(said.get(key)) for name, key in _TEXTS.items()}
    case = Case(line, as_name(said["pair_id"]), texts, [])
    for game, order in zip(map(as_object, said["judgments"]), ORDERS, strict=False):
        reply = as_object(game.get("judgment")).get("response")
        name = f"{method} {model}" if model else method
        grade = vote(name, winner_of(game.get("decision"), order), (author, author), order=order, text=reply)
        grade.model = model
        case.grades.append(grade)
    if truth := winner_of(said.get("label"), ORDERS[0]):
        case.labels = [{"truth": truth}]
    return case

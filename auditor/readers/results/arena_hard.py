"""Arena-Hard's judgments: two games between a baseline, which is A here, and a model, which is B."""

from collections.abc import Iterator

from auditor.readers.records import Row
from auditor.readers.results.cases import Case, each_case
from auditor.readers.results.members import Json, as_name, as_number, as_object, as_objects, is_remapped
from auditor.readers.results.pairs import ORDERS, rating, read_benchmark, texts_in, vote, winner_of
from auditor.readers.source import Record, Source, Start

TOOL = "Arena-Hard"


def handles(start: Start) -> bool:
    return not is_remapped(start) and _is_judgment(start.first)


def _is_judgment(row: Json) -> bool:
    return isinstance(row.get("games"), list) and "model" in row and ("uid" in row or "question_id" in row)


def read(source: Source) -> Iterator[Record]:
    return read_benchmark(source, each_case(source.objects(), _case), TOOL)


def _case(row: Row) -> Case:
    line, said = row
    if not _is_judgment(said):
        raise ValueError("not a judgment: it needs a uid or a question_id, a model and its games")
    judge, authors = as_name(said.get("judge")), (as_name(said.get("baseline")), as_name(said["model"]))
    task = as_name(said.get("uid", said.get("question_id")))
    games = as_objects(said["games"])
    first = games[0] if games else {}
    messages = as_objects(first.get("prompt"))
    texts = texts_in(messages[-1].get("content") if messages else first.get("user_prompt"))
    item = "/".join(filter(None, (task, *authors)))
    if len(games) == 1 and (as_number(first.get("score")) is not None or texts["answer"]):
        grade = rating(judge, first.get("score"), text=_reply(first), author_model=authors[1], task=task)
        return Case(line, item, texts, [grade], point="arena-hard-scores")
    grades = [
        vote(judge, winner_of(game.get("score"), order), authors, order=order, text=_reply(game))
        for game, order in zip(games, ORDERS, strict=False)
    ]
    return Case(line, item, texts, grades)


def _reply(game: Json) -> object:
    return as_object(game.get("judgment")).get("answer", game.get("judgment"))

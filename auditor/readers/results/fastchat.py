"""FastChat's judgments, as in MT-Bench: a score for one answer, or two games between a pair."""

from collections.abc import Iterator

from auditor.readers.records import Row
from auditor.readers.results.cases import Case, each_case
from auditor.readers.results.members import Json, as_name, is_remapped
from auditor.readers.results.pairs import FIRST, ORDERS, SECOND, TIE, rating, read_benchmark, texts_in, vote
from auditor.readers.source import Record, Source, Start

TOOL = "FastChat"
# FastChat has already undone the swap of the second game.
_WINNERS = {"model_1": FIRST, "model_2": SECOND, "tie": TIE}


def handles(start: Start) -> bool:
    row = start.first
    is_own = "user_prompt" in row or isinstance(row.get("judge"), list)
    is_single = is_own and {"question_id", "model", "score"} <= row.keys()
    return not is_remapped(start) and "kind" not in row and (is_single or _is_pair(row))


def _is_pair(row: Json) -> bool:
    return {"question_id", "model_1", "model_2", "g1_winner"} <= row.keys()


def read(source: Source) -> Iterator[Record]:
    return read_benchmark(source, each_case(source.objects(), _case), TOOL)


def _case(row: Row) -> Case:
    line, said = row
    if not as_name(said.get("question_id")) or not (_is_pair(said) or {"model", "score"} <= said.keys()):
        raise ValueError("not a judgment: it needs a question_id, with a model and a score or with two games")
    judge = said.get("judge")
    judge = as_name(judge[0] if judge and isinstance(judge, list) else judge)
    task = f"{as_name(said['question_id'])}/{as_name(said.get('turn')) or 1}"
    if _is_pair(said):
        return _pair(row, judge, task)
    model = as_name(said["model"])
    grade = rating(judge, said["score"], text=said.get("judgment"), author_model=model, task=task)
    return Case(line, f"{task}/{model}", texts_in(said.get("user_prompt")), [grade], time=said.get("tstamp"))


def _pair(row: Row, judge: str, task: str) -> Case:
    line, said = row
    authors = as_name(said["model_1"]), as_name(said["model_2"])
    winners = [_WINNERS.get(as_name(said.get(f"g{game}_winner"))) for game in (1, 2)]
    if "m1_score" in said:
        # Each answer was scored alone, so there is one verdict and no order.
        failed = any("error" in rating(judge, said.get(key)).fields for key in ("m1_score", "m2_score"))
        grades = [vote(judge, None if failed else winners[0], authors)]
    else:
        grades = [
            vote(judge, winner, authors, order=order, text=said.get(f"g{game}_judgment"))
            for game, (winner, order) in enumerate(zip(winners, ORDERS, strict=True), 1)
            if f"g{game}_winner" in said
        ]
    texts = texts_in(said.get("g1_user_prompt"))
    return Case(
        line, "/".join((task, *authors)), texts, grades, point="fastchat-pairs", time=said.get("tstamp")
    )

"""What the benchmarks share, in which a judge scores one answer or prefers one of two."""

import re
from collections.abc import Iterable
from itertools import chain
from typing import Any

from auditor.readers.records import Rejected, Row
from auditor.readers.results.cases import NO_GRADE, Case, Grade, read_cases
from auditor.readers.results.members import Json, as_name, as_number, as_text
from auditor.readers.source import Parsed, Source

FIRST, SECOND, TIE = "A", "B", "tie"
ORDERS = ("A>B", "B>A")
# The attrs of a pair's verdict that name who wrote each answer.
AUTHORS = ("model_a", "model_b")
_SCORE = re.compile(r"([AB])(>>?|<<?|=)(?!\1)([AB])")


def winner_of(said: Any, order: str) -> str | None:
    """The judge names a slot, and the second game has the answers the other way round."""
    if not (score := _SCORE.fullmatch(as_name(said).strip("[]"))):
        return None
    if score[2] == "=":
        return TIE
    slot = score[1] if ">" in score[2] else score[3]
    return FIRST if (slot == "A") == (order == ORDERS[0]) else SECOND


def vote(judge: str, winner: str | None, authors: tuple[str, str], **fields: Any) -> Grade:
    said = {"verdict": winner} if winner else {"error": NO_GRADE}
    attrs = {key: name for key, name in zip(AUTHORS, authors, strict=True) if name}
    return Grade(judge or "judge", judge or None, said | fields | {"attrs": attrs}, is_criterion=False)


def rating(judge: str, score: Any, **fields: Any) -> Grade:
    """A judgment that could not be parsed is saved as -1, or as null."""
    number = as_number(score)
    said = {"error": NO_GRADE} if number is None or number < 0 else {"score": number}
    return Grade(judge or "judge", judge or None, said | fields, is_criterion=False)


def texts_in(prompt: Any) -> Json:
    """The question and the answers, out of the prompt that the judge was given."""
    text = as_text(prompt)
    head = text.partition("<|The Start of")[0].partition("[The Start of")[0]
    for opening in ("[Question]", "[User Question]", "<|User Prompt|>"):
        head = head.rpartition(opening)[2]
    texts = {
        "answer": _section(text, "Assistant's Answer"),
        "answer_a": _section(text, "Assistant A's Answer")
        or _section(text, "Assistant A's Conversation with User"),
        "answer_b": _section(text, "Assistant B's Answer")
        or _section(text, "Assistant B's Conversation with User"),
        "reference": _section(text, "Reference Answer"),
    }
    if not texts["answer_b"]:
        texts["answer"], texts["answer_a"] = texts["answer"] or texts["answer_a"], ""
    return texts | {"question": head.strip()}


def _section(text: str, title: str) -> str:
    return (
        text.partition(f"The Start of {title}")[2].partition(f"The End of {title}")[0].strip("[]<|>").strip()
    )


def read_benchmark(source: Source, found: Iterable[Case | Rejected], tool: str, remark: str = "") -> Parsed:
    """An item has one author, so the two of a pair each get one output beside it, which seats them."""
    found = list(found)
    authors: dict[tuple[str | None, str], int] = {}
    for case in found:
        for grade in case.grades if isinstance(case, Case) else ():
            for model in grade.fields.get("attrs", {}).values():
                authors.setdefault((source.point or getattr(case, "point", None), model), case.line)
    outputs = [
        Row(
            line,
            {
                "kind": "output",
                "point": point,
                "item": f"answers of {model}",
                "model": model,
                "auditor_calls": 0,
            },
        )
        for (point, model), line in authors.items()
    ]
    return chain(read_cases(source, found, tool, remark), source.parse(outputs, tool.lower(), tool))

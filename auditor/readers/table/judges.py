"""Finds the judges of a wide table, which has one item a row and one column a judge."""

import re
import unicodedata
from collections import Counter

from auditor.core.identity import identify

# The fields of a judge's column: it holds that judge's verdicts, or its scores.
VOTES, RATINGS = "votes", "ratings"

_ROLE = r"judge|grader|rater|evaluator|annotator|reviewer"
_ANSWER = r"verdict|vote|label|grade|score|rating|prediction|pred|decision|judge?ment"
_ANSWER_AFFIX = re.compile(rf"^(?:{_ANSWER})[\s_:./-]+|[\s_:./(-]+(?:{_ANSWER})\)?$", re.IGNORECASE)
_ROLE_AFFIX = re.compile(rf"^(?:{_ROLE})[\s_:./-]+|[\s_:./(-]+(?:{_ROLE})\)?$", re.IGNORECASE)
_ROLE_WORD = re.compile(rf"(?<![a-z])(?:{_ROLE})(?![a-z]{{2}})", re.IGNORECASE)
_NOT_A_VOTE = re.compile(
    r"^(?:is|has|n|num)[ _]|^unnamed|(?<![a-z])(?:explanation|rationale|reason|comments?|notes?|latency|cost|tokens"
    r"|confidence|time|ms|seconds|length|count|index|id|name|difficulty|majority|consensus|agree|agreement|total"
    r"|mean|average|fold|split|epoch|seed)(?![a-z])",
    re.IGNORECASE,
)
_YES_NO = frozenset(("pass", "passed", "true", "yes", "accept", "accepted", "correct", "1")) | frozenset(
    ("fail", "failed", "false", "no", "reject", "rejected", "incorrect", "0")
)
_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+(?:e[-+]?\d+)?%?")
_WHOLE = re.compile(r"(?<=\d)[.,]0+$")
_MAX_CLASSES = 12
_MAX_VOTE_CHARS = 40


def judge_name(header: str) -> str:
    """`gpt-4o verdict` and `gpt-4o score` are one judge."""
    return _ANSWER_AFFIX.sub("", header) or header


def judge_model(header: str) -> str | None:
    name = _ROLE_AFFIX.sub("", judge_name(header))
    identity = identify(name)
    return name if identity.model or identity.family else None


def answers(cells: list[str]) -> Counter[str]:
    return Counter(_WHOLE.sub("", unicodedata.normalize("NFKC", cell).casefold()) for cell in cells)


def is_yes_no(column: Counter[str]) -> bool:
    return _mostly(column, _YES_NO)


def find_judges(headers: dict[int, str], columns: list[Counter[str]], truths: Counter[str]) -> dict[int, str]:
    """Of the columns in `headers`, those that are named like a judge or answer like the truth or each other."""
    possible = {
        place: columns[place]
        for place, header in headers.items()
        if header and not _NOT_A_VOTE.search(header) and _is_short(columns[place])
    }
    named = {place for place in possible if judge_model(headers[place]) or _ROLE_WORD.search(headers[place])}
    known = frozenset(truths).union(*(possible[place] for place in named if _has_classes(possible[place])))
    judges = named | {place for place, column in possible.items() if _mostly(column, known)}
    # With nothing to compare them to, columns that answer alike are judges.
    others = {place: column for place, column in possible.items() if column and place not in judges}
    alike = {place for place, column in others.items() if is_yes_no(column)}
    if not judges:
        alike |= {place for place in others if _has_a_peer(place, others)}
    if len(alike) > 1 or any(is_yes_no(possible[place]) for place in judges):
        judges |= alike
    return {place: RATINGS if _holds_scores(possible[place], truths) else VOTES for place in sorted(judges)}


def _has_a_peer(place: int, columns: dict[int, Counter[str]]) -> bool:
    own = columns[place]
    return any(
        (_has_classes(own) and _has_classes(other) and _mostly(own, frozenset(other)))
        or (_is_fractional(own) and _is_fractional(other))
        for elsewhere, other in columns.items()
        if elsewhere != place
    )


def _mostly(column: Counter[str], words: frozenset[str]) -> bool:
    """A few dirty cells must not change what a column is."""
    return bool(column) and sum(column[word] for word in column if word in words) * 2 > column.total()


def _is_short(column: Counter[str]) -> bool:
    return not column or _mostly(column, frozenset(word for word in column if len(word) <= _MAX_VOTE_CHARS))


def _has_classes(column: Counter[str]) -> bool:
    return len(column) <= _MAX_CLASSES


def _is_numeric(column: Counter[str]) -> bool:
    return _mostly(column, frozenset(filter(_NUMBER.fullmatch, column)))


def _is_fractional(column: Counter[str]) -> bool:
    return _is_numeric(column) and any(
        _NUMBER.fullmatch(word) and not word.lstrip("+-").isdigit() for word in column
    )


def _holds_scores(column: Counter[str], truths: Counter[str]) -> bool:
    if not _is_numeric(column) or set(column) <= {*truths, "0", "1"}:
        return False
    return _is_fractional(column) or not _has_classes(column) or (bool(truths) and not _is_numeric(truths))

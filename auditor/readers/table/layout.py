"""Decides whether a table is wide, and whether its columns are then a panel, criteria or rival systems."""

import re

from auditor.readers.records import Caveat, Note
from auditor.readers.table.contents import Column
from auditor.readers.table.headers import (
    CRITERIA,
    JUDGED,
    KEEP,
    LABELS,
    LAST_RESORTS,
    RATINGS,
    SYSTEMS,
    VOTES,
    header_key,
    usual_field,
)
from auditor.readers.table.judges import (
    find_judges,
    follows_majority,
    holds_scores,
    is_named_judge,
    is_person,
    judge_model,
    judge_name,
    may_be_rivals,
    names_criterion,
    split_criteria,
)
from auditor.readers.table.wide import SPENT, owner
from auditor.readers.text import shorten

JUDGMENTS = {"verdict", "score", "scores", "defects"}
# Each judge of a wide table may have a column of its own for these.
JUDGES_DETAILS = ("confidence", "text", "error", "model", *SPENT)
_ONE_JUDGMENT = {*LAST_RESORTS["verdict"], *LAST_RESORTS["score"]}
_JUDGES_OWN = {*JUDGMENTS, "id", "component", "model", "requested_model", "model_key", "confidence", "error"}
_DETAIL = re.compile(r"(?P<confidence>confidence)$|(?P<text>explanation|rationale|reason|reasoning)$")


def claim_judges(found: dict[int, str], columns: list[Column], notes: list[Note]) -> str | None:
    """A table that names its verdict in one column has none. Gives the question to ask, if it had to guess."""
    named = {place: field for place, field in found.items() if field in JUDGED}
    meant = {place: found.get(place) or usual_field(column.header) for place, column in enumerate(columns)}
    if not named and JUDGMENTS.intersection(meant.values()):
        return None
    labelled = (columns[place] for kind in ("truth", LABELS) for place in meant if meant[place] == kind)
    truths = next(labelled, Column("", []))
    free, names_judge = {}, False
    for place, column in enumerate(columns):
        if meant[place] is None and not is_person(column.header):
            free[place] = column
        elif meant[place] == "component":
            # `reviewer` is a judge's own column if it holds votes, and otherwise says who judged.
            votes = column.is_yes_no or set() < set(column.counts) <= set(truths.counts)
            if place not in found and votes and not is_person(column.header):
                free[place] = column
            else:
                names_judge = True
    guessed, left_out = find_judges(free, truths)
    people = [columns[place] for place in meant if meant[place] == LABELS]
    left_out |= {
        one: "follows the people's majority" for one in guessed if follows_majority(columns[one], people)
    }
    guessed -= left_out.keys()
    headers = [columns[place].header for place in sorted(guessed)]
    meaning = next((field for field in named.values() if field in (CRITERIA, SYSTEMS)), None)
    if not named and _are_criteria(headers, has_truth="truth" in meant.values()):
        meaning = CRITERIA
    if not named:
        is_long = any(header_key(column.header) in _ONE_JUDGMENT for column in columns)
        if (names_judge and not meaning) or (is_long and sum(map(bool, map(judge_model, headers))) < 2):
            return None
    found.update(
        {one: meaning or (RATINGS if holds_scores(columns[one], truths) else VOTES) for one in guessed}
    )
    for place, reason in sorted(left_out.items()):
        header = shorten(columns[place].header)
        notes.append(
            Caveat(
                f"the column {header!r} {reason}, so it was not read as a judge; "
                f"if it is one, use --column '{header}={VOTES}'"
            )
        )
    if named or meaning:
        return None
    is_mixed = not truths.counts and _answer_differently([columns[place] for place in guessed])
    if not (is_mixed or _is_unclear(headers, [column.header for column in columns], truths)):
        return None
    first = shorten(headers[0])
    names = shorten(", ".join(headers), 200)
    asked = f"the columns {names} judges of one question, criteria, or rival systems"
    flags = f"--column '{first}={found[min(guessed)]}', '{first}={CRITERIA}' or '{first}={SYSTEMS}'"
    notes.append(Note(f"are {asked}? Say what one of them holds. For that, use {flags}"))
    return f"Are {asked}? Say which with {flags}"


def _are_criteria(headers: list[str], *, has_truth: bool) -> bool:
    """Beside one truth, criteria may just as well be the checks that decide it together."""
    split = split_criteria(headers)
    if len({criterion for _, criterion in split}) < 2 or has_truth:
        return False
    if any(judge for judge, _ in split):
        return all(judge for judge, _ in split)
    return not any(map(is_named_judge, headers)) and sum(map(names_criterion, headers)) * 2 > len(headers)


def _is_unclear(judges: list[str], headers: list[str], truths: Column) -> bool:
    if len(set(map(judge_name, judges))) < 2:
        return False
    criteria = {criterion for _, criterion in split_criteria(judges) if names_criterion(criterion)}
    if len(criteria) > 1 or (may_be_rivals(judges, headers) and not (truths.counts and _all_named(judges))):
        return True
    return not truths.counts and sum(map(is_named_judge, judges)) * 2 < len(judges)


def _answer_differently(judges: list[Column]) -> bool:
    """One that only says yes or no and one that only gives grades were hardly asked the same."""
    words = {judge_name(one.header) for one in judges if one.is_yes_no and not one.is_numeric}
    grades = {judge_name(one.header) for one in judges if one.is_numeric and not one.is_yes_no}
    return bool(words - grades and grades - words) and not any(map(judge_model, words | grades))


def _all_named(judges: list[str]) -> bool:
    return all(map(is_named_judge, judges))


def finish_wide(found: dict[int, str], columns: list[Column], chosen: set[int]) -> dict[int, str]:
    """Gives the columns that belong to one judge. The others describe the item, unless the user said otherwise."""
    has_one_judge = not {VOTES, RATINGS} & set(found.values())
    for place, field in list(found.items()):
        if place in chosen:
            found[place] = {"verdict": VOTES, "score": RATINGS}.get(field, field)
        elif field == "model" and "judge" not in header_key(columns[place].header):
            found[place] = KEEP if "author_model" in found.values() else "author_model"
        elif field in (*_JUDGES_OWN, *SPENT[:3]) and not (has_one_judge and field in ("component", "model")):
            found[place] = KEEP
    judges = {place: columns[place].header for place, field in found.items() if field in JUDGED}
    details = {}
    for place, column in enumerate(columns):
        if place in chosen:
            detail = found[place] if found[place] in JUDGES_DETAILS else None
        else:
            match = place not in found and _DETAIL.search(header_key(column.header))
            detail = match.lastgroup if match else None
            if detail == "confidence" and not all(map(_is_share, column.counts)):
                detail = None
        if detail and owner(column.header, judges) is not None:
            found[place] = details[place] = detail
    return details


def _is_share(word: str) -> bool:
    return bool(re.fullmatch(r"[01]|0?[.,]\d+", word))

"""Finds the judges and the people of a wide table, which has one item a row and one column a judge."""

import re

from auditor.core.identity import identify
from auditor.readers.table.contents import JUDGING_WORDS, YES, Column
from auditor.readers.table.headers import header_key

_ROLE = r"judge|grader|rater|evaluator|reviewer|llm"
_ANSWER = r"verdict|vote|label|grade|score|rating|prediction|pred|decision|judge?ment|winner"
_ANSWER_AFFIX = re.compile(rf"^(?:{_ANSWER})[\s_:./-]+|[\s_:./(-]+(?:{_ANSWER})\)?$", re.IGNORECASE)
_ROLE_AFFIX = re.compile(rf"^(?:{_ROLE})[\s_:./-]+|[\s_:./(-]+(?:{_ROLE})\)?$", re.IGNORECASE)
_WORD_START = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{pattern})(?![a-z])", re.IGNORECASE)


_ROLE_WORD = _words(rf"(?:{_ROLE})[a-z]?")
_PERSON = _words(r"humans?|annotator[a-z]?|labell?er[a-z]?|sme")
_NOT_A_VOTE = _words(
    r"^(?:is|has|n|num)[ _].*|^unnamed|^(?:labell?ed|annotated|reviewed|cached|truncated|skipped|done)$"
    # About a judgment, or about the row.
    r"|explanation|rationale|reason|reasoning|comments?|notes?|latency|cost|tokens|confidence|time|ms|seconds"
    r"|duration|length|index|idx|id|name|difficulty|fold|split|epoch|seed|temperature|threshold|version|swapped"
    r"|(?<=[ _])status|used|applied"
    # Counts.
    r"|count|number|errors?|issues?|retries|words|chars"
    # Worked out from other columns.
    r"|majority|consensus|ensemble|composite|(?:dis)?agree(?:s|d|ment)?|unanimous|total|sum|mean|average|avg"
    r"|median|std|stdev|variance|diff|delta|rank|vs|ci|pvalue"
)
_CRITERION = _words(
    r"accuracy|correctness|faithful(?:ness)?|ground(?:ed|edness|ing)|relevan(?:t|ce|cy)|coheren(?:t|ce)"
    r"|fluen(?:t|cy)|clarity|tone|concise(?:ness)?|complete(?:ness)?|comprehensiveness|helpful(?:ness)?"
    r"|harmless(?:ness)?|safety|toxicity|hallucination|factual(?:ity)?|consistency|style|grammar|readability"
    r"|creativity|empathy|politeness|honesty|truthful(?:ness)?|usefulness|specificity|adherence|naturalness"
)
# `rag_correct` says how a system did, where `strict_verdict` says what a judge thought.
_OUTCOME = re.compile(r"[\s_:./-](?:correct|pass|passed|ok|success|solved|acc|em)$", re.IGNORECASE)
_OUTPUT = re.compile(r"[\s_:./-](?:answer|response|output|completion|pred|prediction)$", re.IGNORECASE)
_MARKS = " _:./-()"
# In fewer rows, a real judge often gives one answer throughout, or follows the others.
_ROWS_FOR_CONSTANT = 8
_ROWS_FOR_DERIVED = 20


def judge_name(header: str) -> str:
    """`gpt-4o verdict` and `gpt-4o score` are one judge."""
    return _ANSWER_AFFIX.sub("", header) or header


def _bare_name(header: str) -> str:
    return _ROLE_AFFIX.sub("", judge_name(header))


def judge_model(header: str) -> str | None:
    name = _bare_name(header)
    identity = identify(name)
    return name if identity.model or identity.family else None


def is_named_judge(header: str) -> bool:
    return bool(judge_model(header) or _ROLE_WORD.search(_spaced(header)))


def is_person(name: str) -> bool:
    return bool(_PERSON.search(_spaced(name))) and "eval" not in header_key(name).removeprefix("human")[:4]


def may_vote(column: Column) -> bool:
    return bool(column.header) and not _NOT_A_VOTE.search(_spaced(column.header)) and column.is_short


def _spaced(header: str) -> str:
    return _WORD_START.sub(" ", header)


def names_criterion(header: str) -> bool:
    return bool(_CRITERION.search(_spaced(header)))


def criterion_name(header: str) -> str:
    return _OUTCOME.sub("", judge_name(header)) or header


def split_criteria(headers: list[str]) -> list[tuple[str, str]]:
    """Each header's judge or person, which may be empty, and its criterion: `gpt-4o_fluency` has both."""
    names = list(map(criterion_name, headers))
    rests = {_CRITERION.sub("", name).strip(_MARKS) for name in names if names_criterion(name)}
    owners = sorted(
        (rest for rest in rests if is_named_judge(rest) or is_person(rest)), key=len, reverse=True
    )
    split = []
    for name in names:
        owner = next((one for one in owners if name.startswith(one) or name.endswith(one)), "")
        split.append((owner, name.replace(owner, "", 1).strip(_MARKS) or name))
    return split


def may_be_rivals(judges: list[str], headers: list[str]) -> bool:
    """Whether the columns say how each one did, or each has a column of its own answers."""
    writers = {header_key(_OUTPUT.sub("", one)) for one in set(headers) - set(judges) if _OUTPUT.search(one)}
    return sum(bool(_OUTCOME.search(one)) or header_key(_bare_name(one)) in writers for one in judges) > 1


def find_judges(free: dict[int, Column], truths: Column) -> tuple[set[int], dict[int, str]]:
    """The columns that are named like a judge or answer like the truth or each other.

    Also those that answer so but were left out, each with the reason.
    """
    possible = {place: column for place, column in free.items() if may_vote(column)}
    named = {place for place, column in possible.items() if is_named_judge(column.header)}
    constant = {place for place in possible.keys() - named if _is_constant_flag(possible[place])}
    known = set(truths.counts).union(*(possible[one].counts for one in named if possible[one].has_classes))
    judges = named | {place for place, column in possible.items() if column.mostly(known.__contains__)}
    # With nothing to compare them to, columns that answer alike are judges.
    others = {place: column for place, column in possible.items() if column.counts and place not in judges}
    alike = {place for place, column in others.items() if column.is_yes_no}
    if not judges:
        alike |= {place for place in others if _has_a_peer(place, others, constant)}
    if len(alike - constant) > 1 or any(possible[place].is_yes_no for place in judges):
        judges |= alike
    criteria = {
        place
        for place, column in possible.items()
        if names_criterion(column.header) and (column.is_numeric or column.is_yes_no)
    }
    if len(criteria) > 1 and not named and not truths.counts:
        judges |= criteria | alike | {place for place in others if _ANSWER_AFFIX.search(free[place].header)}
    if not judges - constant and constant:
        judges |= alike & constant
    left_out = dict.fromkeys(judges & constant - criteria, "holds one value throughout")
    for place in sorted(judges - left_out.keys(), reverse=True):
        peers = [possible[one] for one in sorted(judges - left_out.keys() - {place})]
        if reason := _derivation(possible[place], peers, truths):
            left_out[place] = reason
    return judges - left_out.keys(), left_out


def _is_constant_flag(column: Column) -> bool:
    """A column that says `pass` throughout is a judge that passes everything, which is worth knowing."""
    counts = column.counts
    return len(counts) == 1 and counts.total() >= _ROWS_FOR_CONSTANT and JUDGING_WORDS.isdisjoint(counts)


def _derivation(column: Column, peers: list[Column], truths: Column) -> str | None:
    own = _OUTCOME.sub("", column.header)
    if own != column.header and any(judge_name(peer.header) == own for peer in peers):
        return f"says whether {own} was right"
    is_called_so = header_key(column.header) in ("correct", "match", "matches", "right")
    if is_called_so and peers and truths.counts:
        return "says whether a judge was right"
    if is_named_judge(column.header) or column.counts.total() < _ROWS_FOR_DERIVED or len(column.counts) < 2:
        return None
    for peer in peers if column.is_yes_no and len(truths.counts) > 1 else ():
        rows = [row for row in zip(column.words, peer.words, truths.words, strict=True) if all(row)]
        if len(rows) >= _ROWS_FOR_DERIVED and all(
            (word in YES) == (vote == truth) for word, vote, truth in rows
        ):
            return f"says whether {peer.header} was right"
    # One that never departs from another judge may just be its twin.
    are_judges = all(is_named_judge(peer.header) and peer.words != column.words for peer in peers)
    return "follows the judges' majority" if are_judges and follows_majority(column, peers) else None


def follows_majority(column: Column, voters: list[Column]) -> bool:
    if len(voters) < 3 or is_named_judge(column.header) or column.counts.total() < _ROWS_FOR_DERIVED:
        return False
    rows = zip(column.words, zip(*(voter.words for voter in voters), strict=True), strict=True)
    return all(votes.count(word) * 2 >= sum(map(bool, votes)) for word, votes in rows if word)


def _has_a_peer(place: int, columns: dict[int, Column], constant: set[int]) -> bool:
    own = columns[place]
    return any(
        (own.has_classes and other.has_classes and own.answers_like(other))
        or (own.is_fractional and other.is_fractional)
        for elsewhere, other in columns.items()
        if elsewhere != place and elsewhere not in constant
    )


def holds_scores(column: Column, truths: Column) -> bool:
    if not column.is_numeric or set(column.counts) <= {*truths.counts, "0", "1"}:
        return False
    return column.is_fractional or not column.has_classes or (bool(truths.counts) and not truths.is_numeric)

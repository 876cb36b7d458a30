"""The key `answer`: where a judge's output holds its verdict. The Roles page checks its form here too."""

import regex

from auditor.core.answers import PART_CHOICES, PART_KINDS, Answer, Condition
from auditor.readers.config.nodes import Node, Scalar, suggest

WORD_KEYS = ("pass", "fail")
NUMBER_KEYS = ("threshold", "at_most")
ANSWER_KEYS = (*PART_KINDS, *WORD_KEYS, *NUMBER_KEYS, "defects")
DEFECT_KINDS = ("path", "tag", "after", "pattern", "returned")

# Each condition is tried on every output, in workers that all projects share.
MOST_CONDITIONS = 10
LONGEST_PART = 500
# The `regex` package unrolls a counted repeat as it compiles, so `(a{999}){999}` takes much memory.
MOST_REPEATS = 10_000


def part_name(kind: str, which: str) -> str:
    """Raises `ValueError`, in the user's terms."""
    if len(which) > LONGEST_PART:
        raise ValueError(f"the {kind} is longer than {LONGEST_PART} characters")
    if kind == "pattern":
        _check_pattern(which)
        return f"{kind}:{which}"
    which = which.strip()
    if kind in PART_CHOICES:
        which = which.casefold()
        if which not in PART_CHOICES[kind]:
            raise ValueError(f"unknown {kind} {which[:80]!r}; {suggest(which, PART_CHOICES[kind])}")
    elif kind in ("path", "returned"):
        which = "." if which in ("$", "$.") else which.removeprefix("$.")
    elif kind == "tag":
        which = which.removeprefix("<").removesuffix(">").strip()
    elif kind == "after":
        which = which.rstrip(": ")
    if not which:
        raise ValueError(f"the {kind} is empty")
    return f"{kind}:{which}"


def _check_pattern(pattern: str) -> None:
    if not pattern.strip():
        raise ValueError("the pattern is empty")
    repeats = 1
    for least in regex.findall(r"\{([0-9]+)", "".join(pattern.split())):
        repeats *= max(int(least), 1)
    if repeats > MOST_REPEATS:
        raise ValueError(f"the pattern's counted repeats multiply to over {MOST_REPEATS:,}; use + or *")
    try:
        regex.compile(pattern)
    except (regex.error, ValueError, KeyError, OverflowError, RecursionError) as error:
        raise ValueError(f"the pattern is not a regular expression: {error}") from None


def answer_value(text: str) -> str:
    """As it was typed, but for YAML's spellings of a boolean."""
    return text.lower() if text in ("True", "TRUE", "False", "FALSE") else text


def check_condition(condition: Condition) -> None:
    """Raises `ValueError`, in the user's terms."""
    least, most = condition.threshold, condition.at_most
    if (condition.passing or condition.failing) and (least, most) != (None, None):
        raise ValueError("both values and a limit say what passes; keep one")
    if least is not None and most is not None and least > most:
        raise ValueError(f"no number is at least {least:g} and at most {most:g}")
    passing = {value.casefold() for value in condition.passing}
    for value in condition.failing:
        if value.casefold() in passing:
            raise ValueError(f"{value[:80]!r} cannot both pass and fail")


def read_answer(node: Node) -> Answer:
    items = node.items()
    if not 0 < len(items) <= MOST_CONDITIONS:
        node.fail(f"answer needs 1 to {MOST_CONDITIONS} conditions, such as {{path: grade, pass: good}}")
    conditions = tuple(map(_condition, items))
    defects = [item["defects"] for item in items if item["defects"]]
    for repeated in defects[1:]:
        repeated.fail("defects appears twice in answer")
    return Answer(conditions, _defects(defects[0]) if defects else None)


def _condition(node: Node) -> Condition:
    if not node.is_mapping:
        node.fail("answer must be a mapping such as {path: grade, pass: good}, or a list of those")
    node.strict_entries(ANSWER_KEYS)
    for key in (*WORD_KEYS, *NUMBER_KEYS):
        # Taken as absent, `pass:` or `pass: null` would hand the decision to plain words.
        if node.has(key) and not node[key].items():
            node[key].fail(f"{key} needs a value")
    condition = Condition(
        _part(node, tuple(PART_KINDS)),
        passing=tuple(map(answer_value, node["pass"].texts())),
        failing=tuple(map(answer_value, node["fail"].texts())),
        threshold=node["threshold"].number() if node["threshold"] else None,
        at_most=node["at_most"].number() if node["at_most"] else None,
    )
    try:
        check_condition(condition)
    except ValueError as error:
        node.fail(str(error))
    return condition


def _defects(node: Node) -> str:
    if not node.is_mapping:
        return _named("path", node)
    node.strict_entries(DEFECT_KINDS)
    return _part(node, DEFECT_KINDS)


def _part(node: Node, kinds: tuple[str, ...]) -> str:
    given = [key for key in node.entries() if key in kinds]
    if not given:
        node.fail(f"{node.name} must say where to look, with one of: {', '.join(kinds)}")
    if len(given) > 1:
        advice = "keep one" if node.name == "defects" else "keep one, or list a condition for each"
        node[given[1]].fail(f"{node.name} has both {given[0]} and {given[1]}; {advice}")
    return _named(given[0], node[given[0]])


def _named(kind: str, node: Node) -> str:
    # A space at either end of a pattern is part of it.
    which = node.value.text if isinstance(node.value, Scalar) else node.text()
    try:
        return part_name(kind, which)
    except ValueError as error:
        node.fail(str(error))

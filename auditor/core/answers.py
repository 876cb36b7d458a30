"""Where a judge's output holds its verdict, and what its values mean.

Readings are stored in their msgspec encoding, so fields may be added but never renamed or retyped.
"""

from collections.abc import Sequence

import msgspec

from auditor.core.events import GENERATOR

# A part of an output is named `KIND:WHICH`, such as `path:response.score`.
PART_KINDS = {
    "path": "A path into the JSON of the output, or into its tool call's arguments, such as response.score.",
    "tool": "The name of the tool that the model called.",
    "tag": "The text between <TAG> and </TAG>.",
    "after": "What follows the last `LABEL:` in prose.",
    "word": "The first or the last word.",
    "phrase": "The first or the last few words, up to a punctuation mark.",
    "number": "A number in prose: the first, the last, or a rating such as 7/10 or [[7]].",
    "contains": "A word in capitals anywhere in the output. Its value is true or false.",
    "pattern": "A regular expression. Its first group, or else the whole match, is the value.",
    "returned": "A path into what the step around the call returned. `.` is the whole of it.",
    "evaluation": "The label or the score of the step's evaluation.",
}
PART_CHOICES = {
    "tool": ("name",),
    "word": ("first", "last"),
    "phrase": ("first", "last"),
    "number": ("first", "last", "rating"),
    "evaluation": ("label", "score"),
}

# Why a judge's call gave no verdict although it gave an output.
TRUNCATED, REFUSED, NOT_UNDERSTOOD = "truncated", "refused", "not understood"

# What tells items apart within a trace: overlapping in time, a span for each, or the text of the prompts.
BY_TIME, BY_SPAN, BY_TEXT = ITEM_RULES = ("time", "span", "text")

# How many of the answers in one round must pass before the application moves on.
ALL, MOST, ANY = QUORUMS = ("all", "most", "any")


def carries(quorum: str, results: Sequence[bool | None]) -> bool | None:
    """None when it turns on the answers that were not read."""
    needed = {ALL: len(results), MOST: len(results) // 2 + 1, ANY: 1}[quorum]
    if results.count(True) >= needed:
        return True
    return None if len(results) - results.count(False) >= needed else False


class Condition(msgspec.Struct, frozen=True, omit_defaults=True):
    """With only `passing`, any other value fails, and with only `failing` it passes.

    With both, any other value is unread, unless it is a plain word such as `rejected`.
    """

    part: str
    passing: tuple[str, ...] = ()
    failing: tuple[str, ...] = ()
    # The lowest number that passes, or the highest where less is better.
    threshold: float | None = None
    at_most: float | None = None
    # The failing number nearest to the threshold. Those between the two were never seen, and are unread.
    nearest_fail: float | None = None


class Answer(msgspec.Struct, frozen=True, omit_defaults=True):
    """An output passes when it meets every condition."""

    conditions: tuple[Condition, ...]
    # The part that lists the defects. Without it, the likeliest list or remark is taken.
    defects: str | None = None


class Support(msgspec.Struct, frozen=True, omit_defaults=True):
    """The application tried again after `retried` of `fails`, and moved on after `moved_on` of `passes`."""

    fails: int = 0
    retried: int = 0
    passes: int = 0
    moved_on: int = 0


class Reading(msgspec.Struct, frozen=True, omit_defaults=True):
    """What many traces show of one step."""

    # A judge or a repairer by what the application does around it, whatever it is called.
    role: str = GENERATOR
    # One for each form of output that it has had, the latest first.
    answers: tuple[Answer, ...] = ()
    support: Support | None = None
    # Its outputs look like verdicts. None when none is recorded.
    gives_verdicts: bool | None = None
    # The work that it judges is made in the same trace.
    follows_work: bool = False
    # False when the application goes on alike after a pass and after a fail.
    drives_loop: bool = True
    items: str = BY_TIME
    # How many answers of a round must pass. None when it is each judge's latest.
    quorum: str | None = None
    # It makes the first draft of a later loop, so its first call repairs nothing.
    opens_a_loop: bool = False

    @property
    def effect(self) -> "Reading":
        """Equal for two readings that give the same events."""
        return msgspec.structs.replace(self, support=None)

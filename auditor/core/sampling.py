"""The order in which unlabelled things are shown to a labeller: uniform at random, and stable."""

from typing import NotRequired, TypedDict
from zlib import crc32

from auditor.core.columns import Array, mixed, np
from auditor.core.columns.rows import Rows
from auditor.core.events import Event, Verdict
from auditor.core.history import RUN_STATES, History
from auditor.core.vocabulary import FAIL, PASS, is_rare
from auditor.core.watchdog.rates import judgements

# The analysis refills a queue far faster than a person empties it.
QUEUE_LENGTH = 200
# One for each digit key.
MOST_CHOICES = 9
ITEMS, RUNS = "items", "runs"
# The item of a run's label, so that it is never taken for the label of an item named like the trace.
WHOLE_RUN = "whole run"

# A trace, an item and an attempt.
Entry = tuple[str, str, int | None]


class PointWords(TypedDict):
    said: dict[str, int]
    labelled: dict[str, int]
    # A judge and a question each. JSON has no tuples, so they are lists from the start.
    unmatched: list[list[str]]
    has_criteria: bool


class LabelQueue(TypedDict):
    entries: list[Entry]
    left: int
    choices: list[str]
    # Only the queue of items has them.
    words: NotRequired[PointWords]


def _drawn(point: str, waiting: Rows[Event], column: str, attempts: Array | int) -> Rows[Event]:
    """The first by a hash of their names, which no verdict can influence and labelling does not reshuffle."""
    salt = np.uint64(crc32(point.encode()) << 32)
    keys = mixed(
        mixed(waiting.columns.checksums[waiting.column(column)] | salt) + np.asarray(attempts, np.uint64)
    )
    first = np.flatnonzero(keys <= np.partition(keys, min(QUEUE_LENGTH, len(keys)) - 1)[:QUEUE_LENGTH].max())
    return waiting[first[np.argsort(keys[first], kind="stable")][:QUEUE_LENGTH]]


def label_choices(history: History) -> list[str]:
    """Never in order of frequency, which would hint at the likely answer."""
    answers = history.of(Verdict).tally(history.vocabulary.answer)
    answers.update(history.truths.counts())
    classes = sorted(answer for answer, _ in answers.most_common(MOST_CHOICES + 1) if answer)[:MOST_CHOICES]
    del answers[None]
    is_gate = not is_rare(answers[PASS] + answers[FAIL], answers.total())
    return [PASS, FAIL] if not classes or is_gate else classes


def words_for_pages(history: History) -> PointWords:
    """What a page that sees one trace needs, to read it as the whole point is read."""
    usage = history.vocabulary.usage.commonest()
    return {
        "said": usage.said,
        "labelled": usage.labelled,
        "unmatched": [list(pair) for pair in history.unmatched],
        "has_criteria": bool(history.criteria),
    }


def label_queues(history: History) -> dict[str, LabelQueue]:
    queues: dict[str, LabelQueue] = {}
    if judged := history.of(Verdict).where(history.vocabulary.answer).last_of_each_attempt():
        # An item that was picked by hand stays in the draw, or the draw would not be uniform.
        waiting = judged[~history.truths.in_sample(judged)]
        first = _drawn(history.point, waiting, "item", waiting.column("attempt")) if waiting else ()
        items: list[Entry] = [(one.trace, one.item, one.attempt) for one in first]
        queues[ITEMS] = {"entries": items, "left": len(waiting), "choices": label_choices(history)}
    if watched := judgements(history).last_of_each("trace"):
        drawn = [trace for trace, truth in history.run_truths.items() if truth.sampling != "picked"]
        unlabelled = watched[~np.isin(watched.places, watched.with_name("trace", drawn).places)]
        first = _drawn(history.point, unlabelled, "trace", 0) if unlabelled else ()
        runs: list[Entry] = [(one.trace, WHOLE_RUN, None) for one in first]
        queues[RUNS] = {"entries": runs, "left": len(unlabelled), "choices": list(RUN_STATES)}
    return queues

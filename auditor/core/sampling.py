"""The order in which unlabelled things are shown to a labeller: uniform at random, and stable."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import NotRequired, TypedDict
from zlib import crc32

from auditor.core.analysis import Analysis
from auditor.core.columns import Array, mixed, np
from auditor.core.columns.rows import Rows
from auditor.core.events import Event, Verdict
from auditor.core.history import RUN_STATES, History
from auditor.core.labels import PICKED, RANDOM
from auditor.core.vocabulary import FAIL, PASS, is_rare
from auditor.core.watchdog.rates import judgements
from auditor.core.words import number

# The analysis refills a queue far faster than a person empties it.
QUEUE_LENGTH = 200
# One for each digit key.
MOST_CHOICES = 9
# From 0 to 10.
MOST_GRADES = 11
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
    # The words of the link to it, and a sentence on what its labels are for.
    title: NotRequired[str]
    purpose: NotRequired[str]
    # What its labels are marked as. Without it, random.
    sampling: NotRequired[str | None]
    # Only where its items have labels already: each entry's, by annotator, with their sampling. Never shown.
    earlier: NotRequired[list[dict[str, tuple[str, str | None]]]]
    # Only where nobody may label an item twice: how many of those that are left each annotator has labelled.
    done_by: NotRequired[dict[str, int]]


def entries_of(events: Iterable[Event]) -> list[Entry]:
    return [(one.trace, one.item, one.attempt) for one in events]


def lots(point: str, waiting: Rows[Event], column: str, attempts: Array | int) -> Array:
    """A hash of each one's name, which no verdict can influence and labelling does not reshuffle."""
    salt = np.uint64(crc32(point.encode()) << 32)
    names = mixed(waiting.columns.checksums[waiting.column(column)] | salt)
    return mixed(names + np.asarray(attempts, np.uint64))


def _drawn(point: str, waiting: Rows[Event], column: str, attempts: Array | int) -> Rows[Event]:
    keys = lots(point, waiting, column, attempts)
    first = np.flatnonzero(keys <= np.partition(keys, min(QUEUE_LENGTH, len(keys)) - 1)[:QUEUE_LENGTH].max())
    return waiting[first[np.argsort(keys[first], kind="stable")][:QUEUE_LENGTH]]


def label_choices(history: History) -> list[str]:
    """Never in order of frequency, which would hint at the likely answer."""
    answers = history.of(Verdict).tally(history.vocabulary.answer)
    answers.update(history.truths.counts())
    counts = {answer: count for answer, count in answers.most_common() if answer}
    if not counts:
        return [PASS, FAIL]
    if is_rare(answers[PASS] + answers[FAIL], sum(counts.values())):
        return _scale(list(counts)) or sorted(list(counts)[:MOST_CHOICES], key=_by_size)
    # Neither a typo nor a judge's stray sentences make a class.
    others = [word for word in counts if not get_close_matches(word[:20], (PASS, FAIL), 1, 0.75)]
    others = [word for word in others if counts[word] > 1 or len(others) <= 2]
    return [PASS, FAIL, *sorted(others[: MOST_CHOICES - 2], key=_by_size)]


def _by_size(word: str) -> tuple[bool, float, str]:
    return number(word) is None, number(word) or 0, word


def _scale(words: list[str]) -> list[str]:
    """Whole grades, with those between them that nobody has given yet."""
    if not all(word.isascii() and word.isdigit() and len(word) <= 2 for word in words):
        return []
    grades = range(min(map(int, words)), max(map(int, words)) + 1)
    return list(map(str, grades)) if len(grades) <= MOST_GRADES else []


def words_for_pages(history: History) -> PointWords:
    """What a page that sees one trace needs, to read it as the whole point is read."""
    usage = history.vocabulary.usage.commonest()
    return {
        "said": usage.said,
        "labelled": usage.labelled,
        "unmatched": [list(pair) for pair in history.unmatched],
        "has_criteria": bool(history.criteria),
    }


def item_queue(
    history: History, waiting: Rows[Verdict], title: str, purpose: str, sampling: str
) -> LabelQueue:
    """The items of these verdicts, in random order. Items that were chosen by their verdicts are `PICKED`."""
    waiting = waiting.last_of_each_attempt()
    first = _drawn(history.point, waiting, "item", waiting.column("attempt")) if waiting else ()
    return {
        "entries": entries_of(first),
        "left": len(waiting),
        "choices": label_choices(history),
        "title": title,
        "purpose": purpose,
        "sampling": sampling,
    }


def random_items(analysis: Analysis) -> dict[str, LabelQueue]:
    history = analysis.history
    if not history.of(Verdict).where(history.vocabulary.answer):
        return {}
    judged = analysis.current_verdicts.where(history.vocabulary.answer)
    # An item that was picked by hand stays in the draw, or the draw would not be uniform.
    waiting = judged[~history.truths.in_sample(judged)]
    if waiting and (opinions := history.opinions.get("")):
        tied = opinions.keys[opinions.ties(history.declared.labels) & opinions.in_sample]
        waiting = waiting[~np.isin(waiting.keys, tied)] if len(tied) else waiting
    return {ITEMS: item_queue(history, waiting, "Label items", "", RANDOM)}


def random_runs(analysis: Analysis) -> dict[str, LabelQueue]:
    history = analysis.history
    if not (watched := judgements(history).last_of_each("trace")):
        return {}
    drawn = [trace for trace, truth in history.run_truths.items() if truth.sampling != PICKED]
    unlabelled = watched[~np.isin(watched.places, watched.with_name("trace", drawn).places)]
    first = _drawn(history.point, unlabelled, "trace", 0) if unlabelled else ()
    runs: list[Entry] = [(one.trace, WHOLE_RUN, None) for one in first]
    return {RUNS: {"entries": runs, "left": len(unlabelled), "choices": list(RUN_STATES)}}

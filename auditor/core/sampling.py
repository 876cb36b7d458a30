"""The order in which unlabelled things are shown to a labeller: uniform at random, and stable."""

import hashlib
import heapq
from collections.abc import Callable, Sequence

from auditor.core.estimates import Block
from auditor.core.events import Verdict, canonical_json
from auditor.core.history import RUN_STATES, History
from auditor.core.vocabulary import FAIL, PASS, is_rare
from auditor.core.watchdog.rates import judged_runs

# The analysis refills a queue far faster than a person empties it.
QUEUE_LENGTH = 200
# One for each digit key.
MOST_CHOICES = 9
ITEMS, RUNS = "items", "runs"
# The item of a run's label, so that it is never taken for the label of an item named like the trace.
WHOLE_RUN = "whole run"

# A trace, an item and an attempt.
Entry = tuple[str, str, int | None]


def _queue(
    point: str, entries: list[Entry], choices: list[str], name: Callable[[Entry], Sequence[object]]
) -> Block:
    """Ordered by a hash, which no verdict can influence and which labelling does not reshuffle."""
    first = heapq.nsmallest(
        QUEUE_LENGTH,
        entries,
        key=lambda entry: hashlib.sha256(canonical_json([point, *name(entry)])).digest(),
    )
    return {"entries": first, "left": len(entries), "choices": choices}


def label_choices(history: History) -> list[str]:
    """Never in order of frequency, which would hint at the likely answer."""
    answers = history.of(Verdict).tally(history.vocabulary.answer)
    answers.update(truth.value for truth in history.truths.values())
    classes = sorted(answer for answer, _ in answers.most_common(MOST_CHOICES + 1) if answer)[:MOST_CHOICES]
    del answers[None]
    is_gate = not is_rare(answers[PASS] + answers[FAIL], answers.total())
    return [PASS, FAIL] if not classes or is_gate else classes


def words_for_pages(history: History) -> Block:
    """What a page that sees one trace needs, to read it as the whole point is read."""
    usage = history.vocabulary.usage.commonest()
    return {
        "said": usage.said,
        "labelled": usage.labelled,
        "unmatched": list(history.unmatched),
        "has_criteria": bool(history.criteria),
    }


def label_queues(history: History) -> dict[str, Block]:
    # An item that was picked by hand stays in the draw, or the draw would not be uniform.
    sampled = {key for key, truth in history.truths.items() if truth.sampling != "picked"}
    judged = history.of(Verdict).where(history.vocabulary.answer).last_of_each_attempt()
    traces = judged.columns.named(judged.column("trace")) if judged else []
    keyed = zip(traces, judged.item_keys(), strict=True)
    items: list[Entry] = [(trace, *key) for trace, key in keyed if key not in sampled]
    queues = {}
    if judged:
        queues[ITEMS] = _queue(history.point, items, label_choices(history), lambda entry: entry[1:])
    if watched := judged_runs(history):
        drawn = {trace for trace, truth in history.run_truths.items() if truth.sampling != "picked"}
        runs: list[Entry] = [(trace, WHOLE_RUN, None) for trace in watched if trace not in drawn]
        queues[RUNS] = _queue(history.point, runs, list(RUN_STATES), lambda entry: entry[:1])
    return queues

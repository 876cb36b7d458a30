"""The queues of items that have a label already: to check it, to break a tie, and to measure agreement."""

from auditor.core.analysis import Analysis
from auditor.core.columns import Array, np
from auditor.core.columns.rows import Rows
from auditor.core.events import Verdict
from auditor.core.history import History
from auditor.core.labels import (
    PICKED,
    Opinions,
    annotator,
    is_withdrawn,
    sampling_of,
)
from auditor.core.sampling import QUEUE_LENGTH, LabelQueue, entries_of, label_choices, lots

SECOND_LOOK, TIES, AGREEMENT = "second-look", "ties", "agreement"
# A queue's first entries may all be one person's own, so each of so many gets some that are not.
_PEOPLE, _EACH = 8, 50


class _Labelled:
    """The labelled items that count in today's figures, in random order."""

    def __init__(self, history: History, opinions: Opinions, verdicts: Rows[Verdict]) -> None:
        self._choices, self._opinions, self.verdicts = label_choices(history), opinions, verdicts
        items = self.verdicts.last_of_each_attempt()
        self.items = items[np.argsort(lots(history.point, items, "item", items.column("attempt")))]
        # Of each item among the opinions'.
        self.places = np.searchsorted(opinions.keys, self.items.keys)

    def queue(
        self, waiting: Array, title: str, purpose: str, sampling: str | None, *, own_too: bool
    ) -> LabelQueue:
        """`waiting` are places in `items`. `own_too` lets people label again what they labelled before."""
        opinions, places = self._opinions, self.places[waiting]
        listed, done_by = np.arange(len(waiting)) < QUEUE_LENGTH, {}
        if not own_too:
            counts = np.bincount(opinions.who[np.isin(opinions.items, places)])
            done_by = {
                name: count for name, count in zip(opinions.people, counts.tolist(), strict=False) if count
            }
            for person in np.argsort(-counts, kind="stable")[:_PEOPLE]:
                listed[np.flatnonzero(~np.isin(places, opinions.items[opinions.who == person]))[:_EACH]] = (
                    True
                )
        queue: LabelQueue = {
            "entries": entries_of(self.items[waiting[listed]]),
            "left": len(waiting),
            "choices": self._choices,
            "title": title,
            "purpose": purpose,
            "sampling": sampling,
            "earlier": self._earlier(places[listed]),
        }
        return queue if own_too else {**queue, "done_by": done_by}

    def _earlier(self, places: Array) -> list[dict[str, tuple[str, str | None]]]:
        opinions = self._opinions
        earlier: dict[int, dict[str, tuple[str, str | None]]] = {place: {} for place in places.tolist()}
        rows = np.isin(opinions.items, places)
        for place, label in zip(opinions.items[rows].tolist(), opinions.labels[rows], strict=True):
            earlier[place][annotator(label)] = label.truth or "", sampling_of(label)
        return list(earlier.values())


def _missed_by_all(history: History, labelled: _Labelled) -> Array:
    """Whether no judge's first answer to each item was its truth."""
    # Imported late, so that only a worker loads numpy.
    from auditor.core.panel.pivot import pivot, row_items

    table = pivot(history, labelled.verdicts)
    missed = table.labelled[(table.answers != table.truth[:, None]).all(axis=1)[table.labelled]]
    return np.isin(labelled.items.keys, row_items(labelled.verdicts).keys[missed])


def _labelled_again(history: History, keys: Array) -> Array:
    """Whether one named annotator has labelled each item twice, and not undone that."""
    labels = history.labels_by_question[""].where(annotator)
    if not labels:
        return np.zeros(len(keys), bool)
    own, who = history.labelling.keys(labels), labels.coded(annotator)[1]
    order = np.lexsort([who, own])
    own, who, stands = own[order], who[order], ~labels.mask(is_withdrawn)[order]
    follows = (own[1:] == own[:-1]) & (who[1:] == who[:-1])
    is_last = np.append(~follows[1:], True)[: len(follows)]
    return np.isin(keys, own[1:][follows & is_last & stands[1:] & stands[:-1]])


def second_labels(analysis: Analysis) -> dict[str, LabelQueue]:
    history = analysis.history
    opinions = history.opinions.get("")
    if not opinions or "" not in history.truths_by_question:
        return {}
    verdicts = analysis.current_verdicts.where(history.vote)
    if not (verdicts := verdicts[verdicts.find(opinions.keys[opinions.in_sample]) >= 0]):
        return {}
    labelled = _Labelled(history, opinions, verdicts)
    annotators = np.bincount(opinions.items)[labelled.places]
    queues = {}
    # With several criteria, no one judge answers the question that the label does.
    if not history.criteria:
        once = (annotators == 1) & ~_labelled_again(history, labelled.items.keys)
        queues[SECOND_LOOK] = labelled.queue(
            np.flatnonzero(once & _missed_by_all(history, labelled)),
            "Take a second look",
            "Every judge missed these items, and a wrong label would look just the same. Label them afresh.",
            PICKED,
            own_too=True,
        )
    if (ties := opinions.ties(history.declared.labels)[labelled.places]).any():
        purpose = "The annotators are tied on these items, so the figures leave them out. Your label decides."
        queues[TIES] = labelled.queue(np.flatnonzero(ties), "Break ties", purpose, PICKED, own_too=False)
    queues[AGREEMENT] = labelled.queue(
        np.argsort(annotators, kind="stable"),
        "Label what others labelled",
        "With 30 shared items, you see how far people agree, which is the most that a judge can reach.",
        # Unmarked, since these items are only as random as their first labels say.
        None,
        own_too=False,
    )
    return queues

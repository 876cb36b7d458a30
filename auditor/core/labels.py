"""The labels that stand at a point, those that contradict each other, and the judges that they cannot measure."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from auditor.core.clock import SECOND
from auditor.core.columns import Array, np
from auditor.core.columns.rows import Rows, key_of, numbered, one_key, parts_of
from auditor.core.columns.segments import ABSENT, Columns
from auditor.core.config import MAJORITY
from auditor.core.events import Event, Label, Verdict
from auditor.core.vocabulary import is_rare
from auditor.core.words import FAIL, PASS, number

ItemKey = tuple[str, int]
# Gives a label's truth in the point's vocabulary.
Reader = Callable[[Label | Verdict], str | None]
PICKED, RANDOM = "picked", "random"
# Whoever gave the labels that have no `by`, and the truths that verdicts carry.
UNNAMED = ""
# An item is in the sample as firmly as any of its annotators says.
_SAMPLINGS = (PICKED, None, RANDOM)
# Fewer labels than this may miss a judge's words by chance.
MIN_LABELS = 5


class Truth(NamedTuple):
    value: str
    sampling: str | None


class Truths(Mapping[ItemKey, Truth]):
    """The truth of each labelled item and attempt. `of` and `counts` are quick; the mapping builds every key."""

    def __init__(self, columns: Columns, keys: Array, kinds: list[Truth], codes: Array) -> None:
        """`keys` are sorted, and `codes` gives each one's place among the distinct `kinds`."""
        self._columns, self._keys, self.kinds, self._codes = columns, keys, kinds, codes

    @classmethod
    def at(cls, columns: Columns, truths: Mapping[ItemKey, Truth]) -> "Truths":
        kinds = {truth: place for place, truth in enumerate(dict.fromkeys(truths.values()))}
        known = sorted(
            (columns.codes[item], attempt, kinds[truth])
            for (item, attempt), truth in truths.items()
            if item in columns.codes
        )
        items, attempts, codes = np.array(known, np.int64).reshape(-1, 3).T
        return cls(columns, key_of(items, attempts), list(kinds), codes)

    def of(self, events: Rows[Event]) -> Array:
        """The place in `kinds` of each event's truth, or -1."""
        return np.append(self._codes, -1).astype(np.int32).take(events.find(self._keys))

    def in_sample(self, events: Rows[Event]) -> Array:
        """Whether each event's item has a label that an estimate may use."""
        return np.array([*(truth.sampling != PICKED for truth in self.kinds), False])[self.of(events)]

    def counts(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for truth, count in zip(self.kinds, np.bincount(self._codes).tolist(), strict=False):
            counts[truth.value] += count
        return +counts

    @cached_property
    def _by_key(self) -> dict[int, int]:
        return dict(zip(self._keys.tolist(), self._codes.tolist(), strict=True))

    def __getitem__(self, key: ItemKey) -> Truth:
        if not self:
            raise KeyError(key)
        return self.kinds[self._by_key[one_key(self._columns.codes[key[0]], key[1])]]

    def __iter__(self) -> Iterator[ItemKey]:
        items, attempts = parts_of(self._keys)
        return zip(self._columns.named(items) if self else (), attempts.tolist(), strict=True)

    def __len__(self) -> int:
        return len(self._keys)


def is_withdrawn(event: Label | Verdict) -> bool:
    return isinstance(event, Label) and bool(event.withdrawn)


def annotator(event: Label | Verdict) -> str:
    return (event.by or UNNAMED).strip() if isinstance(event, Label) else UNNAMED


def sampling_of(event: Label | Verdict) -> str | None:
    return event.sampling if isinstance(event, Label) else None


def _starts(*columns: Array) -> Array:
    """Whether each row differs from the one before."""
    starts: Array = np.arange(len(columns[0])) == 0
    for column in columns:
        starts[1:] |= column[1:] != column[:-1]
    return starts


def _ends(*columns: Array) -> Array:
    return np.roll(_starts(*columns), -1)


def _latest_of_each(labels: Rows[Label | Verdict], keys: Array) -> Array:
    """The places of each annotator's latest label of each item, by key and then by time.

    A withdrawal takes back its own annotator's label. One without a name takes back all, and one by someone
    who had given none takes back the label without a name.
    """
    people, who = labels.coded(annotator)
    order = np.lexsort([who, keys]) if len(people) > 1 else np.argsort(keys, kind="stable")
    kept = order[_ends(keys[order], who[order])]
    if (withdrawn := labels.mask(is_withdrawn)).any():
        unnamed = np.array([name == UNNAMED for name in people])[who]
        firsts, items = order[_starts(keys[order], who[order])], np.unique(keys, return_inverse=True)[1]
        kept = kept[~withdrawn[kept]]
        for undoing, undone in (
            (np.flatnonzero(withdrawn & unnamed), ~withdrawn),
            (firsts[withdrawn[firsts]], unnamed),
        ):
            cleared = np.full(len(keys), -1)
            np.maximum.at(cleared, items[undoing], undoing)
            kept = kept[~undone[kept] | (kept > cleared[items[kept]])]
    return kept[np.lexsort([kept, keys[kept]])] if len(people) > 1 else kept


class Opinions:
    """Each annotator's latest label of each item, on one question. The arrays have a row for each of `labels`."""

    def __init__(self, labels: Rows[Label | Verdict], keys: Array, read: Reader) -> None:
        """`labels` are in order of time, and `keys` say what each is about."""
        places = _latest_of_each(labels, keys)
        self._columns, self.labels = labels.columns, labels[places]
        starts = _starts(keys[places])
        # The labelled items, and each label's place among them.
        self.keys, self.items = keys[places][starts], np.cumsum(starts) - 1
        self.people, self.who = self.labels.coded(annotator)
        self.values, self.said = self.labels.coded(lambda one: read(one) or "")

    @cached_property
    def samplings(self) -> Array:
        """Each item's place in `_SAMPLINGS`. A second look at an item does not take it out of the sample."""
        kinds, codes = self.labels.coded(sampling_of)
        firmest = np.zeros(len(self.keys), np.int64)
        np.maximum.at(firmest, self.items, np.array(list(map(_SAMPLINGS.index, kinds)), np.int64)[codes])
        return firmest

    @property
    def in_sample(self) -> Array:
        return self.samplings > 0

    @cached_property
    def majority(self) -> Array:
        """Each item's commonest label, as a place in `values`, or -1 where two are as common."""
        if len(self.keys) == len(self.labels):
            return self.said
        cells, votes = np.unique(self.items * len(self.values) + self.said, return_counts=True)
        items, said = np.divmod(cells, len(self.values))
        most, winners = np.zeros((2, len(self.keys)), np.int64)
        np.maximum.at(most, items, votes)
        leads = votes == most[items]
        winners[items[leads]] = said[leads]
        return np.where(np.bincount(items[leads]) == 1, winners, -1)

    def truths(self, rule: str) -> Truths:
        said = self.majority if rule == MAJORITY else self.said[_ends(self.items)]
        settled, width = said >= 0, len(_SAMPLINGS)
        kinds, codes = numbered((said * width + self.samplings)[settled], len(self.values) * width)
        truths = [Truth(self.values[kind // width], _SAMPLINGS[kind % width]) for kind in kinds]
        return Truths(self._columns, self.keys[settled], truths, codes)

    def ties(self, rule: str) -> Array:
        """Whether each item is left without a truth."""
        return self.majority < 0 if rule == MAJORITY else np.zeros(len(self.keys), bool)

    @property
    def disputes(self) -> Array:
        """Whether named annotators differ on each item, and its latest label has no majority."""
        named = np.array([name != UNNAMED for name in self.people], bool)[self.who]
        items, said = self.items[named], self.said[named]
        differ = np.bincount(items[_starts(items, said)], minlength=len(self.keys)) > 1
        disputed: Array = differ & (self.majority != self.said[_ends(self.items)])
        return disputed

    def of_item(self, place: int) -> Rows[Label | Verdict]:
        first, beyond = np.searchsorted(self.items, [place, place + 1]).tolist()
        return self.labels[first:beyond]


def _at_once(earlier: Label | Verdict, later: Label | Verdict) -> bool:
    """Without times, a correction is told from a contradiction by arriving in a later file or request."""
    if earlier.time is None and later.time is None:
        return abs(later.received - earlier.received) < SECOND
    return earlier.time == later.time


class Labelling:
    """The labels, and the verdicts that carry a truth, on the items that were judged."""

    def __init__(self, given: Rows[Label | Verdict], verdicts: Rows[Verdict]) -> None:
        self.given: Rows[Label | Verdict] = Rows()
        if given and verdicts:
            self._last_attempts = np.full(len(given.columns.names), -1)
            np.maximum.at(self._last_attempts, verdicts.column("item"), verdicts.column("attempt"))
            self.given = given[self._last_attempts[given.column("item")] >= 0]

    def keys(self, labels: Rows[Label | Verdict]) -> Array:
        """A label without an attempt is about the last one that was judged."""
        items, attempts = labels.column("item"), labels.column("attempt")
        return key_of(items, np.where(attempts == ABSENT, self._last_attempts[items], attempts))

    def opinions(self, labels: Rows[Label | Verdict], read: Reader) -> Opinions:
        return Opinions(labels, self.keys(labels), read)

    def standing(self, labels: Rows[Label | Verdict]) -> Rows[Label | Verdict]:
        """Of labels on one question, each item's latest that is not withdrawn. In the order of their keys."""
        keys = self.keys(labels)
        places = _latest_of_each(labels, keys)
        return labels[places[_ends(keys[places])]]

    def conflicts(self, labels: Rows[Label | Verdict], read: Reader) -> dict[ItemKey, tuple[str, str]]:
        """The items that one annotator last gave different truths at the same time, with two of those."""
        values, codes = labels.coded(read)
        keys, who = self.keys(labels), labels.coded(annotator)[1]
        order = np.lexsort([codes, who, keys])
        differs = _starts(codes[order]) & ~_starts(keys[order], who[order])
        disputed = np.isin(keys, keys[order][differs])
        conflicts: dict[tuple[ItemKey, str], tuple[str, str]] = {}
        before: dict[tuple[ItemKey, str], tuple[Label | Verdict, str]] = {}
        attempts, said = parts_of(keys[disputed])[1].tolist(), codes[disputed].tolist()
        for event, attempt, code in zip(labels[disputed], attempts, said, strict=True):
            key, value = ((event.item, attempt), annotator(event)), values[code] or ""
            if earlier := before.pop(key, None):
                if is_withdrawn(event) or not _at_once(earlier[0], event):
                    conflicts.pop(key, None)
                elif earlier[1] != value:
                    conflicts[key] = earlier[1], value
            if not is_withdrawn(event):
                before[key] = event, value
        return {item: pair for (item, _), pair in conflicts.items()}


class Mismatch(NamedTuple):
    """A judge's words and those of its labels, the commonest first."""

    said: list[str]
    labelled: list[str]
    labels: int


def mismatch(said: Mapping[str, int], labelled: Counter[str]) -> Mismatch | None:
    """A judge that always gives one answer and is always wrong still speaks the labels' language."""
    answers, labels = sum(said.values()), labelled.total()
    if not answers or not labels:
        return None
    votes, marks = (side.get(PASS, 0) + side.get(FAIL, 0) for side in (said, labelled))
    if is_rare(answers - votes, answers):
        matches = 2 * marks >= labels
    elif is_rare(labels - marks, labels):
        matches = 2 * votes >= answers
    else:
        shared = said.keys() & labelled.keys()
        matches = (
            not is_rare(sum(labelled[word] for word in shared), labels)
            or not is_rare(sum(said[word] for word in shared), answers)
            or (labels < MIN_LABELS and all(map(_is_grade, (*said, *labelled))))
        )
    return None if matches else Mismatch(_commonest(said), _commonest(labelled), labels)


def _is_grade(word: str) -> bool:
    return len(word) == 1 or number(word) is not None


def _commonest(counts: Mapping[str, int]) -> list[str]:
    return sorted(counts, key=lambda word: (-counts[word], word))

"""The labels that stand at a point, those that contradict each other, and the judges that they cannot measure."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from auditor.core.clock import SECOND
from auditor.core.columns import Array, np
from auditor.core.columns.rows import Rows, key_of, parts_of
from auditor.core.columns.segments import ABSENT, Columns
from auditor.core.events import Event, Label, Verdict
from auditor.core.vocabulary import is_rare
from auditor.core.words import FAIL, PASS, number

ItemKey = tuple[str, int]
# Gives a label's truth in the point's vocabulary.
Reader = Callable[[Label | Verdict], str | None]
PICKED, RANDOM = "picked", "random"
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
        found = np.full(len(events), -1, np.int32)
        if self and events:
            labelled = np.zeros(len(self._columns.names), bool)
            labelled[parts_of(self._keys)[0]] = True
            near = np.flatnonzero(labelled[events.column("item")])
            wanted = events[near].keys
            places = np.minimum(np.searchsorted(self._keys, wanted), len(self) - 1)
            found[near] = np.where(self._keys[places] == wanted, self._codes[places], -1)
        return found

    def in_sample(self, events: Rows[Event]) -> Array:
        """Whether each event's item has a label that an estimate may use."""
        return np.array([*(truth.sampling != PICKED for truth in self.kinds), False])[self.of(events)]

    def counts(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for truth, count in zip(self.kinds, np.bincount(self._codes).tolist(), strict=False):
            counts[truth.value] += count
        return +counts

    @cached_property
    def _by_key(self) -> dict[ItemKey, Truth]:
        if not self:
            return {}
        items, attempts = parts_of(self._keys)
        keys = zip(self._columns.named(items), attempts.tolist(), strict=True)
        return dict(zip(keys, map(self.kinds.__getitem__, self._codes.tolist()), strict=True))

    def __getitem__(self, key: ItemKey) -> Truth:
        return self._by_key[key]

    def __iter__(self) -> Iterator[ItemKey]:
        return iter(self._by_key)

    def __len__(self) -> int:
        return len(self._keys)


def is_withdrawn(event: Label | Verdict) -> bool:
    return isinstance(event, Label) and bool(event.withdrawn)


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

    def standing(self, labels: Rows[Label | Verdict]) -> Rows[Label | Verdict]:
        """Of labels on one question, each item's latest, unless it is withdrawn. In the order of their keys."""
        backwards = labels[::-1]
        latest = backwards[np.unique(self.keys(backwards), return_index=True)[1]]
        return latest[~latest.mask(is_withdrawn)]

    def truths(self, labels: Rows[Label | Verdict], read: Reader) -> Truths:
        standing = self.standing(labels)
        kinds, codes = standing.coded(
            lambda one: Truth(read(one) or "", one.sampling if isinstance(one, Label) else None)
        )
        return Truths(labels.columns, self.keys(standing), kinds, codes)

    def conflicts(self, labels: Rows[Label | Verdict], read: Reader) -> dict[ItemKey, tuple[str, str]]:
        """The items that were last given different truths at the same time, with two of those."""
        values, codes = labels.coded(read)
        keys = self.keys(labels)
        order = np.lexsort([codes, keys])
        differs = (np.diff(keys[order]) == 0) & (np.diff(codes[order]) != 0)
        disputed = np.isin(keys, keys[order][1:][differs])
        conflicts: dict[ItemKey, tuple[str, str]] = {}
        before: dict[ItemKey, tuple[Label | Verdict, str]] = {}
        attempts, said = parts_of(keys[disputed])[1].tolist(), codes[disputed].tolist()
        for event, attempt, code in zip(labels[disputed], attempts, said, strict=True):
            key, value = (event.item, attempt), values[code] or ""
            if earlier := before.pop(key, None):
                if is_withdrawn(event) or not _at_once(earlier[0], event):
                    conflicts.pop(key, None)
                elif earlier[1] != value:
                    conflicts[key] = earlier[1], value
            if not is_withdrawn(event):
                before[key] = event, value
        return conflicts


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

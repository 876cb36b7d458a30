"""One person's way through one labelling queue: what comes next, and what a key does."""

from collections.abc import Iterable
from typing import NotRequired, TypedDict

import msgspec

from auditor.core.labels import PICKED, RANDOM
from auditor.core.sampling import Entry, LabelQueue
from auditor.core.words import number
from auditor.store.labels import still_unlabelled, store_label
from auditor.web.access import ProjectRequest

REMEMBERED = 200


class Trail(TypedDict):
    """What one person has done in one queue, so that they can walk back through it."""

    # Each with its label, or None where it was skipped.
    done: list[tuple[Entry, str | None]]
    # What was undone, and so comes next.
    again: Entry | None
    # Their own earlier labels of what they were shown, each with its sampling. An undo puts these back.
    replaced: NotRequired[list[tuple[Entry, str, str | None]]]


def _entries(stored: Iterable[object]) -> list[Entry]:
    return msgspec.convert(stored, list[Entry])


def left_for(queue: LabelQueue, person: str) -> int:
    return queue["left"] - queue.get("done_by", {}).get(person, 0)


def with_keys(choices: list[str]) -> list[tuple[str, str]]:
    """Each choice with its key, if it has one. A digit never picks a number other than itself."""
    numbers = [found for choice in choices if (found := number(choice)) is not None]
    spare = (key for key in "123456789" if int(key) > max(numbers, default=0))
    return [
        (choice, next(spare, "") if number(choice) is None else choice if len(choice) == 1 else "")
        for choice in choices
    ]


class Labeller:
    def __init__(self, request: ProjectRequest, point: str, name: str, queue: LabelQueue) -> None:
        self._project, self._person, self._session = request.project, str(request.user), request.session
        self._point, self._queue = point, queue
        self._key = f"labelling {request.project.id} {name} {point}"
        self._trail = msgspec.convert(self._session.get(self._key, {"done": [], "again": None}), Trail)
        self.is_begun = self._key in self._session
        self._sampling = queue.get("sampling", RANDOM)
        self.done = self._trail["done"]
        self.skipped = [entry for entry, truth in self.done if truth is None]

    def _save(self) -> None:
        del self.done[:-REMEMBERED]
        del self._trail.get("replaced", [])[: -2 * REMEMBERED]
        self._session[self._key] = self._trail

    def _open(self, entries: list[Entry]) -> list[Entry]:
        """The analysis drew them a moment ago, and may not know the latest labels."""
        if "earlier" in self._queue:
            done = {entry for entry, _ in self.done}
            return [entry for entry in entries if entry not in done]
        unskipped = [entry for entry in entries if entry not in self.skipped]
        return still_unlabelled(self._project, self._point, unskipped, self._sampling)

    def next_entry(self) -> Entry | None:
        if self._trail["again"]:
            return self._trail["again"]
        drawn = _entries(self._queue["entries"])
        earlier = zip(drawn, self._queue.get("earlier", ()), strict=False)
        own = {entry: labels[self._person] for entry, labels in earlier if self._person in labels}
        if "done_by" in self._queue:
            drawn = [entry for entry in drawn if entry not in own]
        entry = next(iter(self._open(drawn)), None)
        if entry in own and not self._replaced(entry):
            self._trail.setdefault("replaced", []).append((entry, *own[entry]))
            self._save()
        return entry

    def _replaced(self, entry: Entry) -> tuple[str, str | None] | None:
        found = (one[1:] for one in self._trail.get("replaced", ()) if one[0] == entry)
        return next(found, None)

    def _store(self, entry: Entry, truth: str, *, withdrawn: bool = False) -> None:
        # A label that takes the place of one in the sample keeps its item there.
        replaced = self._replaced(entry)
        sampling = replaced[1] if replaced and replaced[1] != PICKED else self._sampling
        store_label(self._project, self._point, entry, truth, self._person, sampling, withdrawn=withdrawn)

    def has_answered(self, entry: Entry) -> bool:
        """As when a form is sent twice, or from an old tab."""
        return any(one == entry for one, _ in self.done) and not self._open([entry])

    def answer(self, entry: Entry, truth: str | None) -> None:
        """None skips it."""
        if truth is not None:
            self._store(entry, truth)
        self.done.append((entry, truth))
        self._trail["again"] = None
        self._save()

    def undo(self) -> None:
        if not self.done:
            return
        entry, truth = self.done.pop()
        if truth is not None:
            self._store(entry, truth, withdrawn=True)
            if replaced := self._replaced(entry):
                self._store(entry, replaced[0])
        self._trail["again"] = entry
        self._save()

"""Finds, among the calls between two checks, the one whose work is judged, and whether that is a repair."""

from collections import defaultdict
from dataclasses import dataclass, field

from auditor.core.answers import carries
from auditor.core.events import REPAIRER
from auditor.core.vocabulary import FAIL, PASS
from auditor.readers.otlp.lanes import QUOTED, Wording, slack_of
from auditor.readers.otlp.steps import GUESSED
from auditor.readers.otlp.timeline import Entry
from auditor.readers.otlp.verdicts import Reader

# How many of the calls before a check may be the work that it is about.
_MOST_TRIED = 12
_MOST_VOTES = 99
_RESULTS: dict[str | None, bool] = {PASS: True, FAIL: False}
_SENDERS_OWN = frozenset(("kind", "item", "attempt", "trace"))


def find_rounds(entries: list[Entry], reader: Reader, wording: Wording) -> list[Entry]:
    lanes, advisory = defaultdict(list), []
    for entry in entries:
        if entry.kind == "verdict" and reader.is_advisory(entry.lane[0], entry.component):
            advisory.append(entry)
        elif entry.kind in ("output", "repair", "verdict"):
            lanes[entry.lane].append(entry)
    for own in lanes.values():
        _Lane(own, reader, wording).run()
    kept = _one_repair_a_round(entries, set(advisory))
    if advisory:
        _aim(set(advisory), kept, wording)
    return kept


def _aim(advisory: set[Entry], entries: list[Entry], wording: Wording) -> None:
    """Nothing waits for an advisory judge, so it may answer about a draft that was repaired meanwhile."""
    work: list[Entry] = []
    for entry in entries:
        if entry.kind in ("output", "repair") and not (entry.is_beside or entry.fields.get("auditor_aside")):
            work.append(entry)
        elif entry in advisory and not (entry.target or entry.absent):
            shares = {one: wording.quoted(one.node, entry.node) or 0 for one in work[: -_MOST_TRIED - 1 : -1]}
            if shares and max(shares.values()) >= QUOTED:
                entry.target = max(shares, key=shares.__getitem__).node


@dataclass
class _Round:
    work: Entry | None = None
    # Each judge's latest verdict on it.
    verdicts: dict[str, Entry] = field(default_factory=dict)
    votes: list[Entry] = field(default_factory=list)


class _Lane:
    def __init__(self, entries: list[Entry], reader: Reader, wording: Wording) -> None:
        self.entries, self.reader, self.wording = entries, reader, wording
        self.round = _Round()
        self.authors: set[str] = set()
        self.goes_on_regardless = self._goes_on_regardless()

    def run(self) -> None:
        pending: list[Entry] = []
        for entry in self.entries:
            if entry.kind != "verdict":
                pending.append(entry)
                continue
            target = (
                next((one for one in reversed(pending) if one.node is entry.target), None)
                if entry.target
                else None
            )
            if pending and (target or not (entry.target or entry.absent)):
                self._settle(pending, entry, target)
                pending = []
            self.round.verdicts[entry.component] = entry
            self.round.votes.append(entry)
        self._count_votes()
        retries = (entry for entry in reversed(pending) if self._remakes(entry) and self._may_retry(entry))
        last = next((entry for entry in retries if not self._only_reports(entry)), None)
        # A judge's name may be another's when the work was never checked again.
        if last and any(verdict.step for verdict in self.round.verdicts.values()):
            self._make_repair(last)
        self._set_aside([entry for entry in pending if entry is not last], None)

    def _meaning(self, verdict: Entry) -> str | None:
        fields = verdict.fields | verdict.stated
        word = fields.get("verdict")
        label = None if word is None else str(word)
        return (
            None if fields.get("error") else self.reader.meaning(label, fields.get("score"), verdict.lane[0])
        )

    def _count_votes(self) -> None:
        votes = self.round.votes[-_MOST_VOTES:]
        quorums = (self.reader.reading(vote.step).quorum for vote in votes if vote.step)
        if (quorum := next(filter(None, quorums), None)) is None:
            return
        results = [_RESULTS.get(self._meaning(vote)) for vote in votes]
        outcome = carries(quorum, results)
        for vote, result in zip(votes, results, strict=True):
            vote.fields["auditor_outvoted"] = {result, outcome} == {True, False} or None
        self.round.verdicts = {vote.component: vote for vote in votes if not vote.fields["auditor_outvoted"]}

    def _is_understood(self, verdict: Entry) -> bool:
        return bool(
            verdict.step and (self.reader.reading(verdict.step).answers or self.reader.declared(verdict.step))
        )

    def _goes_on_regardless(self) -> bool:
        """In a chat that is only watched, the same step goes on after a pass too."""
        author, meanings = None, set[str | None]()
        for entry in self.entries:
            if entry.kind == "verdict":
                meanings.add(self._meaning(entry))
            elif meanings == {PASS} and entry.component == author:
                return True
            else:
                author, meanings = entry.component, set()
        return False

    def _may_retry(self, entry: Entry) -> bool:
        """It began after a check that did not pass, and nothing that the sender stated says otherwise."""
        if not entry.node.is_call or not entry.step or not _SENDERS_OWN.isdisjoint(entry.stated):
            return False
        is_newcomer = entry.kind != "repair" and entry.component not in self.authors
        if is_newcomer and (
            entry.step.source not in (*GUESSED, "output") or self.reader.reading(entry.step).opens_a_loop
        ):
            return False
        for verdict in self.round.verdicts.values():
            if verdict.known_at > entry.node.span.start + slack_of(verdict.node):
                continue
            meaning, step = self._meaning(verdict), verdict.step
            if self._is_understood(verdict) or (step and step.source == "framework"):
                if meaning != PASS:
                    return True
            elif (
                meaning == FAIL
                and not self.goes_on_regardless
                and (not step or self.reader.reading(step).drives_loop)
            ):
                return True
        return False

    def _only_reports(self, entry: Entry) -> bool:
        """An agent that handed its drafts to a tool ends with an answer, also when it gives up."""
        work = self.round.work
        return bool(work and work.component == entry.component and work.node.tools and not entry.node.tools)

    def _remakes(self, entry: Entry) -> bool:
        is_author = self.round.work is not None and entry.component == self.round.work.component
        return is_author or entry.kind == "repair" or entry.component in self.authors

    def _settle(self, pending: list[Entry], verdict: Entry, target: Entry | None) -> None:
        self._count_votes()
        candidates = pending[-_MOST_TRIED:]
        repairs = [entry for entry in pending if entry.kind == "repair"]
        is_again = verdict.component in self.round.verdicts or any(map(self._remakes, candidates))
        retries = [entry for entry in candidates if self._may_retry(entry)] if is_again else []
        if repairs and not (target and target.kind == "output" and not retries):
            work: Entry | None = repairs[-1]
        else:
            work = target or self._judged(retries or candidates, verdict, is_retry=bool(retries))
        if work and work in retries:
            self._make_repair(work)
        elif work and work.kind == "output":
            self.authors.add(work.component)
        self._set_aside([entry for entry in pending if entry is not work], verdict)
        if work:
            self.round = _Round(work)

    def _judged(self, candidates: list[Entry], verdict: Entry, *, is_retry: bool) -> Entry | None:
        """The one that the judge was shown. Where that is not recorded, the likeliest."""
        current = self.round.work if not is_retry and verdict.component not in self.round.verdicts else None
        if len(candidates) == 1 and not current and (is_retry or not candidates[0].node.is_label):
            return candidates[0]
        shares = {
            entry: self.wording.quoted(entry.node, verdict.node) for entry in (current, *candidates) if entry
        }
        shown = [entry for entry, share in shares.items() if share and share >= QUOTED]
        if shown:
            # A critique may be quoted beside the draft that it led to.
            return None if shown[-1] is current else shown[-1]
        unseen = self.wording.prompt(verdict.node) if not is_retry else None
        likely = [
            entry for entry in candidates if not entry.node.is_label or not unseen or _is_in(entry, verdict)
        ]

        def likelihood(entry: Entry) -> tuple[bool, bool]:
            return self._remakes(entry), not (entry.node.output and entry.node.output.looks)

        return max(reversed(likely), key=likelihood, default=None)

    def _make_repair(self, entry: Entry) -> None:
        entry.fields["kind"], entry.is_retry = "repair", True

    def _set_aside(self, entries: list[Entry], verdict: Entry | None) -> None:
        for entry in entries:
            if entry.kind != "output" or not entry.step:
                continue
            entry.is_beside = verdict is not None and verdict.target is None
            if entry.node.point not in self.reader.knows_work or entry.step.source not in (
                *GUESSED,
                "output",
            ):
                continue
            share = self.wording.quoted(entry.node, verdict.node) if verdict else None
            if not entry.node.evaluations and (not share or share < QUOTED or entry.node.is_label):
                entry.fields["auditor_aside"] = True


def _is_in(entry: Entry, verdict: Entry) -> bool:
    text = entry.node.output.text if entry.node.output else None
    return not text or text.strip() in verdict.node.prompt


def _one_repair_a_round(entries: list[Entry], advisory: set[Entry]) -> list[Entry]:
    """A repairer may call its model several times before it is judged. Its last call is the repair."""
    kept = dict.fromkeys(entries)
    open_repairs: dict[object, dict[object, Entry]] = defaultdict(dict)
    for entry in entries:
        if entry.kind == "verdict" and entry not in advisory:
            open_repairs.pop(entry.lane, None)
        elif entry.kind == "repair" and entry.step:
            # An agent that a graph runs once for each tool is still one repairer.
            is_learned = entry.step.role == REPAIRER and entry.step.source == "inferred"
            own = open_repairs[entry.lane]
            key = entry.component if is_learned else entry.step
            if earlier := own.get(key):
                del kept[earlier]
                earlier.sources += entry.sources
                entry.sources = earlier.sources
            own[key] = entry
    return list(kept)

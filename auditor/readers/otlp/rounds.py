"""Finds, among the calls between two checks, the one whose work is judged, and whether that is a repair."""

from collections import defaultdict
from dataclasses import dataclass, field

from auditor.core.answers import carries
from auditor.core.events import REPAIRER
from auditor.core.vocabulary import FAIL, PASS
from auditor.readers.otlp.acts import Act
from auditor.readers.otlp.lanes import QUOTED, Wording, slack_of
from auditor.readers.otlp.steps import GUESSED
from auditor.readers.otlp.verdicts import Reader

# How many of the calls before a check may be the work that it is about.
_MOST_TRIED = 12
_MOST_VOTES = 99
_RESULTS: dict[str | None, bool] = {PASS: True, FAIL: False}
_SENDERS_OWN = frozenset(("kind", "item", "attempt", "trace"))


def find_rounds(acts: list[Act], reader: Reader, wording: Wording) -> list[Act]:
    lanes = defaultdict(list)
    for act in acts:
        if act.kind in ("output", "repair", "verdict"):
            lanes[act.lane].append(act)
    for own in lanes.values():
        _Lane(own, reader, wording).run()
    return _one_repair_a_round(acts)


@dataclass
class _Round:
    work: Act | None = None
    # Each judge's latest verdict on it.
    verdicts: dict[str, Act] = field(default_factory=dict)
    votes: list[Act] = field(default_factory=list)


class _Lane:
    def __init__(self, acts: list[Act], reader: Reader, wording: Wording) -> None:
        self.acts, self.reader, self.wording = acts, reader, wording
        self.round = _Round()
        self.authors: set[str] = set()
        self.goes_on_regardless = self._goes_on_regardless()

    def run(self) -> None:
        pending: list[Act] = []
        for act in self.acts:
            if act.kind != "verdict":
                pending.append(act)
                continue
            target = (
                next((one for one in reversed(pending) if one.node is act.target), None)
                if act.target
                else None
            )
            if pending and (target or not (act.target or act.absent)):
                self._settle(pending, act, target)
                pending = []
            self.round.verdicts[act.component] = act
            self.round.votes.append(act)
        self._count_votes()
        retries = (act for act in reversed(pending) if self._remakes(act) and self._may_retry(act))
        last = next((act for act in retries if not self._only_reports(act)), None)
        # A judge's name may be another's when the work was never checked again.
        if last and any(verdict.step for verdict in self.round.verdicts.values()):
            self._make_repair(last)
        self._set_aside([act for act in pending if act is not last], None)

    def _meaning(self, verdict: Act) -> str | None:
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

    def _is_understood(self, verdict: Act) -> bool:
        return bool(
            verdict.step and (self.reader.reading(verdict.step).answers or self.reader.declared(verdict.step))
        )

    def _goes_on_regardless(self) -> bool:
        """In a chat that is only watched, the same step goes on after a pass too."""
        author, meanings = None, set[str | None]()
        for act in self.acts:
            if act.kind == "verdict":
                meanings.add(self._meaning(act))
            elif meanings == {PASS} and act.component == author:
                return True
            else:
                author, meanings = act.component, set()
        return False

    def _may_retry(self, act: Act) -> bool:
        """It began after a check that did not pass, and nothing that the sender stated says otherwise."""
        if not act.node.is_call or not act.step or not _SENDERS_OWN.isdisjoint(act.stated):
            return False
        is_newcomer = act.kind != "repair" and act.component not in self.authors
        if is_newcomer and (
            act.step.source not in (*GUESSED, "output") or self.reader.reading(act.step).opens_a_loop
        ):
            return False
        for verdict in self.round.verdicts.values():
            if verdict.known_at > act.node.span.start + slack_of(verdict.node):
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

    def _only_reports(self, act: Act) -> bool:
        """An agent that handed its drafts to a tool ends with an answer, also when it gives up."""
        work = self.round.work
        return bool(work and work.component == act.component and work.node.tools and not act.node.tools)

    def _remakes(self, act: Act) -> bool:
        is_author = self.round.work is not None and act.component == self.round.work.component
        return is_author or act.kind == "repair" or act.component in self.authors

    def _settle(self, pending: list[Act], verdict: Act, target: Act | None) -> None:
        self._count_votes()
        candidates = pending[-_MOST_TRIED:]
        repairs = [act for act in pending if act.kind == "repair"]
        is_again = verdict.component in self.round.verdicts or any(map(self._remakes, candidates))
        retries = [act for act in candidates if self._may_retry(act)] if is_again else []
        if repairs and not (target and target.kind == "output" and not retries):
            work: Act | None = repairs[-1]
        else:
            work = target or self._judged(retries or candidates, verdict, is_retry=bool(retries))
        if work and work in retries:
            self._make_repair(work)
        elif work and work.kind == "output":
            self.authors.add(work.component)
        self._set_aside([act for act in pending if act is not work], verdict)
        if work:
            self.round = _Round(work)

    def _judged(self, candidates: list[Act], verdict: Act, *, is_retry: bool) -> Act | None:
        """The one that the judge was shown. Where that is not recorded, the likeliest."""
        current = self.round.work if not is_retry and verdict.component not in self.round.verdicts else None
        if len(candidates) == 1 and not current and (is_retry or not candidates[0].node.is_label):
            return candidates[0]
        shares = {act: self.wording.quoted(act.node, verdict.node) for act in (current, *candidates) if act}
        shown = [act for act, share in shares.items() if share and share >= QUOTED]
        if shown:
            # A critique may be quoted beside the draft that it led to.
            return None if shown[-1] is current else shown[-1]
        unseen = self.wording.prompt(verdict.node) if not is_retry else None
        likely = [act for act in candidates if not act.node.is_label or not unseen or _is_in(act, verdict)]

        def likelihood(act: Act) -> tuple[bool, bool]:
            return self._remakes(act), not (act.node.output and act.node.output.looks)

        return max(reversed(likely), key=likelihood, default=None)

    def _make_repair(self, act: Act) -> None:
        act.fields["kind"], act.is_retry = "repair", True

    def _set_aside(self, acts: list[Act], verdict: Act | None) -> None:
        for act in acts:
            if act.kind != "output" or not act.step:
                continue
            act.is_beside = verdict is not None and verdict.target is None
            if act.node.point not in self.reader.knows_work or act.step.source not in (*GUESSED, "output"):
                continue
            share = self.wording.quoted(act.node, verdict.node) if verdict else None
            if not act.node.evaluations and (not share or share < QUOTED or act.node.is_label):
                act.fields["auditor_aside"] = True


def _is_in(act: Act, verdict: Act) -> bool:
    text = act.node.output.text if act.node.output else None
    return not text or text.strip() in verdict.node.prompt


def _one_repair_a_round(acts: list[Act]) -> list[Act]:
    """A repairer may call its model several times before it is judged. Its last call is the repair."""
    kept = dict.fromkeys(acts)
    open_repairs: dict[object, dict[object, Act]] = defaultdict(dict)
    for act in acts:
        if act.kind == "verdict":
            open_repairs.pop(act.lane, None)
        elif act.kind == "repair" and act.step:
            # An agent that a graph runs once for each tool is still one repairer.
            is_learned = act.step.role == REPAIRER and act.step.source == "inferred"
            own = open_repairs[act.lane]
            key = act.component if is_learned else act.step
            if earlier := own.get(key):
                del kept[earlier]
                earlier.sources += act.sources
                act.sources = earlier.sources
            own[key] = act
    return list(kept)

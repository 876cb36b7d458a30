"""Learns which steps judge, and what their answers mean, from what the application did next.

It tries again after a fail and moves on after a pass.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import pairwise
from types import MappingProxyType

from msgspec.structs import replace

from auditor.core.answers import BY_TIME, ITEM_RULES, QUORUMS, Reading, carries
from auditor.core.events import JUDGE, REPAIRER
from auditor.core.roles import names_a_judge, names_an_actor
from auditor.core.vocabulary import FAIL, PASS
from auditor.readers.otlp.cases import Case, calls_among, cases_of, is_plain, retry_limits, share
from auditor.readers.otlp.judges import Judges
from auditor.readers.otlp.nodes import LABEL_WORDS
from auditor.readers.otlp.samples import DECLARED, NAMED, OVERSEER, Sample, Turn
from auditor.readers.otlp.wording import SCORE, UNCLEAR, key_words

SAMPLE_TRACES = 300


def learn(
    samples: Iterable[Sample], known: Mapping[str, Reading] = MappingProxyType({})
) -> dict[str, Reading]:
    """The steps of one point. What is `known` stays, unless the samples contradict or refine it."""
    chosen = _latest(samples)
    rules = [rule for rule in ITEM_RULES if any(rule in sample.lanes for sample in chosen)]
    kept = next((reading.items for reading in known.values() if reading.answers), BY_TIME)
    rules.sort(key=lambda rule: rule != kept)
    found = [Judges(cases_of(chosen, rule), rule, known) for rule in rules]
    readings = dict(known)
    if found:
        readings |= _Roles(min(found, key=lambda judges: judges.confusion)).readings()
    readings |= {name: Reading(JUDGE) for sample in chosen for name in sample.validators}
    return {
        name: reading for name, reading in sorted(readings.items()) if reading != Reading() or name in known
    }


def _latest(samples: Iterable[Sample]) -> list[Sample]:
    counts, chosen = Counter[str](), []
    for sample in sorted(samples, key=lambda sample: (sample.at, sample.trace), reverse=True):
        counts.update(sample.components)
        if any(counts[component] <= SAMPLE_TRACES for component in sample.components):
            chosen.append(sample)
    return chosen


def _is_prose(turn: Turn) -> bool:
    return turn.looks is None and turn.words > LABEL_WORDS and not turn.is_broken


class _Roles:
    """What each step is, once the judges are known."""

    def __init__(self, found: Judges) -> None:
        self.found, self.judges = found, found.answers
        self.cases, self.readable = found.cases, found.readable

    def readings(self) -> dict[str, Reading]:
        readings = {name: self._reading(name) for name in self.cases}
        judges = [name for name, reading in readings.items() if reading.gives_verdicts]
        if quorum := self._quorum(judges):
            readings |= {name: replace(readings[name], quorum=quorum) for name in judges}
        for name, repairs in self._remakers().items():
            cases = self.cases[name]
            if share(cases, self._follows_a_check) <= 0.95:
                continue
            if share(cases, self._follows_a_pass) >= 0.2:
                readings[name] = replace(readings[name], opens_a_loop=True)
            elif repairs >= 0.3 * len(cases):
                readings[name] = replace(readings[name], role=REPAIRER)
        return readings

    def _reading(self, name: str) -> Reading:
        before, cases = self.found.known.get(name, Reading()), self.cases[name]
        firsts = [case for case in cases if case.is_first]
        follows_work = _holds(share(firsts, lambda case: calls_among(case.before)), 0.5, before.follows_work)
        if answers := self.judges.get(name):
            support = self.found.support(name, answers)
            support = support if support.fails or not before.support else before.support
            return Reading(JUDGE, answers, support, True, follows_work, items=self.found.rule)
        known = cases[0].turn.known
        if self._votes_with_a_judge(name):
            return Reading(JUDGE, (), None, True, follows_work)
        if known not in (DECLARED, NAMED, OVERSEER):
            return Reading()
        gives = self._gives_verdicts(name, follows_work, before.gives_verdicts)
        return Reading(gives_verdicts=gives, follows_work=follows_work, drives_loop=self._drives_loop(name))

    def _votes_with_a_judge(self, name: str) -> bool:
        """A second judge that has never failed anything shows only in its words."""
        cases = self.cases[name]
        if cases[0].turn.is_code or cases[0].turn.known or share(cases, is_plain) < 0.8:
            return False
        rounds = {case.round for judge in self.judges for case in self.cases[judge]}
        is_beside = share(cases, lambda case: case.round in rounds and calls_among(case.before)) >= 0.9
        return is_beside and any(not case.is_first for case in cases)

    def _gives_verdicts(self, name: str, follows_work: bool, before: bool | None) -> bool | None:
        cases = self.readable[name]
        if any(case.turn.is_evaluated for case in self.cases[name]):
            return True
        if not cases:
            return before
        if cases[0].turn.is_code and cases[0].turn.known != DECLARED:
            checked = [calls[-1].component for case in cases if (calls := calls_among(case.before))]
            parses = (
                share(checked, lambda one: one in self.judges or self.found.lookalikes.is_likely(one)) > 0.5
            )
            return follows_work and not parses and _holds(share(cases, is_plain), 0.3, before)
        if cases[0].turn.known == NAMED and self._holds_the_work(name, follows_work):
            return False
        if follows_work and names_a_judge(name):
            return True
        is_actor = names_an_actor(name)

        def is_verdict(case: Case) -> bool:
            turn = case.turn
            if is_plain(case):
                return True
            if turn.looks in (UNCLEAR, SCORE):
                return is_actor or follows_work
            return is_actor and turn.looks is None and turn.words <= LABEL_WORDS

        return _holds(share(cases, is_verdict), 0.3, before)

    def _holds_the_work(self, name: str, follows_work: bool) -> bool:
        """A span such as `generate_and_judge` holds the drafts too. As a judge, it would hide who wrote them."""
        cases = self.cases[name]
        if share(cases, lambda case: case.lead_up and _is_prose(case.lead_up[0])) < 0.8:
            return False
        pairs = (pair for case in cases for pair in pairwise([*case.lead_up, case.turn]))
        rewritten = Counter(turn.looks for turn, following in pairs if _is_prose(following))
        doubts = rewritten[FAIL] + (0 if follows_work else rewritten[SCORE] + rewritten[UNCLEAR])
        return "and" in key_words(name) or doubts > 4 * rewritten[PASS]

    @cached_property
    def _failed_rounds(self) -> set[tuple[int, int]]:
        cases = (case for own in self.cases.values() for case in own)
        return {case.round for case in cases for turn in (*case.lead_up, case.turn) if turn.looks == FAIL}

    def _drives_loop(self, name: str) -> bool:
        failed = self._failed_rounds
        passes = [case for case in self.cases[name] if case.turn.looks == PASS and case.round not in failed]
        went_on = sum(bool(case.retried) for case in passes)
        return went_on < max(3, 0.3 * len(passes))

    def _quorum(self, judges: list[str]) -> str | None:
        """Where one round's answers differ, the rule that foretells the retries better than the latest ones do."""
        rounds: dict[tuple[int, int], list[Case]] = defaultdict(list)
        for name in judges:
            limit = self.found.limits.get(name) or max(retry_limits(self.cases[name]), default=0)
            for case in self.cases[name]:
                if case.retried is not None and case.check <= limit:
                    rounds[case.round].append(case)
        misses, split = Counter[str | None](), 0
        for cases in rounds.values():
            votes = [self._result(case, turn) for case in cases for turn in (*case.lead_up, case.turn)]
            if True in votes and False in votes:
                split += 1
                misses[None] += all(self._result(case, case.turn) for case in cases) == cases[0].retried
                misses.update(one for one in QUORUMS if carries(one, votes) in (None, cases[0].retried))
        best = min(QUORUMS, key=lambda quorum: misses[quorum])
        return best if misses[best] <= min(misses[None] - 2, 0.15 * split) else None

    def _result(self, case: Case, turn: Turn) -> bool | None:
        if answers := self.judges.get(turn.component):
            return case._replace(turn=turn).passes(answers)
        return turn.looks == PASS if turn.looks in (PASS, FAIL) else None

    def _remakers(self) -> Counter[str]:
        """How often each step made the work that was checked next after a fail."""
        counts = Counter[str]()
        for name, answers in self.judges.items():
            for case in self.cases[name]:
                makers = [
                    turn.component for turn in calls_among(case.after) if turn.component not in self.judges
                ]
                if makers and case.retried and case.passes(answers) is False:
                    counts[makers[-1]] += 1
        return counts

    def _follows_a_check(self, case: Case) -> bool:
        return any(turn.component in self.judges for turn in case.before)

    def _follows_a_pass(self, case: Case) -> bool:
        """As the first draft of a second loop does."""
        checks = [turn for turn in case.before if turn.component in self.judges]
        latest = {turn.component: turn for turn in checks}.values()
        return all(case._replace(turn=turn).passes(self.judges[turn.component]) for turn in latest)


def _holds(part: float, least: float, held_before: bool | None) -> bool:
    """What held goes on holding a little longer, so that a share near the limit changes nothing back and forth."""
    return part >= (least / 2 if held_before else least)

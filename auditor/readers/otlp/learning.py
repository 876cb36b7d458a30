"""Learns which steps judge, and what their answers mean, from what the application did next.

It tries again after a fail and moves on after a pass. So do routers, chats and agents, in their way, and most
of this module tells those from judges.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from types import MappingProxyType
from typing import TypeVar

from msgspec.structs import replace

from auditor.core.answers import BY_TIME, ITEM_RULES, Answer, Condition, Reading, Support
from auditor.core.events import JUDGE, REPAIRER
from auditor.core.roles import names_a_judge, names_an_actor
from auditor.core.vocabulary import FAIL, PASS
from auditor.readers.otlp.cases import Case, cases_of, retry_limits
from auditor.readers.otlp.fitting import PROSE, Demand, Fit, best_fit
from auditor.readers.otlp.nodes import LABEL_WORDS
from auditor.readers.otlp.samples import DECLARED, NAMED, OVERSEER, RULED_OUT, Sample, Turn
from auditor.readers.otlp.wording import EMPTY, ROUTE, SCORE, SUBJECT, UNCLEAR

SAMPLE_TRACES = 300
MOST_FORMS = 4
MOST_CONDITIONS = 4
# Six fails that were retried and six passes that were not are just enough.
_UNKNOWN = Demand(0.002)
# Less is asked of a step that has the name or the words of a judge, or that runs beside one.
_LIKELY = Demand(0.03)
# One vote of several is often outvoted, so it takes far more cases.
_ONE_VOTE = Demand(1e-5, retried=0.6)
_FIELDS = ("path", "tag", "after", "number")

T = TypeVar("T")
Answers = tuple[Answer, ...]


def learn(
    samples: Iterable[Sample], known: Mapping[str, Reading] = MappingProxyType({})
) -> dict[str, Reading]:
    """The steps of one point. What is `known` stays, unless the samples contradict or refine it."""
    chosen = _latest(samples)
    rules = [rule for rule in ITEM_RULES if any(rule in sample.lanes for sample in chosen)]
    kept = next((reading.items for reading in known.values() if reading.answers), BY_TIME)
    rules.sort(key=lambda rule: rule != kept)
    found = [_Point(cases_of(chosen, rule), rule, known) for rule in rules]
    readings = dict(known)
    if found:
        readings |= min(found, key=lambda point: point.confusion).readings()
    readings |= {name: Reading(JUDGE) for sample in chosen for name in sample.validators}
    return {
        name: reading for name, reading in sorted(readings.items()) if reading != Reading() or name in known
    }


def _latest(samples: Iterable[Sample]) -> list[Sample]:
    counts, chosen = Counter[str](), []
    for sample in sorted(samples, key=lambda sample: (sample.at, sample.home), reverse=True):
        counts.update(sample.components)
        if any(counts[component] <= SAMPLE_TRACES for component in sample.components):
            chosen.append(sample)
    return chosen


def _share(members: Iterable[T], test: Callable[[T], object]) -> float:
    results = [bool(test(member)) for member in members]
    return sum(results) / len(results) if results else 0


def _calls(turns: Iterable[Turn]) -> list[Turn]:
    return [turn for turn in turns if not turn.is_code]


def _part(answer: Answer) -> str:
    return answer.conditions[0].part


def _is_plain(case: Case) -> bool:
    return case.turn.looks in (PASS, FAIL)


class _Point:
    def __init__(self, cases: dict[str, list[Case]], rule: str, known: Mapping[str, Reading]) -> None:
        self.cases, self.rule, self.known = cases, rule, known
        self.readable = {name: [case for case in own if case.is_readable] for name, own in cases.items()}
        self.judges: dict[str, Answers] = {}
        self.limits: dict[str, int] = {}
        self.refused: set[str] = set()
        # Code that routes on a model's verdict tells just as well, so it counts only for what models leave open.
        for is_code in (False, True):
            names = [name for name in sorted(cases) if cases[name][0].turn.is_code == is_code]
            while self._add_judge([name for name in names if name not in self.judges]):
                pass
            for name in names:
                if name in self.judges:
                    self._add_conditions(name)
                    self._add_form(name)
                self._reconcile(name)

    @property
    def confusion(self) -> float:
        """The share of rounds in which the application did not do what its judges said, to a twentieth."""
        doubted = self._doubted_rounds()
        rounds = {
            case.round: case.retried == (case.round in doubted)
            for name in self.judges
            for case in self._decided(name)
        }
        return round(20 * _share(rounds.values(), lambda agrees: not agrees)) / 20 if rounds else 2

    def _decided(self, name: str) -> list[Case]:
        limit = self.limits.get(name, 0)
        return [case for case in self.readable[name] if case.retried is not None and case.check <= limit]

    def _doubted_rounds(self, but: str | None = None) -> set[tuple[int, int]]:
        return {
            case.round
            for name, answers in self.judges.items()
            for case in self.cases[name]
            if name != but and not case.passes(answers)
        }

    def _is_likely(self, name: str) -> bool:
        cases = self.readable[name]
        return _share(cases, lambda case: case.turn.known in (DECLARED, NAMED) or _is_plain(case)) >= 0.5

    def _add_judge(self, names: list[str]) -> bool:
        doubted = self._doubted_rounds()
        fits = [(*found, name) for name in names if (found := self._fit(name, doubted))]
        if not fits:
            return False
        fit, limit, name = min(
            fits, key=lambda one: (one[0].misses, not self._is_likely(one[2]), one[0].rank)
        )
        self.judges[name], self.limits[name] = (Answer((fit.condition,)),), limit
        return True

    def _fit(self, name: str, doubted: set[tuple[int, int]]) -> tuple[Fit, int] | None:
        cases = self.readable[name]
        if not cases or cases[0].turn.known == RULED_OUT or not self._could_judge(name):
            return None
        is_code = cases[0].turn.is_code
        demand = _LIKELY if self._is_likely(name) or (self.judges and not is_code) else _UNKNOWN
        trials = [([case for case in cases if case.round not in doubted], demand)]
        if not is_code:
            trials += [(cases, _UNKNOWN)] * bool(doubted) + [(cases, _ONE_VOTE)]
        for own, demanded in trials:
            # What a step returns may only pass on an earlier step's verdict.
            kinds = (
                *_FIELDS,
                *PROSE,
                "tool",
                "evaluation",
                *(() if own is cases and doubted else ("returned",)),
            )
            for limit in retry_limits(cases):
                if fit := best_fit([case.observed(limit) for case in own], demanded, kinds):
                    if self._acts_as_judge(name, fit.condition):
                        return fit, limit
                    self.refused.add(name)
        return None

    def _could_judge(self, name: str) -> bool:
        """Some step must run only when it runs again: else it is that step's work, or part of a chat."""
        cases = self.cases[name]
        moved_on = [case for case in cases if case.retried is False]
        usual = Counter(one for case in moved_on for one in {turn.component for turn in case.after})
        return (
            _share(
                (case for case in cases if case.retried),
                lambda case: any(usual[turn.component] <= 0.7 * len(moved_on) for turn in _calls(case.after)),
            )
            >= 0.6
        )

    def _acts_as_judge(self, name: str, condition: Condition) -> bool:
        cases, answers = self.readable[name], [Answer((condition,))]
        retried = [case for case in cases if case.retried and case.passes(answers) is False]
        firsts = [case for case in cases if case.is_first]
        if cases[0].turn.known == DECLARED:
            return True
        if cases[0].turn.is_code:
            return self._acts_as_validator(name, firsts, retried)
        if self._is_likely(name):
            return True
        routes = Counter(_calls(case.after)[0].component for case in retried if _calls(case.after))
        is_router = len(condition.failing) > 1 and max(routes.values(), default=0) < 0.8 * len(retried)
        is_flag = set(condition.passing) <= {"true", "false", "yes", "no", EMPTY}
        is_classifier = not is_flag and _share(cases, lambda case: case.turn.looks == SUBJECT) > 0.2
        if is_router or is_classifier or len(condition.failing) > 3:
            return False
        is_prose = condition.part.startswith((*PROSE, "number")) and not condition.part.endswith("rating")
        is_terse = _share(cases, lambda case: case.turn.words <= LABEL_WORDS) > 0.2
        if _share(firsts, lambda case: any(map(self._is_work, _calls(case.before)))) >= 0.8:
            return is_terse or not is_prose or not self.judges
        if (is_prose and not is_terse) or _share(
            cases, lambda case: case.turn.looks in (ROUTE, SUBJECT)
        ) > 0.2:
            return False
        # With nothing before it, only a flag or a score is taken for a check of the user's own work.
        is_fed = _share(firsts, lambda case: case.turn.after_tool or case.before) >= 0.8
        return is_fed or is_flag

    def _acts_as_validator(self, name: str, firsts: list[Case], retried: list[Case]) -> bool:
        if _share(firsts, lambda case: _calls(case.before)) < 0.8:
            return False
        checked = Counter(calls[-1].component for case in firsts if (calls := _calls(case.before)))
        last = checked.most_common(1)[0][0]
        # It may only be parsing a judge whose answer is not understood.
        if last not in self.judges and self._is_likely(last):
            return False
        if self._is_likely(name):
            return True
        is_agent = _share(retried, lambda case: any(turn.after_tool for turn in case.after)) > 0.5
        is_router = _share(self.readable[name], lambda case: case.turn.looks in (ROUTE, SUBJECT)) > 0.2
        is_direct = _share(retried, lambda case: len(_calls(case.after)) == 1) > 0.8
        return not is_agent and not is_router and (is_direct or last in self.judges)

    def _is_work(self, turn: Turn) -> bool:
        """A classifier's label is nothing that a judge would check."""
        if turn.words > LABEL_WORDS or turn.parts is None:
            return True
        own = self.readable[turn.component][:50]
        return len({tuple((case.turn.parts or {}).values()) for case in own}) > min(8, len(own) / 2)

    def _add_conditions(self, name: str) -> None:
        """A score may have to be high enough, and a flag set as well."""
        for _ in range(MOST_CONDITIONS - 1):
            doubted = self._doubted_rounds()
            left = [
                case.observed(self.limits[name]) for case in self.readable[name] if case.round not in doubted
            ]
            fit = best_fit(left, _LIKELY, _FIELDS)
            (answer,) = self.judges[name]
            if fit is None or any(one.part == fit.condition.part for one in answer.conditions):
                return
            self.judges[name] = (Answer((*answer.conditions, fit.condition)),)

    def _add_form(self, name: str) -> None:
        """A change of prompt may have moved the verdict."""
        part = _part(self.judges[name][0])
        others = [case for case in self.readable[name] if part not in (case.turn.parts or {})]
        fit = best_fit([case.observed(self.limits[name]) for case in others], _UNKNOWN)
        if fit and not part.startswith("contains:"):
            self.judges[name] += (Answer((fit.condition,)),)

    def _reconcile(self, name: str) -> None:
        before = self.known.get(name, Reading()).answers
        if not before or self.cases[name][0].turn.known == RULED_OUT:
            return
        self.limits.setdefault(name, max(retry_limits(self.cases[name]), default=0))
        kept = tuple(answer for answer in before if not self._contradicts(name, answer))
        fresh = self.judges.get(name, ())
        if not fresh and name in self.refused:
            return
        gain = self._misses(name, kept) - self._misses(name, fresh)
        # A remark may tell as well as the verdict on the first few traces. More of them pick the better part.
        if not fresh or (kept and gain <= 0 and (gain < 0 or _part(kept[0]) == _part(fresh[0]))):
            fresh = kept
        else:
            # The past is still read in the forms that it had.
            beside = {
                part
                for case in self.readable[name]
                if case.passes(fresh) is not None
                for part in case.turn.parts or ()
            }
            fresh = tuple(_widened(answer, kept) for answer in fresh)
            fresh += tuple(answer for answer in kept if _part(answer) not in beside)
        if fresh:
            self.judges[name] = fresh[:MOST_FORMS]

    def _misses(self, name: str, answers: Answers) -> int:
        unread = sum(case.passes(answers) is None for case in self.readable[name])
        return unread + sum(case.passes(answers) == case.retried for case in self._decided(name))

    def _support(self, name: str, answers: Answers) -> Support:
        """A pass says nothing where another judge failed the same work."""
        doubted = self._doubted_rounds(but=name)
        results = ((case.passes(answers), case) for case in self._decided(name))
        counts = Counter(
            (passed, case.retried) for passed, case in results if not (passed and case.round in doubted)
        )
        return Support(
            fails=counts[False, True] + counts[False, False],
            retried=counts[False, True],
            passes=counts[True, True] + counts[True, False],
            moved_on=counts[True, False],
        )

    def _contradicts(self, name: str, answer: Answer) -> bool:
        support = self._support(name, (answer,))
        if min(support.fails, support.passes) < 5:
            return False
        return support.retried / support.fails < 1 - support.moved_on / support.passes + 0.1

    def readings(self) -> dict[str, Reading]:
        readings = {name: self._reading(name) for name in self.cases}
        for name in self._repairers():
            readings[name] = replace(readings[name], role=REPAIRER)
        return readings

    def _reading(self, name: str) -> Reading:
        before, cases = self.known.get(name, Reading()), self.cases[name]
        firsts = [case for case in cases if case.is_first]
        follows_work = _holds(_share(firsts, lambda case: _calls(case.before)), 0.5, before.follows_work)
        if answers := self.judges.get(name):
            support = self._support(name, answers)
            support = support if support.fails or not before.support else before.support
            return Reading(JUDGE, answers, support, True, follows_work, items=self.rule)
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
        if cases[0].turn.is_code or cases[0].turn.known or _share(cases, _is_plain) < 0.8:
            return False
        rounds = {case.round for judge in self.judges for case in self.cases[judge]}
        is_beside = _share(cases, lambda case: case.round in rounds and _calls(case.before)) >= 0.9
        return is_beside and any(not case.is_first for case in cases)

    def _gives_verdicts(self, name: str, follows_work: bool, before: bool | None) -> bool | None:
        cases = self.readable[name]
        if any(case.turn.is_evaluated for case in self.cases[name]):
            return True
        if not cases:
            return before
        if cases[0].turn.is_code and cases[0].turn.known != DECLARED:
            checked = [calls[-1].component for case in cases if (calls := _calls(case.before))]
            parses = _share(checked, lambda one: one in self.judges or self._is_likely(one)) > 0.5
            return follows_work and not parses and _holds(_share(cases, _is_plain), 0.3, before)
        if follows_work and names_a_judge(name):
            return True
        is_actor = names_an_actor(name)

        def is_verdict(case: Case) -> bool:
            turn = case.turn
            if _is_plain(case):
                return True
            if turn.looks in (UNCLEAR, SCORE):
                return is_actor or follows_work
            return is_actor and turn.looks is None and turn.words <= LABEL_WORDS

        return _holds(_share(cases, is_verdict), 0.3, before)

    def _drives_loop(self, name: str) -> bool:
        failed = {case.round for own in self.cases.values() for case in own if case.turn.looks == FAIL}
        passes = [case for case in self.cases[name] if case.turn.looks == PASS and case.round not in failed]
        went_on = sum(bool(case.retried) for case in passes)
        return went_on < max(3, 0.3 * len(passes))

    def _repairers(self) -> set[str]:
        """The steps that make the work anew after a fail, and never make it at first."""
        repairs = Counter[str]()
        for name, answers in self.judges.items():
            for case in self.cases[name]:
                makers = [turn.component for turn in _calls(case.after) if turn.component not in self.judges]
                if makers and case.retried and case.passes(answers) is False:
                    repairs[makers[-1]] += 1
        return {
            name
            for name, count in repairs.items()
            if count >= 0.3 * len(self.cases[name])
            and _share(
                self.cases[name], lambda case: any(turn.component in self.judges for turn in case.before)
            )
            > 0.95
        }


def _holds(share: float, least: float, held_before: bool | None) -> bool:
    """What held goes on holding a little longer, so that a share near the limit changes nothing back and forth."""
    return share >= (least / 2 if held_before else least)


def _widened(answer: Answer, earlier: Answers) -> Answer:
    """Values that the latest traces lack keep the meaning that they had."""
    known = {condition.part: condition for one in earlier for condition in one.conditions}

    def widen(new: Condition) -> Condition:
        old = known.get(new.part)
        if not (old and old.passing and old.failing and new.passing and new.failing):
            return new
        passing = {*new.passing, *(set(old.passing) - set(new.failing))}
        failing = {*new.failing, *(set(old.failing) - set(new.passing))}
        return Condition(new.part, tuple(sorted(passing)), tuple(sorted(failing)))

    return Answer(tuple(map(widen, answer.conditions)))

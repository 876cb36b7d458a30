"""Finds a point's judges one by one, each explaining the retries that those before it left open."""

from collections import Counter
from collections.abc import Mapping

from auditor.core.answers import Answer, Condition, Reading, Support
from auditor.readers.otlp.cases import Case, retry_limits, share
from auditor.readers.otlp.fitting import PROSE, Demand, Fit, best_fit
from auditor.readers.otlp.lookalikes import Lookalikes
from auditor.readers.otlp.samples import RULED_OUT

MOST_FORMS = 4
MOST_CONDITIONS = 4
# Six fails that were retried and six passes that were not are just enough.
_UNKNOWN = Demand(0.002)
# Less is asked of a step that has the name or the words of a judge, or that runs beside one.
_LIKELY = Demand(0.03)
# One vote of several is often outvoted, so it takes far more cases.
_ONE_VOTE = Demand(1e-5, retried=0.6)
_FIELDS = ("path", "tag", "after", "number")

Answers = tuple[Answer, ...]


class Judges:
    def __init__(self, cases: dict[str, list[Case]], rule: str, known: Mapping[str, Reading]) -> None:
        self.cases, self.rule, self.known = cases, rule, known
        self.answers: dict[str, Answers] = {}
        self.lookalikes = Lookalikes(cases, self.answers)
        self.readable = self.lookalikes.readable
        self.limits: dict[str, int] = {}
        self.refused: set[str] = set()
        # Code that routes on a model's verdict tells just as well, so it counts only for what models leave open.
        for is_code in (False, True):
            names = [name for name in sorted(cases) if cases[name][0].turn.is_code == is_code]
            while self._add_judge([name for name in names if name not in self.answers]):
                pass
            for name in names:
                if name in self.answers:
                    self._add_conditions(name)
                    self._add_form(name)
                self._reconcile(name)

    @property
    def confusion(self) -> float:
        """The share of rounds in which the application did not do what its judges said, to a twentieth."""
        doubted = self._doubted_rounds()
        rounds = {
            case.round: case.retried == (case.round in doubted)
            for name in self.answers
            for case in self.decided(name)
        }
        return round(20 * share(rounds.values(), lambda agrees: not agrees)) / 20 if rounds else 2

    def decided(self, name: str) -> list[Case]:
        limit = self.limits.get(name, 0)
        return [case for case in self.readable[name] if case.retried is not None and case.check <= limit]

    def _doubted_rounds(self, but: str | None = None) -> set[tuple[int, int]]:
        return {
            case.round
            for name, answers in self.answers.items()
            for case in self.cases[name]
            if name != but and not case.passes(answers)
        }

    def _add_judge(self, names: list[str]) -> bool:
        doubted = self._doubted_rounds()
        fits = [(*found, name) for name in names if (found := self._fit(name, doubted))]
        if not fits:
            return False
        fit, limit, name = min(
            fits, key=lambda one: (one[0].misses, not self.lookalikes.is_likely(one[2]), one[0].rank)
        )
        self.answers[name], self.limits[name] = (Answer((fit.condition,)),), limit
        return True

    def _fit(self, name: str, doubted: set[tuple[int, int]]) -> tuple[Fit, int] | None:
        cases = self.readable[name]
        if not cases or cases[0].turn.known == RULED_OUT or not self.lookalikes.could_judge(name):
            return None
        is_code = cases[0].turn.is_code
        demand = _LIKELY if self.lookalikes.is_likely(name) or (self.answers and not is_code) else _UNKNOWN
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
                    if self.lookalikes.acts_as_judge(name, fit.condition):
                        return fit, limit
                    self.refused.add(name)
        return None

    def _add_conditions(self, name: str) -> None:
        """A score may have to be high enough, and a flag set as well."""
        for _ in range(MOST_CONDITIONS - 1):
            doubted = self._doubted_rounds()
            left = [
                case.observed(self.limits[name]) for case in self.readable[name] if case.round not in doubted
            ]
            fit = best_fit(left, _LIKELY, _FIELDS)
            (answer,) = self.answers[name]
            if fit is None or any(one.part == fit.condition.part for one in answer.conditions):
                return
            self.answers[name] = (Answer((*answer.conditions, fit.condition)),)

    def _add_form(self, name: str) -> None:
        """A change of prompt may have moved the verdict."""
        part = _part(self.answers[name][0])
        others = [case for case in self.readable[name] if part not in (case.turn.parts or {})]
        fit = best_fit([case.observed(self.limits[name]) for case in others], _UNKNOWN)
        if fit and not part.startswith("contains:"):
            self.answers[name] += (Answer((fit.condition,)),)

    def _reconcile(self, name: str) -> None:
        before = self.known.get(name, Reading()).answers
        if not before or self.cases[name][0].turn.known == RULED_OUT:
            return
        self.limits.setdefault(name, max(retry_limits(self.cases[name]), default=0))
        kept = tuple(answer for answer in before if not self._contradicts(name, answer))
        fresh = self.answers.get(name, ())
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
            self.answers[name] = fresh[:MOST_FORMS]

    def _misses(self, name: str, answers: Answers) -> int:
        unread = sum(case.passes(answers) is None for case in self.readable[name])
        return unread + sum(case.passes(answers) == case.retried for case in self.decided(name))

    def support(self, name: str, answers: Answers) -> Support:
        """A pass says nothing where another judge failed the same work."""
        doubted = self._doubted_rounds(but=name)
        results = ((case.passes(answers), case) for case in self.decided(name))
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
        support = self.support(name, (answer,))
        if min(support.fails, support.passes) < 5:
            return False
        return support.retried / support.fails < 1 - support.moved_on / support.passes + 0.1


def _part(answer: Answer) -> str:
    return answer.conditions[0].part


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

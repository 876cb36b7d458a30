"""Tells judges from routers, chats and agents, whose answers also foretell whether the application goes round."""

from collections import Counter
from collections.abc import Container

from auditor.core.answers import Answer, Condition
from auditor.readers.otlp.cases import Case, calls_among, is_plain, share
from auditor.readers.otlp.fitting import PROSE
from auditor.readers.otlp.nodes import LABEL_WORDS
from auditor.readers.otlp.samples import DECLARED, NAMED, Turn
from auditor.readers.otlp.wording import (
    EMPTY,
    PROGRESS,
    ROUTE,
    SUBJECT,
    names_a_party,
)


class Lookalikes:
    def __init__(self, cases: dict[str, list[Case]], judges: Container[str]) -> None:
        """`judges` may grow."""
        self.cases, self.judges = cases, judges
        self.readable = {name: [case for case in own if case.is_readable] for name, own in cases.items()}

    def is_likely(self, name: str) -> bool:
        cases = self.readable[name]
        return share(cases, lambda case: case.turn.known in (DECLARED, NAMED) or is_plain(case)) >= 0.5

    def could_judge(self, name: str) -> bool:
        """Some step must run only when it runs again: else it is that step's work, or part of a chat."""
        cases = self.cases[name]
        moved_on = [case for case in cases if case.retried is False]
        is_likely = self.is_likely(name)

        def doings(case: Case) -> set[tuple[str, object]]:
            """An agent goes on after any tool's answer. Only a likely judge's is taken to send it back."""
            return {(turn.component, is_likely and turn.tool) for turn in calls_among(case.after)}

        usual = Counter(one for case in moved_on for one in doings(case))
        return (
            share(
                (case for case in cases if case.retried),
                lambda case: any(usual[one] <= 0.7 * len(moved_on) for one in doings(case)),
            )
            >= 0.6
        )

    def acts_as_judge(self, name: str, condition: Condition) -> bool:
        cases, answers = self.readable[name], [Answer((condition,))]
        retried = [case for case in cases if case.retried and case.passes(answers) is False]
        firsts = [case for case in cases if case.is_first]
        if cases[0].turn.known == DECLARED:
            return True
        if cases[0].turn.is_code:
            return self._acts_as_validator(name, firsts, retried)
        if self.is_likely(name):
            return True
        routes = Counter(calls_among(case.after)[0].component for case in retried if calls_among(case.after))
        is_router = len(condition.failing) > 1 and max(routes.values(), default=0) < 0.8 * len(retried)
        is_flag = set(condition.passing) <= {"true", "false", "yes", "no", EMPTY}
        is_classifier = not is_flag and share(cases, lambda case: case.turn.looks == SUBJECT) > 0.2
        is_progress = is_flag and share(cases, lambda case: case.turn.looks == PROGRESS) > 0.5
        if is_router or is_classifier or is_progress or names_a_party(name) or len(condition.failing) > 3:
            return False
        is_prose = condition.part.startswith((*PROSE, "number")) and not condition.part.endswith("rating")
        is_terse = share(cases, lambda case: case.turn.words <= LABEL_WORDS) > 0.2
        if share(firsts, lambda case: any(map(self._is_work, calls_among(case.before)))) >= 0.8:
            return is_terse or not is_prose or not self.judges
        if (is_prose and not is_terse) or share(
            cases, lambda case: case.turn.looks in (ROUTE, SUBJECT)
        ) > 0.2:
            return False
        # With nothing before it, only a flag or a score is taken for a check of the user's own work.
        is_fed = share(firsts, lambda case: case.turn.after_tool or case.before) >= 0.8
        return is_fed or is_flag

    def _acts_as_validator(self, name: str, firsts: list[Case], retried: list[Case]) -> bool:
        if share(firsts, lambda case: calls_among(case.before)) < 0.8:
            return False
        checked = Counter(calls[-1].component for case in firsts if (calls := calls_among(case.before)))
        last = checked.most_common(1)[0][0]
        # It may only be parsing a judge whose answer is not understood.
        if last not in self.judges and self.is_likely(last):
            return False
        if self.is_likely(name):
            return True
        is_agent = share(retried, lambda case: any(turn.after_tool for turn in case.after)) > 0.5
        is_router = share(self.readable[name], lambda case: case.turn.looks in (ROUTE, SUBJECT)) > 0.2
        is_direct = share(retried, lambda case: len(calls_among(case.after)) == 1) > 0.8
        return not is_agent and not is_router and (is_direct or last in self.judges)

    def _is_work(self, turn: Turn) -> bool:
        """A classifier's label is nothing that a judge would check."""
        if turn.words > LABEL_WORDS or turn.parts is None:
            return True
        own = self.readable[turn.component][:50]
        return len({tuple((case.turn.parts or {}).values()) for case in own}) > min(8, len(own) / 2)

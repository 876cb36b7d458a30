"""The verdicts and labels that an estimate may use."""

from collections.abc import Iterable
from functools import cached_property

from auditor.core.columns.rows import Rows
from auditor.core.events import Verdict
from auditor.core.history import History, ItemKey
from auditor.core.labels import PICKED
from auditor.core.panel.model_changes import since_last_change
from auditor.core.panel.periods import split_periods
from auditor.core.panel.pivot import by_judge, item_key

Vote = tuple[Verdict, str]


class Votes:
    def __init__(self, history: History, *, labelled: bool = True) -> None:
        """Without `labelled`, the labels are set aside, as when they are no random sample."""
        self.history, self._labelled = history, labelled
        self.verdicts = history.of(Verdict)

    @cached_property
    def truths(self) -> dict[ItemKey, str]:
        truths = self.history.truths if self._labelled else {}
        return {key: truth.value for key, truth in truths.items() if truth.sampling != PICKED}

    @cached_property
    def of_judges(self) -> dict[str, list[Vote]]:
        """Each judge's answers since its own last change of model or prompt, for figures about that judge alone."""
        judges = by_judge(self.verdicts)
        return {name: self._usable(since_last_change(self.history, own)) for name, own in judges.items()}

    @cached_property
    def period(self) -> Rows[Verdict]:
        """The verdicts since any judge last changed model, for figures that compare judges."""
        return split_periods(self.history, self.verdicts)[-1].verdicts

    @cached_property
    def of_labelled_items(self) -> dict[ItemKey, list[Vote]]:
        """Each judge's first answer in the current period."""
        if not self._labelled:
            return {}
        items: dict[ItemKey, dict[str, Vote]] = {}
        for vote in self._usable(self.period[self.history.truths.in_sample(self.period)]):
            items.setdefault(item_key(vote[0]), {}).setdefault(vote[0].component, vote)
        return {key: list(votes.values()) for key, votes in sorted(items.items())}

    def _usable(self, verdicts: Iterable[Verdict]) -> list[Vote]:
        answer = self.history.vote
        return [(verdict, said) for verdict in verdicts if (said := answer(verdict)) is not None]

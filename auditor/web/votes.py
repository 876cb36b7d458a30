"""Gathers the rows of a panel's votes on one item, so that they show together beside the truth."""

from collections import Counter
from itertools import groupby

from auditor.core.events import Verdict
from auditor.core.plain import shorten
from auditor.core.results.findings import Finding
from auditor.core.trace_summaries import Chip, times
from auditor.web.timeline import EventRow


class Group(list[EventRow]):
    @property
    def live(self) -> list[EventRow]:
        """An advisory judge is shown beside the votes, but casts none."""
        return [row for row in self if not row["advisory"]] or self

    @property
    def tally(self) -> list[Chip]:
        counts = Counter((row["label"], row["tone"]) for row in self.live)
        return [(times(count, shorten(label, 30)), tone) for (label, tone), count in counts.most_common(6)]

    @property
    def has_criteria(self) -> bool:
        return len({event.criterion for row in self.live if isinstance(event := row["event"], Verdict)}) > 1

    @property
    def noun(self) -> str:
        """One judge that is asked again casts no second vote, nor is another criterion a vote."""
        if self.has_criteria:
            return "checks"
        if len({row["event"].component for row in self.live}) > 1:
            return "votes"
        return "answers" if len(self.live) > 1 else "verdict"

    @property
    def tone(self) -> str:
        return self.tally[0][1] if len(self.tally) == 1 else "warn"

    @property
    def findings(self) -> list[Finding]:
        return list({finding["id"]: finding for row in self for finding in row["findings"]}.values())


def _ballot(row: EventRow) -> object:
    event = row["event"]
    return (event.point, event.item, event.attempt) if isinstance(event, Verdict) else event.id


def group_votes(rows: list[EventRow]) -> list[Group]:
    return [Group(run) for _, run in groupby(rows, key=_ballot)]

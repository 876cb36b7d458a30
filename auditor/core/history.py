"""One decision point's events, in order and with their defaults filled in. Every analysis starts here."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import NamedTuple, TypeVar

from auditor.core.config import Config
from auditor.core.drafts import place_labels
from auditor.core.events import End, Event, Label, Verdict
from auditor.core.identity import Identity
from auditor.core.ordering import in_order, number_attempts
from auditor.core.resolution import Resolver
from auditor.core.vocabulary import Vocabulary

E = TypeVar("E", bound=Event)
ItemKey = tuple[str, int]

STUCK, HEALTHY = RUN_STATES = ("stuck", "healthy")
_LABELLING = (Label, Verdict)


class Truth(NamedTuple):
    value: str
    sampling: str | None


def _word(text: str | None) -> str:
    return (text or "").strip().casefold()


class History:
    def __init__(
        self, point: str, events: Iterable[Event], config: Config, now: int, *, all_ended: bool = False
    ) -> None:
        """`events` come in order of arrival, and include the labels that apply at every point."""
        self.point = point
        self.config = config
        self.declared = config.point(point)
        self.now = now
        self.all_ended = all_ended
        self.events = in_order(events)
        number_attempts(self.events)
        self.events = place_labels(self.events)
        self._resolver = Resolver(config)
        self._by_kind: dict[str, list[Event]] = defaultdict(list)
        for event in self.events:
            self._by_kind[event.kind].append(event)

    def of(self, kind: type[E]) -> list[E]:
        return self._by_kind.get(kind.kind, [])  # type: ignore[return-value]

    def with_judges(self, judges: Collection[str]) -> "History":
        """The same history, had only these judges voted. The truths and the vocabulary stay as they are."""
        events = (
            event for event in self.events if not isinstance(event, Verdict) or event.component in judges
        )
        narrowed = History(self.point, events, self.config, self.now, all_ended=self.all_ended)
        narrowed.vocabulary, narrowed.truths = self.vocabulary, self.truths
        return narrowed

    def model(self, event: Event) -> Identity | None:
        """The model behind an event, through the configuration; None when nothing settles it."""
        return self._resolver.served(
            self.point, event.component, event.model, event.requested_model, event.model_key
        )

    def identify(self, name: str) -> Identity:
        """A model name from an event, such as `author_model`, through the configured aliases."""
        return self._resolver.identify(name)

    @cached_property
    def traces(self) -> dict[str, list[Event]]:
        """Each trace's events in order. Labels are left out: they comment on a run, later."""
        traces = defaultdict(list)
        for event in self.events:
            if not isinstance(event, Label):
                traces[event.trace].append(event)
        return dict(traces)

    @cached_property
    def runs_without_end(self) -> dict[str, list[Event]]:
        """A table of verdicts without times is not a series of runs: the order of its rows means nothing."""
        ended = {end.trace for end in self.of(End)}
        return {
            trace: events
            for trace, events in self.traces.items()
            if trace not in ended
            and (
                events[0].time is not None
                or any(one.time is not None or type(one) is not Verdict for one in events)
            )
        }

    @cached_property
    def run_truths(self) -> dict[str, Truth]:
        """The latest label of each trace as stuck or healthy."""
        latest = {label.trace: label for label in self.of(Label) if _word(label.truth) in RUN_STATES}
        return {
            trace: Truth(_word(label.truth), label.sampling)
            for trace, label in latest.items()
            if not label.withdrawn
        }

    @cached_property
    def _judges_rate_runs(self) -> bool:
        return any(_word(verdict.verdict) in RUN_STATES for verdict in self.of(Verdict))

    def _is_about_run(self, event: Event) -> bool:
        """Stuck and healthy say nothing of an item, unless the judges answer in those words too."""
        return isinstance(event, Label) and _word(event.truth) in RUN_STATES and not self._judges_rate_runs

    @cached_property
    def vocabulary(self) -> Vocabulary:
        verdicts = self.of(Verdict)
        words = {verdict.verdict for verdict in verdicts if verdict.error is None}
        words |= {verdict.truth for verdict in verdicts}
        # A mistyped label that was corrected must not turn a point's 1 and 0 into classes.
        standing = {
            (label.item, label.attempt): label for label in self.of(Label) if not self._is_about_run(label)
        }.values()
        words |= {
            label.truth for label in standing if label.item in self.last_attempts and not label.withdrawn
        }
        return Vocabulary(filter(None, words), self.declared.passing, self.declared.threshold)

    @cached_property
    def last_attempts(self) -> dict[str, int]:
        """The last judged attempt of each item."""
        last: dict[str, int] = {}
        for verdict in self.of(Verdict):
            if (verdict.attempt or 0) >= last.get(verdict.item, 0):
                last[verdict.item] = verdict.attempt or 0
        return last

    @cached_property
    def truths(self) -> dict[ItemKey, Truth]:
        """The latest label of each judged item and attempt, in the point's vocabulary."""
        truths: dict[ItemKey, Truth] = {}
        for event in self.events:
            if not isinstance(event, _LABELLING) or event.truth is None or self._is_about_run(event):
                continue
            value = self.vocabulary.read(event.truth)
            if value is not None and event.item in self.last_attempts:
                attempt = self.last_attempts[event.item] if event.attempt is None else event.attempt
                sampling = event.sampling if isinstance(event, Label) else None
                truths[event.item, attempt] = Truth(value, sampling)
                if isinstance(event, Label) and event.withdrawn:
                    del truths[event.item, attempt]
        return truths

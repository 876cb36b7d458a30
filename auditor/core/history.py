"""One decision point's events, in order and with their defaults filled in. Every analysis starts here.

The verdicts of advisory judges are set apart in `advisory`, so that everything else sees only the live judges.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable
from functools import cached_property
from typing import TypeVar, cast

from msgspec.structs import replace

from auditor.core.clock import MINUTE
from auditor.core.columns import Array, np
from auditor.core.columns.order import arranged
from auditor.core.columns.rows import Rows, key_of
from auditor.core.columns.segments import Columns, columns_of
from auditor.core.columns.traces import Alike, Traces
from auditor.core.config import Config
from auditor.core.defects import fingerprint
from auditor.core.events import BAD_SCORES, Event, Label, Output, Verdict, canonical_json
from auditor.core.identity import Identity
from auditor.core.labels import ItemKey, Labelling, Mismatch, Opinions, Truth, Truths, mismatch
from auditor.core.resolution import Resolver
from auditor.core.vocabulary import FAIL, PASS, Usage, Vocabulary

__all__ = ["HEALTHY", "RUN_STATES", "SILENCE", "STUCK", "History", "ItemKey", "Truth"]

E = TypeVar("E", bound=Event)

STUCK, HEALTHY = RUN_STATES = ("stuck", "healthy")
# A run that says nothing for so long has ended.
SILENCE = 30 * MINUTE
_LABELLING = (Label, Verdict)


def _word(text: str | None) -> str:
    return (text or "").strip().casefold()


def _said(verdicts: Rows[Verdict]) -> dict[str, int]:
    said = verdicts.tally(lambda one: one.verdict if one.error is None or one.error in BAD_SCORES else None)
    return {word: n for word, n in said.items() if word}


def _gist(form: Event) -> bytes:
    """Without what is only ever compared across traces, and with the defects in one order."""
    if type(form) is Verdict:
        defects = form.defects and sorted(form.defects, key=fingerprint)
        form = replace(form, input_hash=None, task=None, confidence=None, defects=defects)
    elif type(form) is Output:
        form = replace(form, prompt_hash=None, case=None)
    return canonical_json(form)


class History:
    def __init__(
        self,
        point: str,
        events: Iterable[Event] | Columns | None,
        config: Config,
        now: int,
        *,
        all_ended: bool = False,
        vocabulary: Vocabulary | None = None,
    ) -> None:
        """`events` come in order of arrival, and include the labels that apply at every point.

        Rows are another history's, and in order already. `vocabulary` is the point's, when they are only
        a part of its events.
        """
        self.point = point
        self.config = config
        self.declared = config.point(point).live
        self.now = now
        self.all_ended = all_ended
        self._resolver = Resolver(config)
        if not isinstance(events, Rows):
            events = arranged(
                events if events is None or isinstance(events, Columns) else columns_of(list(events))
            )
        self.with_advisory: Rows[Event] = events
        self.advisory: Rows[Verdict] = Rows()
        self._watching = config.point(point).advisory
        if advisory := events.where(self.is_advisory):
            self.advisory = cast(Rows[Verdict], advisory)
            events = events.where(lambda form: not self.is_advisory(form))
        # As they were sent. In `events`, a verdict that amounts to no answer is missing.
        self.sent: Rows[Event] = events
        self._by_kind = events.by(type)
        self.vocabulary = vocabulary or Vocabulary(self._usage(), self.declared)
        self.events = events.read(lambda form: self.settle(form) if type(form) is Verdict else form)
        self._by_kind = {kind: own.within(self.events.columns) for kind, own in self._by_kind.items()}

    def of(self, kind: type[E]) -> Rows[E]:
        return cast(Rows[E], self._by_kind.get(kind) or Rows())

    def is_advisory(self, event: Event) -> bool:
        return type(event) is Verdict and (event.advisory or event.component in self._watching)

    @cached_property
    def candidates(self) -> list[str]:
        """The advisory judges, declared or seen."""
        return sorted(self._watching | {verdict.component for verdict in self.advisory.forms})

    def read_apart(self, verdicts: Rows[Verdict]) -> tuple[Rows[Verdict], Vocabulary]:
        """An advisory judge's verdicts, settled in a vocabulary of its own that leaves the point's as it is."""
        usage = Usage(_said(verdicts), self.vocabulary.usage.labelled)
        words = Vocabulary(usage, self.config.point(self.point))
        return verdicts.read(lambda form: words.settle(cast(Verdict, form))), words

    def settle(self, verdict: Verdict) -> Verdict:
        """One of the verdicts that were sent, as it is in `events`."""
        if self._judges_are_criteria and verdict.criterion is None:
            verdict = replace(verdict, criterion=verdict.component)
        return self.vocabulary.settle(verdict)

    @cached_property
    def _judges_are_criteria(self) -> bool:
        """As when each is named after what it checks, and the labels name that too."""
        labelled = {label.criterion for label in self.of(Label).forms} - {None}
        return bool(labelled) and all(
            one.criterion or one.component in labelled for one in self.of(Verdict).forms
        )

    def with_events(self, events: Iterable[Event]) -> "History":
        """Other events, read in this history's vocabulary."""
        return History(
            self.point, events, self.config, self.now, all_ended=self.all_ended, vocabulary=self.vocabulary
        )

    def with_judges(self, judges: Collection[str]) -> "History":
        """The same history, had only these judges voted. The labels and the vocabulary stay as they are."""
        narrowed = self.with_events(
            self.with_advisory.where(
                lambda event: (
                    not isinstance(event, Verdict) or event.component in judges or self.is_advisory(event)
                )
            )
        )
        narrowed._with_truth = self._with_truth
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
    def work(self) -> Rows[Event]:
        """All but the labels, which comment on a run, later."""
        return self.events.where(lambda event: not isinstance(event, Label))

    @cached_property
    def traces(self) -> Traces:
        return Traces(self.work)

    @cached_property
    def alike(self) -> list[Alike]:
        """The traces, grouped by all that an analysis of one trace may use: its events, labels and silence."""
        return self.alike_in(_gist)

    def alike_in(self, read: Callable[[Event], Hashable]) -> list[Alike]:
        """Fewer groups, for an analysis that uses no more of each event's form than `read` gives."""
        return self.traces.alike(self._marks + self.work.coded(read)[1]) if self.work else []

    @cached_property
    def _marks(self) -> Array:
        """For each event of the work, whether it is recent, and its label. The low half is left for its form."""
        work = self.work
        is_recent = not self.all_ended and work.column("at") > self.now - SILENCE
        marks = np.zeros(len(work), np.int64) + is_recent
        questions, asked = work.coded(lambda one: self.question(one) if isinstance(one, Verdict) else None)
        for number, question in enumerate(questions):
            if question is not None and (truths := self.truths_by_question.get(question)):
                values = sorted(truths.counts())
                codes = np.array([*(1 + values.index(one.value) for one in truths.kinds), 0])
                marks[asked == number] += 2 * codes[truths.of(work[asked == number])]
        return marks << 32

    @cached_property
    def run_truths(self) -> dict[str, Truth]:
        """Each labelled trace, as stuck or healthy."""
        if not (labels := self.of(Label).where(lambda one: _word(one.truth) in RUN_STATES)):
            return {}
        keys = key_of(labels.column("trace"), np.zeros(len(labels), np.int64))
        truths = Opinions(labels, keys, lambda one: _word(one.truth)).truths(self.declared.labels)
        return {trace: truth for (trace, _), truth in truths.items()}

    @cached_property
    def _judges_rate_runs(self) -> bool:
        return any(_word(verdict.verdict) in RUN_STATES for verdict in self.of(Verdict).forms)

    def _is_about_run(self, event: Event) -> bool:
        """Stuck and healthy say nothing of an item, unless the judges answer in those words too."""
        return isinstance(event, Label) and _word(event.truth) in RUN_STATES and not self._judges_rate_runs

    def _usage(self) -> Usage:
        # A label counts once, however many verdicts repeat it, and not at all once it is corrected.
        labelled: Counter[str | None] = Counter()
        for own in self.labelling.given.by(lambda one: one.criterion).values():
            labelled += self.labelling.standing(own).tally(lambda one: one.truth)
        return Usage(_said(self.of(Verdict)), {word: n for word, n in labelled.items() if word})

    @cached_property
    def _with_truth(self) -> Rows[Label | Verdict]:
        # A truth is a label, even on an advisory judge's row.
        given = self.with_advisory.where(
            lambda one: isinstance(one, _LABELLING) and one.truth is not None and not self._is_about_run(one)
        )
        return cast(Rows[Label | Verdict], given)

    @cached_property
    def labelling(self) -> Labelling:
        return Labelling(self._with_truth, self.of(Verdict))

    @cached_property
    def criteria(self) -> dict[str, frozenset[str]]:
        """What each judge checks, where the verdicts are on more than one question. "" is the work as a whole."""
        asked = {(verdict.component, verdict.criterion or "") for verdict in self.of(Verdict).forms}
        judges = defaultdict(set)
        for judge, criterion in asked if len({criterion for _, criterion in asked}) > 1 else ():
            judges[judge].add(criterion)
        return {judge: frozenset(judges[judge]) for judge in sorted(judges)}

    def question(self, event: Label | Verdict) -> str:
        """The criterion, or "" for the work as a whole, which a point's only criterion stands for."""
        return "" if event.criterion is None or event.criterion in self._whole else event.criterion

    @cached_property
    def _whole(self) -> set[str | None]:
        if self.criteria:
            return set()
        judged = {verdict.criterion for verdict in self.of(Verdict).forms} - {None}
        labelled = {one.criterion for one in self._with_truth.forms} - {None}
        return judged or (labelled if len(labelled) == 1 else set())

    def read_label(self, label: Label | Verdict) -> str | None:
        return self.vocabulary.read(label.truth or "")

    @cached_property
    def labels_by_question(self) -> dict[str, Rows[Label | Verdict]]:
        """Every readable label of a judged item, corrected ones too."""
        return self.labelling.given.where(lambda one: self.read_label(one) is not None).by(self.question)

    @cached_property
    def opinions(self) -> dict[str, Opinions]:
        """By question."""
        return {
            question: self.labelling.opinions(labels, self.read_label)
            for question, labels in self.labels_by_question.items()
        }

    @cached_property
    def standing_truths(self) -> dict[str, Truths]:
        """By question, in the point's vocabulary, whether or not the judges use these words."""
        return {question: own.truths(self.declared.labels) for question, own in self.opinions.items()}

    def label_of(self, question: str, event: Event) -> Truth | None:
        truths = self.standing_truths.get(question)
        return truths.get((event.item, event.attempt or 0)) if truths else None

    @cached_property
    def answers(self) -> dict[tuple[str, str], Counter[str]]:
        """How often each judge gave each answer to each question."""
        given = self.of(Verdict).tally(
            lambda one: (one.component, self.question(one), self.vocabulary.answer(one))
        )
        answers: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for (judge, question, answer), count in given.items():
            if answer is not None:
                answers[judge, question][answer] = count
        return dict(sorted(answers.items()))

    @cached_property
    def unmatched(self) -> dict[tuple[str, str], Mismatch]:
        """Each judge and question whose words have too little in common with the labels' to be compared."""
        labelled = {question: truths.counts() for question, truths in self.standing_truths.items()}
        if not labelled:
            return {}
        # Several criteria answer for the whole too, with a pass or a fail.
        answers = {(judge, ""): Counter([PASS, FAIL]) for judge in self.criteria}
        answers = self.answers if any("" in own for own in self.criteria.values()) else answers | self.answers
        return {
            (judge, question): found
            for (judge, question), said in answers.items()
            if (found := mismatch(said, labelled.get(question, Counter())))
        }

    @cached_property
    def truths_by_question(self) -> dict[str, Truths]:
        """Labels in words that no judge uses measure nothing, and are left out."""
        unusable = {question for _, question in self.unmatched}
        if unusable:
            unusable -= {question for _, question in self.answers.keys() - self.unmatched.keys()}
        return {question: own for question, own in self.standing_truths.items() if question not in unusable}

    def vote(self, verdict: Verdict) -> str | None:
        """Its answer, unless it would be measured against labels in other words."""
        if self.unmatched:
            question = self.question(verdict)
            if (verdict.component, question) in self.unmatched and question in self.truths_by_question:
                return None
        return self.vocabulary.answer(verdict)

    @cached_property
    def truths(self) -> Truths:
        """The labels of the work as a whole."""
        return self.truths_by_question.get("") or Truths.at(self.events.columns, {})

    def truth_of(self, verdict: Verdict) -> Truth | None:
        """The label that this verdict is measured against."""
        truths = (
            self.truths if verdict.criterion is None else self.truths_by_question.get(self.question(verdict))
        )
        return truths.get((verdict.item, verdict.attempt or 0)) if truths else None

    @cached_property
    def unsure(self) -> str | None:
        """The question to ask, when a reader had to guess what these judges are."""
        return min((verdict.unsure for verdict in self.of(Verdict).forms if verdict.unsure), default=None)

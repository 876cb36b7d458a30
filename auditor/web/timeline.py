"""One trace as rows for the page: who acted, on which model, and what they decided."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import TypedDict

import msgspec

from auditor.core.answers import NOT_UNDERSTOOD, REFUSED, TRUNCATED
from auditor.core.columns.order import number_attempts
from auditor.core.config import Config
from auditor.core.defects import describe, fingerprint
from auditor.core.events import EVERY_POINT, ROLES, Event, Label, Output, Repair, Verdict, Watchdog
from auditor.core.history import RUN_STATES, History, Truth
from auditor.core.repair.loops import Loop, find_loops
from auditor.core.results.findings import Finding
from auditor.core.sampling import WHOLE_RUN, LabelQueue
from auditor.core.trace_summaries import step_of
from auditor.core.vocabulary import PASS, STRAY, Usage, Vocabulary, is_blank
from auditor.core.watchdog.loops import ToolLoop, find_tool_loops
from auditor.core.window import has_odd_time
from auditor.readers.export import to_fields
from auditor.reports.layout import Cell
from auditor.reports.sections.cells import model_cell
from auditor.web.diffs import diff_words

SHOWN_CHARS = 1200
SHOWN_DEFECTS = 12
# These have a place of their own in a row, or are shown only in the raw event.
_PLACED = {
    *("kind", "id", "time", "seq", "auditor_received", "point", "trace", "item", "attempt", "component"),
    *(
        "model",
        "text",
        "withdrawn",
        "confidence",
        "parent",
        "verdict",
        "defects",
        "truth",
        "outcome",
        "action",
        "error",
        "attrs",
    ),
    *("auditor_unread", "auditor_reading", "auditor_aside", "auditor_alias", "auditor_calls"),
    *("auditor_outvoted", "auditor_advisory"),
    *("auditor_unsure", "auditor_bad_score"),
}
_UNREAD = {
    TRUNCATED: "The answer was cut short, so it counts as neither a pass nor a fail.",
    REFUSED: "The model refused, so this counts as neither a pass nor a fail.",
    NOT_UNDERSTOOD: "No verdict was understood in this answer, so it counts as neither a pass nor a fail.",
}
_READINGS = {
    "declared": "Read from the output, as declared.",
    "inferred": "Read from the output, as inferred from what the application does next.",
    "plain": "Read from the output, by its plain meaning.",
}


class _Details(TypedDict, total=False):
    # Of a repair.
    diff: list[tuple[str, str]] | None
    unchanged: bool
    # Of a verdict, or of a run's last watchdog call, where it can be labelled.
    truth: str | None
    whole_truth: str | None
    choices: Sequence[str] | None
    entry: str
    sampling: str
    # Of a verdict.
    wrong: bool
    defects: list[tuple[str, str]]
    more_defects: int


class EventRow(_Details):
    event: Event
    advisory: bool
    lane: int | None
    label: str
    tone: str
    repeats: int | None
    tool_loop: ToolLoop | None
    model: Cell
    item: str
    odd_time: bool
    error: str
    note: str
    text: str
    fields: list[tuple[str, str]]
    findings: list[Finding]


def _shortened(text: str, most: int) -> str:
    return (
        text
        if len(text) <= most
        else f"{text[:most]}… ({len(text) - most:,} more characters in the raw event)"
    )


def _plain(value: object) -> str:
    if isinstance(value, list) and all(isinstance(one, str) for one in value):
        return ", ".join(value)
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def _stray_note(sent: Event, settled: Event) -> str:
    if isinstance(sent, Verdict) and isinstance(settled, Verdict) and settled.unread == STRAY:
        return f"“{sent.verdict}” is rare among this point's passes and fails, so it counts as neither."
    return ""


def _note(event: Event) -> str:
    """What the auditor made of an event, where its fields do not show that."""
    if isinstance(event, Verdict):
        if event.bad_score:
            return f"The verdict counts, though {event.bad_score}."
        if event.unread:
            return _UNREAD.get(event.unread, "")
        return (
            "No output or result was recorded." if is_blank(event) else _READINGS.get(event.reading or "", "")
        )
    return "No judge saw this output." if isinstance(event, Output) and event.aside else ""


def _earlier_drafts(events: list[Event]) -> dict[str, Event]:
    """For each repair, the output or repair that it revised."""
    earlier: dict[str, Event] = {}
    latest: dict[tuple[str, str], Event] = {}
    for event in events:
        if isinstance(event, Repair) and (event.point, event.item) in latest:
            earlier[event.id] = latest[event.point, event.item]
        if isinstance(event, Output | Repair):
            latest[event.point, event.item] = event
    return earlier


def _repeats(loops: list[Loop]) -> Iterator[tuple[str, int]]:
    """Each verdict that brought back a set of defects, with the attempt that first had it."""
    for loop in loops:
        first: dict[frozenset[str], int] = {}
        for check in loop.checks:
            if check.defects and first.setdefault(check.defects, check.attempt) != check.attempt:
                yield check.verdicts[-1].id, first[check.defects]


class Timeline:
    def __init__(
        self,
        events: list[Event],
        labels: list[Event],
        config: Config,
        findings: list[Finding],
        labelling: dict[str, LabelQueue],
        now: int,
        reworded: Collection[str] = (),
    ):
        """One trace cannot show what its point's words mean, nor whether its defects are prose.

        `labelling` is each point's queue of items, which has its words, and `reworded` are the points with prose.
        """
        self._words = {point: queue["words"] for point, queue in labelling.items() if "words" in queue}
        self._reworded = reworded
        self.points = sorted({event.point for event in events} - {EVERY_POINT})
        self.lanes = [role for role in ROLES if any(event.role == role for event in events)]
        self.started = min((event.at for event in events), default=None)
        self._several_items = len({event.item for event in events if event.role}) > 1
        number_attempts(events)
        self._histories = {
            point: History(
                point,
                [e for e in events + labels if e.point in (point, EVERY_POINT)],
                config,
                now,
                vocabulary=self._vocabulary(point, config),
            )
            for point in (*self.points, EVERY_POINT)
        }
        self.loops = [
            loop
            for point, history in self._histories.items()
            for loop in find_loops(history, reworded=point in reworded)
        ]
        repeats = [loop for history in self._histories.values() for loop in find_tool_loops(history).values()]
        self.tool_loops = {loop.call.id: loop for loop in repeats}
        self._findings: dict[tuple[str | None, ...], list[Finding]] = defaultdict(list)
        for finding in findings:
            for seat in {(p["role"], p["component"], p["key"]) for p in finding["evidence"].get("paths", ())}:
                self._findings[finding["point"], *seat].append(finding)
        self._choices = {point: queue["choices"] for point, queue in labelling.items()}
        live = [e for e in events if not self.is_advisory(e)]
        votes = {(e.point, e.item, e.attempt): e.id for e in live if isinstance(e, Verdict)}
        self._last_votes = set(votes.values())
        self._earlier = self._earlier_verdicts(events)
        self.drafts = _earlier_drafts(events)
        self._repeats = dict(_repeats(self.loops))
        self._last_watchdog = {e.point: e.id for e in events if isinstance(e, Watchdog)}

    def is_advisory(self, event: Event) -> bool:
        return self._histories[event.point].is_advisory(event)

    def _vocabulary(self, point: str, config: Config) -> Vocabulary | None:
        words = self._words.get(point)
        return Vocabulary(Usage(words["said"], words["labelled"]), config.point(point)) if words else None

    def _truth(self, verdict: Verdict) -> tuple[Truth | None, bool]:
        """The label of the verdict's own question, and whether the two can be compared."""
        history, words = self._histories[verdict.point], self._words.get(verdict.point)
        question = (verdict.criterion or "") if words and words["has_criteria"] else history.question(verdict)
        truth = history.label_of(question, verdict)
        return truth, not words or [verdict.component, question] not in words["unmatched"]

    def _earlier_verdicts(self, events: list[Event]) -> dict[str, Verdict]:
        """For each verdict, the same judge's last word on the attempt before."""
        earlier: dict[str, Verdict] = {}
        latest: dict[tuple[str, str, str, str | None], Verdict] = {}
        for event in events:
            if isinstance(event, Verdict) and self._histories[event.point].vocabulary.answer(event):
                key = event.point, event.item, event.component, event.criterion
                if key in latest and latest[key].attempt != event.attempt:
                    earlier[event.id] = latest[key]
                latest[key] = event
        return earlier

    def _defects(self, verdict: Verdict, passed: bool) -> list[tuple[str, str]]:
        now = {fingerprint(defect): describe(defect) for defect in verdict.defects or ()}
        if verdict.id not in self._earlier or verdict.point in self._reworded:
            return [("", text) for text in now.values()]
        before = {fingerprint(defect): describe(defect) for defect in self._earlier[verdict.id].defects or ()}
        # A failure that lists nothing does not say that anything was fixed.
        fixed = [("fixed", text) for key, text in before.items() if key not in now and (now or passed)]
        return [("kept" if key in before else "new", text) for key, text in now.items()] + fixed

    def row(self, event: Event) -> EventRow:
        history = self._histories[event.point]
        sent, event = event, history.settle(event) if isinstance(event, Verdict) else event
        model = history.model(event) if event.role else None
        label, tone = (
            (f"{'withdrawn' if event.withdrawn else 'truth'}: {event.truth}", "plain")
            if isinstance(event, Label)
            else step_of(history, event)
        )
        fields = {name: value for name, value in to_fields(sent).items() if name not in _PLACED}
        if (event.calls or 0) > 1:
            fields["model calls"] = event.calls
        row: EventRow = {
            "event": event,
            "advisory": history.is_advisory(event),
            "lane": self.lanes.index(event.role) if event.role else None,
            "label": label,
            "tone": "bad" if event.id in self.tool_loops else tone,
            "repeats": self._repeats.get(event.id),
            "tool_loop": self.tool_loops.get(event.id),
            "model": model_cell(model.key, model.family) if model else model_cell(None, None),
            "item": event.item.removeprefix(event.trace).strip("-/: ") if self._several_items else "",
            "odd_time": has_odd_time(event, history.now),
            "error": _shortened(getattr(event, "error", None) or "", 300),
            "note": _stray_note(sent, event) or _note(event),
            "text": _shortened(event.text or "", SHOWN_CHARS),
            "fields": [(name, _shortened(_plain(value), 160)) for name, value in fields.items()],
            # Marked where a component first acts, not on each of its rows.
            "findings": self._findings.pop(
                (event.point, event.role, event.component, model and model.key), []
            ),
        }
        draft = self.drafts[event.id].text if event.id in self.drafts else None
        if draft and event.text:
            # Hashes of text show only whether it changed.
            is_readable = draft != event.text and not event.text.startswith("sha256:")
            row |= {
                "diff": diff_words(draft, event.text) if is_readable else None,
                "unchanged": draft == event.text,
            }
        if event.id == self._last_watchdog.get(event.point):
            state = history.run_truths.get(event.trace)
            row |= {
                "truth": state.value if state else None,
                "whole_truth": state.value if state else None,
                "choices": RUN_STATES,
                "entry": _plain([event.trace, WHOLE_RUN, None]),
                "sampling": (state.sampling or "") if state else "picked",
            }
        if isinstance(event, Verdict):
            answer = history.vocabulary.answer(event)
            truth, is_comparable = self._truth(event)
            whole = history.label_of("", event)
            defects = self._defects(event, answer == PASS)
            row |= {
                "truth": truth.value if truth else None,
                "whole_truth": whole.value if whole else None,
                "choices": self._choices.get(event.point) if event.id in self._last_votes else None,
                "entry": _plain([event.trace, event.item, event.attempt or 0]),
                "sampling": (whole.sampling or "") if whole else "picked",
                "wrong": bool(truth and is_comparable and answer and answer != truth.value),
                "defects": [(change, _shortened(text, 300)) for change, text in defects[:SHOWN_DEFECTS]],
                "more_defects": max(0, len(defects) - SHOWN_DEFECTS),
            }
        return row

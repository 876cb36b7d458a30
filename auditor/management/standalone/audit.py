"""Audit files together, with no server or database.

Exit 0: passed. 1: an unwaived finding at or above --fail-on. 2: unreadable input, or nothing to audit in it.
"""

import argparse
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePath

from auditor.core.answers import Reading
from auditor.core.clock import parse_time
from auditor.core.config import Config, Location
from auditor.core.coverage import no_event_warning, only_labels_warning
from auditor.core.document import audit
from auditor.core.events import Event, Label, content_digest
from auditor.core.gate import NEVER, gate_failures
from auditor.core.prose import listed
from auditor.core.results.findings import Finding
from auditor.core.results.models import Place
from auditor.core.rules.base import HIGH, SEVERITIES, located
from auditor.core.rules.registry import RULES
from auditor.core.spans import Span
from auditor.management.inputs import (
    NOTHING_TO_USE,
    add_input_arguments,
    display_name,
    input_paths,
    read_input,
    say,
    wall_clock,
)
from auditor.management.outputs import add_output_arguments, write_output
from auditor.management.problems import Problems
from auditor.readers.config.combine import Part, combine, read_part
from auditor.readers.records import Accepted, AcceptedSpan, Caveat, ConfigFile, Rejected, UnreadableError
from auditor.readers.source import Record
from auditor.reports.formats import render
from auditor.reports.snapshot import event_span, make_report

PASSED, FAILED, UNREADABLE = 0, 1, 2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_output_arguments(parser, default="text")
    parser.add_argument(
        "--fail-on",
        type=str.lower,
        choices=(*SEVERITIES, NEVER),
        default=HIGH,
        help="the lowest severity that fails the run (default: high)",
    )
    parser.add_argument(
        "--require",
        action="append",
        default=[],
        choices=RULES,
        metavar="RULE",
        help="also fail when this rule could not be assessed; may be repeated",
    )
    parser.add_argument("--as-of", type=_time, metavar="TIME", help="the time to take as now")


def _time(text: str) -> int:
    try:
        return parse_time(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


@dataclass
class _Inputs:
    events: dict[str, Event] = field(default_factory=dict)
    spans: dict[tuple[str, str], Span] = field(default_factory=dict)
    parts: list[Part] = field(default_factory=list)
    # The first line of each trace, for findings that no configuration line explains.
    places: dict[str, tuple[str, int]] = field(default_factory=dict)
    rejected: int = 0
    caveats: list[str] = field(default_factory=list)
    spans_gave_events: bool = False
    readings: Mapping[tuple[str, str], Reading] = field(default_factory=dict)

    def read(self, path: str, options: argparse.Namespace, now: int) -> None:
        with Problems(path) as problems:
            self._take(read_input(path, options, now + len(self.events) + len(self.spans)), path, problems)

    def _take(self, records: Iterator[Record], path: str, problems: Problems) -> None:
        for record in records:
            if isinstance(record, Accepted):
                first = self.events.setdefault(record.event.id, record.event)
                self.places.setdefault(record.event.trace, (display_name(path), record.line))
                if first is not record.event and content_digest(first) != content_digest(record.event):
                    self.reject(problems, Rejected.conflict(record))
            elif isinstance(record, AcceptedSpan):
                self.spans.setdefault((record.span.trace, record.span.id), record.span)
                self.places.setdefault(record.span.trace, (display_name(path), record.line))
            elif isinstance(record, ConfigFile):
                self.parts.append(read_part(record))
            elif isinstance(record, Rejected):
                self.reject(problems, record)
            else:
                say(record, path)
                self.caveats += Caveat.as_warnings(PurePath(display_name(path)).name, [str(record)])

    def derive(self, config: Config, point: str | None) -> None:
        """Only once every file is read, since one trace may be spread over several."""
        from auditor.readers.otlp.derive import derive_all

        derived = derive_all(list(self.spans.values()), config, point)
        self.spans_gave_events, self.readings = bool(derived.events), derived.readings
        for event in derived.events:
            self.events.setdefault(event.id, event)
        for problem in derived.problems:
            say(problem)

    def unusable(self, config: Config) -> str | None:
        """Why the run cannot pass, although every file could be read."""
        if self.spans and not self.spans_gave_events:
            return no_event_warning(len(self.spans))
        declared = config.points or config.models or config.aliases or config.waivers or config.rules
        return None if self.events or declared else NOTHING_TO_USE

    def warnings(self) -> Iterator[str]:
        yield from self.caveats
        if self.rejected:
            yield f"Lines that could not be read are left out: {self.rejected:,}."
        if self.events and all(isinstance(event, Label) for event in self.events.values()):
            yield only_labels_warning(len(self.events))

    def reject(self, problems: Problems, rejected: Rejected) -> None:
        self.rejected += 1
        problems.say(rejected)

    def places_of(self, findings: list[Finding]) -> dict[str, Place]:
        """The line of its first example, or else the first of its point."""
        firsts = {event.point: event.trace for event in reversed(self.events.values())}
        places = {}
        for one in findings:
            traces = (*one["evidence"].get("traces", ()), firsts.get(one["point"]))
            if trace := next((trace for trace in traces if trace in self.places), None):
                places[one["id"]] = located(Location(*self.places[trace]))
        return places


def run(options: argparse.Namespace) -> int:
    now = wall_clock() if options.as_of is None else options.as_of
    inputs, unreadable = _Inputs(), False
    for path in input_paths(options):
        try:
            inputs.read(path, options, now)
        except UnreadableError as error:
            say(error)
            unreadable = True
    try:
        config = Config() if unreadable else combine(inputs.parts)
    except UnreadableError as error:
        say(error)
        unreadable = True
    if unreadable:
        return UNREADABLE

    if inputs.spans:
        inputs.derive(config, options.point)
    document = audit(map(config.folded, inputs.events.values()), config, now)
    if inputs.readings:
        from auditor.readers.inferences import with_inferences

        document = with_inferences(document, inputs.readings)
    unusable = inputs.unusable(config)
    document["warnings"] += filter(None, (unusable, *inputs.warnings()))
    files = list(map(display_name, options.files))
    report = make_report(
        document,
        listed(PurePath(name).name for name in files),
        config,
        files=files,
        quote=inputs.events.get if options.excerpts else None,
        events=event_span(event.at for event in inputs.events.values() if not isinstance(event, Label)),
        config_files=[part.name for part in inputs.parts],
        places=inputs.places_of(document["findings"]),
    )
    if not write_output(partial(render, report), options):
        return UNREADABLE
    failures = gate_failures(document, options.fail_on, options.require)
    for failure in failures:
        say(f"Failed: {failure}")
    if unusable:
        say(f"Failed: {unusable}")
    return UNREADABLE if inputs.rejected or unusable else FAILED if failures else PASSED

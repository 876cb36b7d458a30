"""Audit files together, with no server or database.

Exit 0: passed. 1: an unwaived finding at or above --fail-on. 2: unreadable input.
"""

import argparse
from dataclasses import dataclass, field

from auditor.core.clock import parse_time
from auditor.core.config import Config
from auditor.core.document import audit
from auditor.core.events import Event, content_digest
from auditor.core.gate import NEVER, gate_failures
from auditor.core.rules.base import HIGH, SEVERITIES
from auditor.core.rules.registry import RULES
from auditor.management.inputs import add_input_arguments, read_input, say, wall_clock
from auditor.management.outputs import add_output_arguments, write_report
from auditor.readers.config.combine import Part, combine, read_part
from auditor.readers.records import Accepted, ConfigFile, Rejected, UnreadableError
from auditor.reports.snapshot import make_report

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
    parts: list[Part] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def read(self, path: str, options: argparse.Namespace, now: int) -> None:
        for record in read_input(path, options, received=now + len(self.events)):
            if isinstance(record, Accepted):
                first = self.events.setdefault(record.event.id, record.event)
                if first is not record.event and content_digest(first) != content_digest(record.event):
                    self.reject(path, Rejected.conflict(record))
            elif isinstance(record, ConfigFile):
                self.parts.append(read_part(record))
            elif isinstance(record, Rejected):
                self.reject(path, record)
            else:
                say(record, path)

    def reject(self, path: str, rejected: Rejected) -> None:
        self.problems.append(path)
        say(rejected, path)


def run(options: argparse.Namespace) -> int:
    now = wall_clock() if options.as_of is None else options.as_of
    inputs, unreadable = _Inputs(), False
    for path in dict.fromkeys(options.files):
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

    document = audit(inputs.events.values(), config, now)
    if inputs.problems:
        document["warnings"].append(f"Lines that could not be read are left out: {len(inputs.problems):,}.")
    subject = ", ".join(options.files).encode(errors="replace").decode()
    if not write_report(make_report(document, subject), options):
        return UNREADABLE
    failures = gate_failures(document, options.fail_on, options.require)
    for failure in failures:
        say(f"Failed: {failure}")
    return UNREADABLE if inputs.problems else FAILED if failures else PASSED

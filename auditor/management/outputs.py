"""Writes a report where the command line says."""

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path

from auditor.management.inputs import say
from auditor.reports.formats import FORMATS
from auditor.reports.formats.text import in_colour


def add_output_arguments(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--format",
        type=str.lower,
        choices=FORMATS,
        help=f"default: by the ending of --output, else {default}",
    )
    parser.add_argument("--output", type=Path, metavar="PATH", help="default: standard output")
    parser.add_argument(
        "--excerpts", action="store_true", help="quote the text of the events behind findings"
    )
    parser.set_defaults(default_format=default)


def write_output(content_as: Callable[[str], bytes], options: argparse.Namespace) -> bool:
    """`content_as` gives the report in the format that it is asked for."""
    path = None if options.output in (None, Path("-")) else options.output
    by_ending = (name for name, form in FORMATS.items() if path and path.suffix.lower() == form.ending)
    name = options.format or next(by_ending, options.default_format)
    if path is None and name == "pdf" and sys.stdout.isatty():
        say("A PDF cannot be shown in a terminal. Give --output PATH.")
        return False
    content = content_as(name)
    if path is None:
        if name == "text" and sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
            content = in_colour(content)
        sys.stdout.buffer.write(content)
        sys.stdout.flush()
        return True
    try:
        path.write_bytes(content)
    except OSError as error:
        say(f"cannot be written: {error.strerror}", str(path))
        return False
    return True

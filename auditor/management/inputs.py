"""The files named on a command line, read one after another."""

import argparse
import hashlib
import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from auditor.core.plain import printable
from auditor.readers.files import holds_results, read_file
from auditor.readers.records import (
    ColumnsError,
    Note,
    UnknownFormatError,
    UnreadableError,
)
from auditor.readers.results.cases import Run
from auditor.readers.results.twins import twins
from auditor.readers.source import Record

# Prose and code may quote events or tables, which must not be taken for data.
_NOT_DATA = re.compile(
    r"(?:readme|licen[cs]e|copying|notice|changelog)(?:\.txt|-\w+)?|.*\.(?:md|rst|html|py|sh|toml)",
    re.IGNORECASE,
)
STDIN = "-"
NOTHING_TO_USE = "The input holds no event, no span and no declaration."


def add_input_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="events, tables, Inspect logs, saved OTLP, configurations, or folders of them; - is stdin",
    )
    parser.add_argument("--point", help="the decision point of events that name none")
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        type=_column,
        metavar="HEADER=FIELD",
        help="read a table's column as that field; may be repeated",
    )
    parser.add_argument(
        "--truth", metavar="SCORER", help="the scorer of an Inspect log that gives the labels"
    )


def input_paths(options: argparse.Namespace) -> list[str]:
    """Each file once, in the order given, with a folder's files sorted in its place.

    A folder with nothing to read stays in the list, so that `read_input` reports it like any unreadable file.
    """
    paths: dict[str, str] = {}
    for given in map(os.path.normpath, options.files):
        found = _files_under(given) if given != STDIN and Path(given).is_dir() else []
        for path in found if any(_is_known(path, options) for path in found) else [given]:
            paths.setdefault(path if path == STDIN else os.path.realpath(path), path)
    return _without_twins(list(paths.values()), options)


def _without_twins(paths: list[str], options: argparse.Namespace) -> list[str]:
    """An evaluation tool may save one run in several forms. A pipe can be read only once, so it is not compared."""
    files = [path for path in paths if path != STDIN and Path(path).is_file()] if len(paths) > 1 else []

    def read(path: str) -> Iterator[Record]:
        return _records(path, options, 0, lambda stream: stream)

    runs = {}
    for path in files:
        with suppress(UnreadableError, OSError), Path(path).open("rb") as stream:
            if holds_results(stream, path, dict(options.column)) and isinstance(run := next(read(path)), Run):
                runs[path] = run
    left_out = twins(files, runs, read)
    for path, reason in left_out.items():
        say(f"skipped: {reason}", display_name(path))
    return [path for path in paths if path not in left_out]


def _files_under(folder: str) -> list[str]:
    """Hidden files, and the lock files that Excel leaves beside a workbook, are nobody's data."""
    found: list[Path] = []
    closed: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=closed.append):
        folders[:] = [name for name in folders if not name.startswith(".")]
        files = (Path(parent, name) for name in names if not name.startswith((".", "~$")))
        found += filter(Path.is_file, files)
    # A folder that cannot be opened is listed, so that reading it reports why.
    return sorted([*map(str, found), *(error.filename for error in closed)])


def _is_known(path: str, options: argparse.Namespace) -> bool:
    try:
        next(_found_records(path, options, 0, lambda stream: stream), None)
    except UnreadableError as error:
        return not isinstance(error, UnknownFormatError)
    return True


def _was_named(path: str, options: argparse.Namespace) -> bool:
    return os.path.normpath(path) in map(os.path.normpath, options.files)


def _column(text: str) -> tuple[str, str]:
    header, _, field = text.rpartition("=")
    if not header or not field:
        raise argparse.ArgumentTypeError("expected HEADER=FIELD, such as label=truth")
    return header, field


def display_name(path: str) -> str:
    return "stdin" if path == STDIN else path.encode(errors="replace").decode()


def wall_clock() -> int:
    return time.time_ns() // 1000


def say(message: object, file: str | None = None) -> None:
    print(printable(f"{file}: {message}" if file else str(message)), file=sys.stderr)


@contextmanager
def _open(path: str) -> Iterator[tuple[BinaryIO, str]]:
    """A pipe has no name to tell it from the next one, so its whole content salts its events' ids."""
    if path != STDIN:
        with Path(path).open("rb") as stream:
            yield stream, ""
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(sys.stdin.buffer, copy)
        copy.seek(0)
        salt = hashlib.file_digest(copy, "sha256").hexdigest()
        copy.seek(0)
        yield copy, salt


def read_input(
    path: str,
    options: argparse.Namespace,
    received: int,
    watch: Callable[[BinaryIO], BinaryIO] = lambda stream: stream,
) -> Iterator[Record]:
    """Raises `UnreadableError`, after whatever could be read. A folder's strangers are only noted."""
    if _was_named(path, options):
        yield from _records(path, options, received, watch)
        return
    try:
        yield from _found_records(path, options, received, watch)
    except UnknownFormatError as error:
        yield Note(f"skipped: {error.message if isinstance(error, ColumnsError) else 'not a known format'}")


def _found_records(
    path: str, options: argparse.Namespace, received: int, watch: Callable[[BinaryIO], BinaryIO]
) -> Iterator[Record]:
    """More is asked of a file that nobody named."""
    if _NOT_DATA.fullmatch(Path(path).name):
        raise UnknownFormatError("it is prose or code")
    yield from _records(path, options, received, watch)


def _records(
    path: str, options: argparse.Namespace, received: int, watch: Callable[[BinaryIO], BinaryIO]
) -> Iterator[Record]:
    name = display_name(path)
    try:
        with _open(path) as (stream, salt):
            columns = dict(options.column)
            yield from read_file(
                watch(stream),
                name,
                received=received,
                point=options.point,
                columns=columns,
                truth=options.truth,
                salt=salt,
                is_named=_was_named(path, options),
            )
    except IsADirectoryError:
        raise UnreadableError("the folder holds no file of a known format", file=name) from None
    except OSError as error:
        raise UnreadableError(error.strerror or str(error), file=name) from None

"""The files named on a command line, read one after another."""

import argparse
import hashlib
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from auditor.core.plain import printable
from auditor.readers.files import read_file
from auditor.readers.records import Accepted, ConfigFile, Note, Rejected, UnreadableError

Record = Accepted | Rejected | Note | ConfigFile
STDIN = "-"


def add_input_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="events, tables or configurations; - is stdin"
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
    """Raises `UnreadableError`, after whatever could be read."""
    name = display_name(path)
    try:
        with _open(path) as (stream, salt):
            columns = dict(options.column)
            yield from read_file(
                watch(stream), name, received=received, point=options.point, columns=columns, salt=salt
            )
    except OSError as error:
        raise UnreadableError(error.strerror or str(error), file=name) from None

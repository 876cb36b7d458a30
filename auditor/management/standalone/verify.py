"""Check that a PDF, HTML, CSV or JSON report is as it was written, with no server or database.

Exit 0: intact. 1: changed, or not the expected report. 2: unreadable, or it carries no hash.
"""

import argparse
import re
from pathlib import Path

from auditor.core.plain import printable
from auditor.management.inputs import display_name, say
from auditor.reports.seal import NoSealError, check

INTACT, CHANGED, UNREADABLE = 0, 1, 2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument(
        "--expect",
        type=_digest,
        metavar="SHA256",
        help="the file's hash, from the Reports page or your own record",
    )


def _digest(text: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{64}", text.lower()):
        raise argparse.ArgumentTypeError("expected 64 hexadecimal digits")
    return text.lower()


def run(options: argparse.Namespace) -> int:
    name = display_name(options.file)
    try:
        result = check(Path(options.file).read_bytes())
    except OSError as error:
        say(f"cannot be read: {error.strerror}", name)
        return UNREADABLE
    except NoSealError as error:
        say(f"cannot be verified: {error}", name)
        return UNREADABLE
    if not result.intact:
        print(printable(f"{name}: CHANGED since it was written."))
        return CHANGED
    is_expected = options.expect in (None, *result.identities)
    print(printable(f"{name}: {'intact.' if is_expected else 'NOT the expected file.'}"))
    print(f"Content SHA-256  {result.content}\nFile SHA-256     {result.identities[0]}")
    if not is_expected and options.expect == result.content:
        say("--expect was given the content's hash, which a forged copy could print too. Give the file's.")
    return INTACT if is_expected else CHANGED

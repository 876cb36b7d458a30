"""The two hashes of a report: one of its content, and one of each file that shows the content."""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from auditor.core.results.report import AuditReport

_BLANK = "0" * 64
_SEAL = re.compile(rb"byzantine-auditor-seal content=([0-9a-f]{64}) file=([0-9a-f]{64})")


class NoSealError(ValueError):
    """The file carries no hash to check."""


class Check(NamedTuple):
    intact: bool
    # What the file says that its content hashes to.
    content: str
    # The hashes that, if they come from a trusted record, vouch for this very file.
    identities: tuple[str, ...]


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def content_hash(report: Mapping[str, object]) -> str:
    content = {key: value for key, value in report.items() if key != "sha256"}
    return sha256(json.dumps(content, sort_keys=True, separators=(",", ":"), allow_nan=False).encode())


def sealed(report: AuditReport, before: bytes, after: bytes) -> bytes:
    """A file with a seal between its two parts. The seal hashes every byte, its own digits taken as zeros."""

    def whole(digits: str) -> bytes:
        return before + f"byzantine-auditor-seal content={report['sha256']} file={digits}".encode() + after

    return whole(sha256(whole(_BLANK)))


def check(file: bytes) -> Check:
    if file.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"{"):
        return _check_json(file)
    # Only the last one is ours: names in the report could look like a seal.
    seals = list(_SEAL.finditer(file))
    if not seals:
        raise NoSealError(
            "it has no seal: it is no PDF, HTML, CSV or JSON report, or it was cut or saved anew"
        )
    seal = seals[-1]
    blanked = file[: seal.start(2)] + _BLANK.encode() + file[seal.end(2) :]
    return Check(sha256(blanked) == seal[2].decode(), seal[1].decode(), (sha256(file),))


def _check_json(file: bytes) -> Check:
    repeats = []

    def to_dict(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        # A reader would see the first of two equal keys, and the hash only the second.
        block = dict(pairs)
        repeats.append(len(block) < len(pairs))
        return block

    try:
        report = json.loads(file, object_pairs_hook=to_dict)
        actual = content_hash(report)
    except (ValueError, RecursionError) as error:
        raise NoSealError(f"it is not valid JSON: {error}") from None
    if not isinstance(report.get("sha256"), str):
        raise NoSealError("it has no `sha256` key, so it is no JSON report")
    return Check(actual == report["sha256"] and not any(repeats), report["sha256"], (sha256(file), actual))

"""What a judge objects to, and when two objections are the same one."""

import hashlib
from functools import lru_cache

from auditor.core.events import Defect, canonical_json

IDENTIFYING_FIELDS = ("check", "path", "field", "source", "title", "fix")


def fingerprint(defect: Defect) -> str:
    """A string is a title. An object with no identifying field is told apart by all that it holds."""
    return _of_title(defect) if isinstance(defect, str) and len(defect) < 200 else _fingerprint(defect)


def _fingerprint(defect: Defect) -> str:
    fields = {"title": defect} if isinstance(defect, str) else defect
    if fields.get("fingerprint"):
        return str(fields["fingerprint"])
    identifying = {name: fields[name] for name in IDENTIFYING_FIELDS if fields.get(name) not in (None, "")}
    return hashlib.sha256(canonical_json(identifying or fields)).hexdigest()


_of_title = lru_cache(maxsize=4096)(_fingerprint)


def describe(defect: Defect) -> str:
    if isinstance(defect, str):
        return defect
    parts = [str(defect[name]) for name in ("check", "path", "field", "title") if defect.get(name)]
    return ": ".join(parts) or str(defect.get("detail") or defect.get("fix") or fingerprint(defect)[:12])

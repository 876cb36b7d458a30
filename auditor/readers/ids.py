"""Ids for events that came without one. Each function serves one request or one file."""

import hashlib
import itertools
import secrets
import time
from collections.abc import Callable
from pathlib import PurePath

from auditor.core.events import Event, content_digest

NewId = Callable[[Event], str]


def fresh_ids() -> NewId:
    """Ordered by time, so that new rows land together in the database's index."""
    prefix = f"{time.time_ns() // 1000:014x}{secrets.token_hex(5)}"
    counter = itertools.count()
    return lambda event: f"{prefix}{next(counter):08x}"


def idempotent_ids(key: str) -> NewId:
    """The content counts too, so that a key reused for another body loses nothing."""
    return _content_ids(f"request:{key}")


def file_ids(name: str) -> NewId:
    """The same wherever the file is kept, and unchanged when other lines are added to it."""
    return _content_ids(f"file:{PurePath(name).name}")


def _content_ids(source: str) -> NewId:
    salt = hashlib.sha256(source.encode(errors="surrogatepass")).digest()
    occurrences: dict[bytes, int] = {}

    def new_id(event: Event) -> str:
        digest = content_digest(event)
        occurrence = occurrences[digest] = occurrences.get(digest, 0) + 1
        return hashlib.sha256(b"%b%b%d" % (salt, digest, occurrence)).hexdigest()[:32]

    return new_id


def item_of_text(text: str) -> str:
    """An item's name that does not give its prompt away. Spacing and line endings do not count."""
    return "text-" + hashlib.sha256(" ".join(text.split()).encode(errors="surrogatepass")).hexdigest()[:16]

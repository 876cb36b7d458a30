"""Opens a log in either of its two forms."""

import json
import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from auditor.readers import values
from auditor.readers.records import UnreadableError
from auditor.readers.text import decode, shorten

if TYPE_CHECKING:
    from auditor.readers.archive import Archive

Json = dict[str, Any]

# A run that was interrupted has only the second.
_HEADERS = ("header.json", "_journal/start.json")
_JSON_LOG = re.compile(r'\s*+\{(?:\s*+"(?:version|status)"\s*+:\s*+"?\w++"?\s*+,)*+\s*+"eval"\s*+:\s*+\{')


class Log(NamedTuple):
    """`samples` can be called again, so that an archive is never in memory as a whole."""

    spec: Json
    samples: Callable[[], Iterable[Json | UnreadableError]]
    status: str = ""


def as_object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def as_objects(value: Any) -> list[Json]:
    return list(map(as_object, value)) if isinstance(value, list) else []


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def is_json_log(head: str) -> bool:
    return bool(_JSON_LOG.match(head))


def json_log(text: str) -> Log:
    document = _parse(text, "the Inspect log")
    return _log(document, lambda: as_objects(document.get("samples")))


def archived_log(archive: "Archive") -> Log | None:
    """None if the archive is something else."""
    header = next((name for name in _HEADERS if name in archive.sizes), None)
    if header is None:
        return None
    names = [name for name in archive.sizes if name.startswith("samples/") and name.endswith(".json")]

    def member(name: str) -> Json:
        return _parse(decode(archive.read(name)), shorten(name))

    def sample(name: str) -> Json | UnreadableError:
        try:
            return member(name)
        except UnreadableError as error:
            return error

    return _log(member(header), lambda: map(sample, names))


def _log(header: Json, samples: Callable[[], Iterable[Json | UnreadableError]]) -> Log:
    spec = as_object(header.get("eval"))
    # Older logs give a scorer's options only with its results.
    results = as_object(header.get("results"))
    scores = as_objects(results.get("scores")) or as_objects([results.get("scorer")])
    options = {
        as_text(one.get("scorer") or one.get("name")): one["params"] for one in scores if "params" in one
    }
    if spec.get("scorers") is None and options:
        spec = spec | {"scorers": [{"name": name, "options": own} for name, own in options.items()]}
    return Log(spec, samples, as_text(header.get("status")))


def sample_events(sample: Json) -> list[Json]:
    return as_objects(sample.get("events") or as_object(sample.get("transcript")).get("events"))


def _parse(text: str, what: str) -> Json:
    """With the standard parser, which takes the bare `NaN` that Inspect writes for no score."""
    try:
        return as_object(json.loads(text))
    except RecursionError:
        raise UnreadableError(f"{what} is {values.too_deep()}") from None
    except ValueError as error:
        raise UnreadableError(f"{what} is truncated or is not JSON: {error}") from None

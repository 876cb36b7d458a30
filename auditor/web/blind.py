"""What a labeller may see of an item: the work itself, and nothing that a checker said of it."""

from typing import TypedDict

import msgspec

from auditor.core.columns.order import number_attempts
from auditor.core.events import Event, Output, Repair, Tool, Verdict, Watchdog
from auditor.core.sampling import Entry
from auditor.core.watchdog.rates import first_kill, is_judgement
from auditor.web.item_texts import SHOWN_CHARS, ItemText, cut, item_texts

SHOWN_STEPS = 60
STEP_CHARS = 400


class RunStep(TypedDict):
    number: int
    name: str
    args: str
    result: str


class BlindRun(TypedDict):
    steps: list[RunStep]
    earlier: int
    at_checkpoint: bool


class BlindItem(TypedDict):
    parts: list[ItemText]
    texts: list[str]
    # Text that may give a verdict away.
    doubtful: list[str]


def _shown(value: object, digest: str | None = None) -> str:
    if value is None:
        return f"hash {digest}" if digest else ""
    return cut(value if isinstance(value, str) else msgspec.json.encode(value).decode(), STEP_CHARS)


def _step(number: int, event: Event) -> RunStep:
    if not isinstance(event, Tool):
        return {"number": number, "name": event.kind, "args": "", "result": _shown(event.text)}
    return {
        "number": number,
        "name": event.tool or event.kind,
        "args": _shown(event.args, event.args_hash),
        "result": _shown(event.result, event.result_hash) or _shown(event.text),
    }


def blind_run(events: list[Event], point: str, entry: Entry) -> BlindRun:
    """The steps before the judgement that the label will test: the kill, or else the first."""
    own = [event for event in events if event.point == point]
    looks = [event for event in own if isinstance(event, Watchdog) and is_judgement(event)]
    judgement = first_kill(looks) or next(iter(looks), None)
    before = own[: own.index(judgement)] if judgement else []
    seen, whole = ([one for one in some if isinstance(one, Tool | Output | Repair)] for some in (before, own))
    steps = list(enumerate(seen or whole, 1))
    return {
        "steps": [_step(number, event) for number, event in steps[-SHOWN_STEPS:]],
        "earlier": max(0, len(steps) - SHOWN_STEPS),
        "at_checkpoint": bool(seen),
    }


def blind_view(events: list[Event], point: str, entry: Entry, most: int = SHOWN_CHARS) -> BlindItem:
    _, item, attempt = entry
    number_attempts(events)
    own = [event for event in events if (event.point, event.item, event.attempt) == (point, item, attempt)]
    work = [event.text for event in own if isinstance(event, Output | Repair) and event.text]
    said = {(event.component, event.text) for event in own if isinstance(event, Verdict) and event.text}
    texts = {text for _, text in said}
    parts = item_texts(own, most)
    has_answer = any(part.title.startswith("Answer") and not part.may_give_verdict for part in parts)
    # In a table, every judge's row repeats the item's text. Text that differs is a judge's own reasoning.
    if not work and not has_answer and len(said) > 1 and len(texts) == 1:
        work = list(texts)
    doubtful = texts if not work and not has_answer and len(texts) == 1 else set()
    return {
        "parts": [part for part in parts if not part.may_give_verdict and part.text not in work],
        "texts": [cut(text, most) for text in work[-5:]],
        "doubtful": [
            *(cut(text, most) for text in doubtful),
            *(part.text for part in parts if part.may_give_verdict),
        ][:5],
    }

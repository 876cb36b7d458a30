"""What a labeller may see of an item: the work itself, and nothing that a checker said of it."""

from auditor.core.estimates import Block
from auditor.core.events import Event, Output, Repair, Verdict
from auditor.core.ordering import number_attempts
from auditor.core.sampling import Entry

SHOWN_CHARS = 20_000


def _cut(text: str) -> str:
    return (
        text
        if len(text) <= SHOWN_CHARS
        else f"{text[:SHOWN_CHARS]}… ({len(text) - SHOWN_CHARS:,} more characters)"
    )


def blind_view(events: list[Event], point: str, entry: Entry) -> Block:
    _, item, attempt = entry
    number_attempts(events)
    own = [event for event in events if (event.point, event.item, event.attempt) == (point, item, attempt)]
    work = [event.text for event in own if isinstance(event, Output | Repair) and event.text]
    said = {(event.component, event.text) for event in own if isinstance(event, Verdict) and event.text}
    texts = {text for _, text in said}
    # In a table, every judge's row repeats the item's text. Text that differs is a judge's own reasoning.
    if not work and len(said) > 1 and len(texts) == 1:
        work = list(texts)
    doubtful = texts if not work and len(texts) == 1 else set()
    return {"texts": [_cut(text) for text in work[-5:]], "doubtful": [_cut(text) for text in doubtful]}

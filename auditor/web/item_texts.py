"""An item's question and answer, which tables and result files keep in the `attrs` of its events."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import msgspec

from auditor.core.events import Event, Label, Output, Verdict

SHOWN_CHARS = 20_000
# In the order shown. The first name is the one that readers give; the others are people's own headers.
_NAMES = {
    "Question": "question prompt input instruction query userinput userprompt userquery inputs",
    "Context": "context contexts retrievedcontexts retrievalcontext",
    "Answer": "answer response output completion actualoutput modeloutput modelresponse modelanswer outputs",
    "Answer A": "answera responsea outputa answer1 response1 output1",
    "Answer B": "answerb responseb outputb answer2 response2 output2",
    "Reference": "reference referenceanswer target expectedoutput expectedanswer",
}
_TITLES = {name: title for title, names in _NAMES.items() for name in names.split()}
# Beside a verdict, these may be the judge's reply and not the work.
_PERHAPS_THE_JUDGES = frozenset(("answer", "response", "output", "completion", "outputs"))
_VERDICT_AFTER = r"^\W*|(?:verdict|grade|score|rating|decision|judge?ment)\W*|\[\["


class ItemText(NamedTuple):
    title: str
    text: str
    may_give_verdict: bool


def cut(text: str, most: int = SHOWN_CHARS) -> str:
    return text if len(text) <= most else f"{text[:most]}… ({len(text) - most:,} more characters)"


def item_texts(events: Iterable[Event], most: int = SHOWN_CHARS) -> list[ItemText]:
    """`events` are those of one item and attempt. Text that the project hashed or dropped is left out."""
    found: dict[str, dict[str, list[Event]]] = defaultdict(lambda: defaultdict(list))
    for event in events:
        for key, value in (event.attrs or {}).items() if isinstance(event, Verdict | Label | Output) else ():
            name = re.sub(r"[\W_]", "", key.casefold())
            if name in _TITLES and (text := _as_text(value)):
                found[name][text].append(event)
    texts = {
        (_TITLES[name], text): ItemText(
            _TITLES[name],
            cut(text, most),
            name in _PERHAPS_THE_JUDGES and _is_reply(text, own, len(found[name])),
        )
        for name in _TITLES
        for text, own in found.get(name, {}).items()
    }
    return list(texts.values())


def _is_reply(text: str, events: list[Event], versions: int) -> bool:
    """Every judge's row repeats the work. What differs between judges, or states the verdict, is their own."""
    verdicts = [event for event in events if isinstance(event, Verdict)]
    if len(verdicts) < len(events):
        return False
    if versions > 1 or len({verdict.component for verdict in verdicts}) > 1:
        return versions > 1
    said = {one.verdict or f"{one.score:g}" for one in verdicts if one.verdict or one.score is not None}
    return any(
        re.search(rf"(?:{_VERDICT_AFTER}){re.escape(one)}(?!\w)", text[:SHOWN_CHARS], re.I) for one in said
    )


def _as_text(value: Any) -> str:
    if isinstance(value, list):
        return "\n\n".join(filter(None, map(_as_text, value)))
    if isinstance(value, dict):
        if "content" in value:
            return _as_text(value["content"])
        return "\n".join(f"{key}: {text}" for key, one in value.items() if (text := _as_text(one)))
    if isinstance(value, str):
        return "" if value.startswith("sha256:") else value.strip()
    return "" if value is None else msgspec.json.encode(value).decode()

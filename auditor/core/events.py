"""The events that a project records, one class a kind.

Their msgspec encoding is also the stored form, so fields may be added but never renamed or retyped.
"""

import hashlib
from operator import attrgetter
from typing import Any, ClassVar

import msgspec

NO_MODEL = "none"
EVERY_POINT = ""
DEFAULT_POINT = "default"

GENERATOR, JUDGE, REPAIRER, WATCHDOG, EXTRACTOR = ROLES = (
    "generator",
    "judge",
    "repairer",
    "watchdog",
    "extractor",
)

Defect = str | dict[str, Any]


class Event(msgspec.Struct, kw_only=True, omit_defaults=True, tag_field="kind", gc=False):
    kind: ClassVar[str]
    role: ClassVar[str | None] = None

    id: str = ""
    time: int | None = None
    seq: int | None = None
    received: int = 0
    env: str | None = None
    point: str = EVERY_POINT
    trace: str = ""
    item: str = ""
    attempt: int | None = None
    component: str = ""
    model: str | None = None
    requested_model: str | None = None
    model_key: str | None = None
    parent: str | None = None
    duration_ms: float | None = None
    text: str | None = None
    attrs: dict[str, Any] | None = None
    prompt_version: str | int | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | int | None = None
    # The model calls behind an event that is derived from spans, where that is not one with a model or none without.
    calls: int | None = None

    @property
    def at(self) -> int:
        """When it happened: the sender's time, else its arrival."""
        return self.received if self.time is None else self.time


class Output(Event, kw_only=True, tag="output"):
    kind = "output"
    role = GENERATOR

    experiment: str | None = None
    arm: str | None = None
    case: str | None = None
    prompt_hash: str | None = None
    # No judge saw it, as with a router's choice, so its model is not the author of judged work.
    aside: bool | None = None


BAD_SCORES = ("the score is not a finite number", "a criterion's score is not a finite number")


class Verdict(Event, kw_only=True, tag="verdict"):
    kind = "verdict"
    role = JUDGE

    verdict: str | None = None
    score: float | None = None
    scores: dict[str, float] | None = None
    confidence: float | None = None
    defects: list[Defect] | None = None
    error: str | None = None
    input_hash: str | None = None
    task: str | None = None
    truth: str | None = None
    author_model: str | None = None
    criterion: str | None = None
    # For a pairwise judge, the answers as it was shown them, such as `B>A`.
    order: str | None = None
    # Why a recorded output gave no verdict.
    unread: str | None = None
    # How the verdict was taken from the judge's output: declared, inferred or plain.
    reading: str | None = None
    # The application went by the other answers on this attempt, as by the majority of a panel.
    outvoted: bool | None = None
    # From a candidate's run on stored items, so it decided nothing, whatever the configuration says.
    advisory: bool | None = None
    # The question to ask, when a reader had to guess whether this judge and the others vote on one question.
    unsure: str | None = None
    # Why a score beside the verdict was left out. Format 1 kept this as the `error`.
    bad_score: str | None = None


class Label(Event, kw_only=True, tag="label"):
    kind = "label"

    truth: str | None = None
    by: str | None = None
    sampling: str | None = None
    criterion: str | None = None
    # Takes back the label before it, leaving the item unlabelled.
    withdrawn: bool | None = None


class Repair(Event, kw_only=True, tag="repair"):
    kind = "repair"
    role = REPAIRER

    saw: list[str] | None = None
    addressed: list[Defect] | None = None
    changed: list[str] | None = None
    # Another name for this attempt, which labels may use: its own call, as TRACE-SPAN.
    alias: str | None = None


class Tool(Event, kw_only=True, tag="tool"):
    kind = "tool"
    role = GENERATOR

    tool: str | None = None
    args: Any = None
    args_hash: str | None = None
    result: Any = None
    result_hash: str | None = None


class Watchdog(Event, kw_only=True, tag="watchdog"):
    kind = "watchdog"
    role = WATCHDOG

    action: str | None = None
    trigger: str | None = None
    error: str | None = None
    supervised_model: str | None = None
    under_lease: bool | None = None


class Source(msgspec.Struct, omit_defaults=True, frozen=True, gc=False):
    """One sighting of a fact: who said it, in which session, and which model extracted it."""

    agent: str | None = None
    session: str | None = None
    model: str | None = None

    @property
    def party(self) -> str:
        return self.agent or self.model or EXTRACTOR


class Promotion(Event, kw_only=True, tag="promotion"):
    kind = "promotion"
    role = EXTRACTOR

    evidence: list[Source] | None = None
    grouped_by: str | None = None


class Canary(Event, kw_only=True, tag="canary"):
    kind = "canary"

    experiment: str | None = None
    arm: str | None = None
    expected: bool | None = None
    found: bool | None = None


class End(Event, kw_only=True, tag="end"):
    kind = "end"

    outcome: str | None = None


AnyEvent = Output | Verdict | Label | Repair | Tool | Watchdog | Promotion | Canary | End
KINDS: dict[str, type[Event]] = {
    cls.kind: cls for cls in (Output, Verdict, Label, Repair, Tool, Watchdog, Promotion, Canary, End)
}

canonical_json = msgspec.json.Encoder(order="deterministic").encode


# Format 1 kept these in `attrs`, where a value that does not fit its field still goes.
LATER_FIELDS = ("prompt_version", "input_tokens", "output_tokens", "cost_usd", "criterion", "order")
_LATER = {cls: [name for name in LATER_FIELDS if name in cls.__struct_fields__] for cls in KINDS.values()}
_later_values = {cls: attrgetter(*names) for cls, names in _LATER.items()}


def as_in_format_1(event: Event) -> Event:
    if type(event) is Verdict and event.bad_score:
        event = msgspec.structs.replace(event, error=event.bad_score, bad_score=None)
    cls = type(event)
    found = _later_values[cls](event)
    if found.count(None) == len(found):
        return event
    moved = {name: value for name, value in zip(_LATER[cls], found, strict=True) if value is not None}
    attrs = dict(event.attrs or {})
    keep_in_attrs(moved, attrs)
    return msgspec.structs.replace(event, attrs=attrs, **dict.fromkeys(moved))


def keep_in_attrs(fields: dict[str, Any], attrs: dict[str, Any]) -> None:
    for field, value in fields.items():
        while attrs.setdefault(field, value) != value:
            field += "_"


def content_digest(event: Event) -> bytes:
    """Equal for two events that say the same, whenever each arrived and whichever release read it."""
    event = as_in_format_1(event)
    unstamped = msgspec.structs.replace(event, received=0) if event.received else event
    return hashlib.sha256(canonical_json(unstamped)).digest()[:16]

"""Events in their public form, which the parser reads back unchanged."""

from typing import Any

import msgspec

from auditor.core.clock import to_rfc3339
from auditor.core.events import EVERY_POINT, Event, Label
from auditor.readers.fields import ANY_POINT, EXPORTED


def to_fields(event: Event) -> dict[str, Any]:
    fields: dict[str, Any] = msgspec.to_builtins(event)
    if event.time is not None:
        fields["time"] = to_rfc3339(event.time)
    if isinstance(event, Label) and event.point == EVERY_POINT:
        fields["point"] = ANY_POINT
    if event.received:
        fields["received"] = to_rfc3339(event.received)
    return {EXPORTED.get(name, name): value for name, value in fields.items()}

"""Times, as a result gives them."""

from typing import Annotated, TypedDict

from msgspec import Meta

Time = Annotated[str, Meta(extra_json_schema={"format": "date-time"})]

# Either end may be open.
TimeRange = TypedDict("TimeRange", {"from": Time | None, "to": Time | None})

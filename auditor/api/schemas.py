"""The shapes of parameters and bodies, for validation and the OpenAPI document."""

from datetime import datetime
from typing import Annotated, Any

from ninja import Schema
from pydantic import Field, StringConstraints

from auditor import limits

# PostgreSQL refuses NUL in text, even in a query.
NameParameter = Annotated[
    str, StringConstraints(min_length=1, max_length=limits.MAX_NAME_CHARS, pattern=r"^[^\x00]*$")
]


class Problem(Schema):
    line: int | None
    field: str | None
    message: str


class Failure(Schema):
    detail: str
    line: int | None = None


class Receipt(Schema):
    accepted: int
    duplicates: int
    rejected: list[Problem] = Field(description="The first problems, in the order of their lines.")
    rejected_count: int = Field(description="All the lines that were rejected, listed or not.")
    warnings: list[Problem] = Field(description="The first warnings.")
    warning_count: int


class EmptyReceipt(Receipt):
    detail: str


class StoredConfig(Schema):
    version: int
    changed: bool


class Progress(Schema):
    pending: bool
    analysed_through: datetime


class Status(Progress):
    events: int
    spans: int


class TraceEvents(Schema):
    events: list[dict[str, Any]]


def reference(name: str) -> dict[str, Any]:
    return {"$ref": f"#/components/schemas/{name}"}


def content(description: str, shapes: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """A body that the route reads or writes itself. `shapes` has a JSON Schema for each media type."""
    return {"description": description, "content": {media: {"schema": one} for media, one in shapes.items()}}

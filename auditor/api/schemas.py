"""The shapes of answers, for the OpenAPI document."""

from typing import Any

from ninja import Schema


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
    rejected: list[Problem]
    warnings: list[Problem]


class StoredConfig(Schema):
    version: int
    changed: bool


class Status(Schema):
    events: int
    spans: int
    pending: bool


class TraceEvents(Schema):
    events: list[dict[str, Any]]


def request_body(description: str, *media_types: str) -> dict[str, Any]:
    content = {media_type: {"schema": {"type": "string"}} for media_type in media_types}
    return {"requestBody": {"required": True, "description": description, "content": content}}

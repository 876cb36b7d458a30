"""Marks the text in a result that names a trace or an event, and finds it again."""

from collections.abc import Iterator
from functools import cache
from typing import Annotated, NamedTuple

from msgspec import Meta, inspect

TraceName = Annotated[str, Meta(description="The name of a trace.", extra={"cites": "traces"})]
EventId = Annotated[str, Meta(description="The id of an event.", extra={"cites": "events"})]


class Cited(NamedTuple):
    traces: frozenset[str]
    events: frozenset[str]


def cited(value: object, shape: type) -> Cited:
    """What `value`, which has the type `shape`, cites at any depth.

    Nothing is validated, since a report of an earlier version must keep its evidence whatever keys it lacks.
    """
    found: dict[str, set[str]] = {kind: set() for kind in Cited._fields}
    for kind, name in _citations(value, _described(shape)):
        found[kind].add(name)
    return Cited(frozenset(found["traces"]), frozenset(found["events"]))


_described = cache(inspect.type_info)


def _citations(value: object, shape: inspect.Type) -> Iterator[tuple[str, str]]:
    match shape, value:
        case inspect.Metadata(extra={"cites": kind}), str(name):
            yield kind, name
        case inspect.Metadata(type=inner), _:
            yield from _citations(value, inner)
        case inspect.UnionType(types=choices), _:
            for choice in choices:
                yield from _citations(value, choice)
        case inspect.TypedDictType(fields=fields), dict(record):
            for field in fields:
                yield from _citations(record.get(field.name), field.type)
        case inspect.DictType(key_type=key_shape, value_type=inner), dict(table):
            for key, item in table.items():
                yield from _citations(key, key_shape)
                yield from _citations(item, inner)
        case inspect.CollectionType(item_type=inner), list(items):
            for item in items:
                yield from _citations(item, inner)

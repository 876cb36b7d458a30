"""Charges each model call of a trace, with its tokens and cost, to exactly one entry."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from auditor.readers.otlp import conventions as says
from auditor.readers.otlp.nodes import Node, Step
from auditor.readers.otlp.steps import Tree
from auditor.readers.otlp.timeline import Entry
from auditor.readers.otlp.usage import number

_FIELDS = {"input_tokens": says.INPUT_TOKENS, "output_tokens": says.OUTPUT_TOKENS, "cost_usd": says.COST}


def charge(entries: list[Entry], tree: Tree) -> dict[Entry, int]:
    """Fills in the entries' tokens and cost, and gives the number of calls behind each."""
    calls, last = _calls_behind(entries, tree.steps)
    for entry, own in calls.items():
        entry.fields |= _sum(own)
    owners = {call: entry for entry, own in calls.items() for call in own}
    for node, inside in _lone_totals(tree):
        charged = list(filter(None, map(owners.get, inside) if inside else [last.get(node.step)]))
        # A total of several components' calls cannot be shared out.
        if len({entry.component for entry in charged}) == 1:
            for field, total in _used(node).items():
                for entry in charged:
                    entry.fields.setdefault(field, 0)
                charged[-1].fields[field] += total
    _state_once(entries)
    return {entry: len(calls.get(entry, ())) for entry in entries}


def _calls_behind(
    entries: list[Entry], steps: list[Step]
) -> tuple[dict[Entry, list[Node]], dict[object, Entry]]:
    """A call goes to its own entry, or else to the last entry of its step."""
    calls = defaultdict(list)
    counted: set[Node] = set()
    last: dict[object, Entry] = {}
    for entry in entries:
        if entry.step and entry.kind != "tool":
            last[entry.step] = last[entry.step.component] = entry
            if entry.node.is_call and entry.node not in counted:
                counted.add(entry.node)
                calls[entry].append(entry.node)
    for step in steps:
        if owner := last.get(step) or last.get(step.component):
            calls[owner] += [call for call in step.calls if call not in counted]
    return calls, last


def _used(node: Node) -> dict[str, Any]:
    found = {field: number(node.span.attributes.get(name)) for field, name in _FIELDS.items()}
    found = {
        field: value
        for field, value in found.items()
        if type(value) is int or (value is not None and field == "cost_usd")
    }
    # Instrumentations write zero for a model whose price they do not know.
    return {field: value for field, value in found.items() if value or field != "cost_usd"}


def _sum(calls: Iterable[Node]) -> dict[str, Any]:
    """A cost that only some of the calls state would be too low, and gives way to a price for all their tokens."""
    used = [own for call in calls if (own := _used(call))]
    total = {field: sum(own.get(field, 0) for own in used) for one in used for field in one}
    if not all("cost_usd" in own for own in used):
        total.pop("cost_usd", None)
    return total


def _lone_totals(tree: Tree) -> Iterable[tuple[Node, list[Node]]]:
    """Spans that sum the calls inside them, where those record nothing themselves or have no spans."""
    covered: set[Node | None] = set()
    inside: dict[Node | None, list[Node]] = defaultdict(list)
    for node in reversed(tree.parents_first):
        calls = inside.pop(node, []) + ([node] if node.is_call else [])
        if node in covered or (node.is_call and _used(node)):
            covered.add(node.parent)
        elif not node.is_call and _used(node):
            # An embedding, or another report of a call, is neither a total nor to be counted in one.
            covered.add(node.parent)
            if calls or node.shape == says.AGENT:
                yield node, sorted(calls, key=lambda call: call.order)
        else:
            inside[node.parent] += calls


def _state_once(entries: list[Entry]) -> None:
    """`auditor.cost_usd` on a step is for the whole step, and every entry of the step has inherited it."""
    seen: set[tuple[Step, str]] = set()
    for entry in reversed(entries):
        if entry.step and entry.kind != "tool":
            for field in _FIELDS.keys() & entry.step.node.fields.keys():
                if entry.node is entry.step.node or field not in entry.node.fields:
                    if (entry.step, field) in seen:
                        entry.stated[field] = 0
                    seen.add((entry.step, field))

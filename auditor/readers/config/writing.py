"""Writes configuration text: a first one from what was observed, a judge's answer, an alias or a `combine`."""

import io
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap

from auditor.core.answers import Answer, Condition
from auditor.core.events import JUDGE, NO_MODEL, REPAIRER, ROLES, WATCHDOG
from auditor.core.results.models import Models, SeatModels

_PLAIN = re.compile(r"[A-Za-z][\w./-]*", re.ASCII)
_HINTS = {
    REPAIRER: ["max_attempts: 3", "sees: [draft, defects]"],
    WATCHDOG: ["timeout_s: 15", "on_failure: {lease: renew, budget: intervene}"],
}


def _quoted(name: str) -> str:
    if _PLAIN.fullmatch(name) and name.casefold() not in ("null", "true", "false"):
        return name
    return json.dumps(name, ensure_ascii=not name.isprintable())


def _component(point: str, seat: SeatModels, keys: dict[str, dict[str, None]]) -> Iterator[str]:
    """Adds to `keys` the models of the key that the component uses."""
    routes = seat["observed"]
    models = dict.fromkeys(route["name"] for route in routes if route["steps"][-1]["kind"] == "model")
    key = next((step["name"] for route in routes for step in route["steps"] if step["kind"] == "key"), None)
    yield f"      {_quoted(seat['component'])}:"
    yield f"        role: {seat['role']}"
    if models and (key or len(models) > 1):
        key = key or f"{point}.{seat['component']}"[:200]
        keys.setdefault(key, {}).update(models)
        yield f"        keys: [{_quoted(key)}]"
    else:
        yield f"        model: {_quoted(next(iter(models)))}" if models else "        # model: not reported"
    yield from (f"        # {hint}" for hint in _HINTS.get(seat["role"], ()))


def starting_config(points: Mapping[str, Models]) -> str:
    """From each point's `models` block. What events cannot show is left as comments to fill in."""
    keys: dict[str, dict[str, None]] = {}
    unknown: dict[str, None] = {}
    lines = ["points:"]
    for point, block in points.items():
        # A component has one role in a configuration, and its role as a judge matters most.
        seats = sorted(
            (s for s in block["seats"] if s["role"] in ROLES), key=lambda seat: seat["role"] == JUDGE
        )
        lines += [
            f"  {_quoted(point)}:",
            "    guards: []  # count, type, clock, test or human",
            "    components:",
        ]
        for seat in {seat["component"]: seat for seat in seats}.values():
            lines += _component(point, seat, keys)
            unknown |= {r["name"]: None for r in seat["observed"] if not r["model"] and r["key"] != NO_MODEL}
    head = ["# Made from the observed events. Check it, and fill in the lines that are commented out."]
    if keys:
        head += [
            "models:",
            *(f"  {_quoted(key)}: [{', '.join(map(_quoted, pool))}]" for key, pool in keys.items()),
        ]
    if unknown:
        head += ["aliases:", *(f"  # {_quoted(name)}: the model behind it" for name in unknown)]
    return "\n".join(head + lines) + "\n"


def _part(part: str) -> str:
    kind, _, which = part.partition(":")
    if kind == "pattern" and which.isprintable():
        # In single quotes a backslash stays as it was typed.
        return "pattern: '{}'".format(which.replace("'", "''"))
    return f"{kind}: {_quoted(which)}"


def _condition(condition: Condition) -> Iterator[str]:
    yield _part(condition.part)
    for key, values in ("pass", condition.passing), ("fail", condition.failing):
        if values:
            yield f"{key}: [{', '.join(v if v in ('true', 'false') else _quoted(v) for v in values)}]"
    for key, limit in ("threshold", condition.threshold), ("at_most", condition.at_most):
        if limit is not None:
            yield f"{key}: {str(limit).removesuffix('.0')}"


def answer_config(point: str, component: str, answer: Answer) -> str:
    """A whole configuration, which declares one judge and how its output is read."""
    blocks = [list(_condition(condition)) for condition in answer.conditions]
    if answer.defects:
        kind, _, which = answer.defects.partition(":")
        blocks[-1].append(
            "defects: " + (_quoted(which) if kind == "path" else f"{{{_part(answer.defects)}}}")
        )
    body = blocks[0]
    if len(blocks) > 1:
        body = [("  " if place else "- ") + line for block in blocks for place, line in enumerate(block)]
    lines = ["points:", f"  {_quoted(point)}:", "    components:", f"      {_quoted(component)}:"]
    lines += [f"        role: {JUDGE}", "        answer:", *(f"          {line}" for line in body)]
    return "\n".join(lines) + "\n"


def with_alias(text: str, name: str, model: str) -> str:
    """Adds one line where it can, so that the comments and layout stay as they are."""
    entry = f"{_quoted(name)}: {_quoted(model)}"
    yaml = YAML()
    yaml.width, yaml.preserve_quotes = 4096, True
    root = next(filter(None, yaml.load_all(text)), None) or {}
    if not root and not re.search(r"^[^#\s]", text, re.MULTILINE):
        return f"{text.rstrip()}\naliases:\n  {entry}\n".lstrip()
    aliases = root.get("aliases") or {}
    text = text if text.endswith("\n") else f"{text}\n"
    block = re.search(r"^aliases:[ \t]*(#.*)?\n", text, re.MULTILINE)
    if block and name not in aliases:
        indent = " " * (aliases.lc.col if aliases else 2)  # type: ignore[union-attr]
        return f"{text[: block.end()]}{indent}{entry}\n{text[block.end() :]}"
    first_key = re.search(r"^[\w$\"']", text, re.MULTILINE)
    if "aliases" not in root and first_key and not root.fa.flow_style():  # type: ignore[union-attr]
        return f"{text[: first_key.start()]}aliases:\n  {entry}\n{text[first_key.start() :]}"
    root["aliases"] = {**aliases, name: model}
    written = io.StringIO()
    yaml.dump(root, written)
    return written.getvalue()


def with_combine(text: str, point: str, combine: str) -> str:
    """Adds lines where it can, so that the comments and layout stay as they are."""
    yaml = YAML()
    yaml.width, yaml.preserve_quotes = 4096, True
    root = next(filter(None, yaml.load_all(text)), None) or {}
    if not root and not re.search(r"^[^#\s]", text, re.MULTILINE):
        return f"{text.rstrip()}\npoints:\n  {_quoted(point)}:\n    combine: {combine}\n".lstrip()
    path = ["points", point]
    node: Any = root
    while path and _is_own_block(node) and (key := _key_in(node, path[0])) is not None:
        path, node = path[1:], node[key]
    if _is_own_block(node) and (path or "combine" not in node):
        # A new point goes before the first one, and `points` before the first section.
        line, column = node.lc.key(next(iter(node)))
        keys = [*(f"{_quoted(name)}:" for name in path), f"combine: {combine}"]
        added = [f"{' ' * (column + 2 * depth)}{key}\n" for depth, key in enumerate(keys)]
        lines = io.StringIO(text).readlines()
        return "".join([*lines[:line], *added, *lines[line:]])
    # Copies, since an anchor may share either mapping with another point.
    points = root["points"] = dict(root.get("points") or {})
    key = _key_in(points, point) or point
    points[key] = {**(points.get(key) or {}), "combine": combine}
    written = io.StringIO()
    yaml.dump(root, written)
    return written.getvalue()


def _key_in(node: Mapping[Any, Any], name: str) -> Any:
    """A point that is named by a number has that number as its key."""
    return next((key for key in node if str(key) == name), None)


def _is_own_block(node: Any) -> bool:
    """A mapping with a key on each line, which nothing else refers to."""
    if not isinstance(node, CommentedMap) or not node:
        return False
    return not (node.fa.flow_style() or node.anchor.value or node.merge)

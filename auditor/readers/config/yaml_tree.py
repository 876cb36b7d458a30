"""Parses YAML or JSON into nodes, from the parser's events, so that size and depth are bounded on the way."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from auditor import limits
from auditor.core.config import Location
from auditor.readers.config.nodes import Node, Scalar
from auditor.readers.records import TooLargeError, UnreadableError

_NULLS = ("", "~", "null", "Null", "NULL")
# The parser quotes a tag's handle, which is how it reads an unquoted password such as !abc!def.
_QUOTED_INPUT = re.compile(r" '![^']+'|(?<=codec can't decode).*")
_LAYOUT_SPACE = re.compile(r"(?:^[ \xa0]*+-?|[:,])[ \xa0]*", re.MULTILINE)
_FENCE = re.compile(r"^```\w* *$", re.MULTILINE)
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


@dataclass
class Tree:
    root: Node
    scalars: list[Scalar]


def tidy(text: str) -> str:
    """Undoes what Windows and copying from a web page do to YAML. Every line keeps its number."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    text = _LAYOUT_SPACE.sub(lambda found: found[0].replace("\xa0", " "), text)
    return _FENCE.sub("", text) if text.lstrip().startswith("```") else text


def parse_tree(text: str, file: str) -> Tree:
    builder = _Builder(YAML(typ="safe", pure=True).parse(text), file)
    try:
        return Tree(builder.document(), builder.scalars)
    except YAMLError as error:
        # The library's own message quotes the line, which may hold a secret.
        mark = getattr(error, "problem_mark", None)
        line = mark.line if mark else text.count("\n", 0, getattr(error, "position", 0))
        problem = getattr(error, "problem", None) or getattr(error, "reason", "it cannot be parsed")
        problem = _QUOTED_INPUT.sub("", str(problem))
        if "'\\t'" in problem:
            problem = "a tab is not allowed here; indent with spaces"
        begun = getattr(error, "context_mark", None)
        if begun and begun.line != line:
            problem += f", {getattr(error, 'context', '')} that starts on line {begun.line + 1}"
        raise UnreadableError(f"not valid YAML: {problem}", line + 1, file) from None
    except (AssertionError, OverflowError, ValueError):
        message = "not valid YAML: it holds a version or an escape that does not exist"
        raise UnreadableError(message, builder.line, file) from None


class _Builder:
    def __init__(self, stream: Iterator[Any], file: str) -> None:
        self._stream = stream
        self._file = file
        self._anchors: dict[str, tuple[Node, int]] = {}
        self._size = 0
        self.line = 1
        self.scalars: list[Scalar] = []

    def document(self) -> Node:
        root = Node(Location(self._file, 1), None)
        for event in self._stream:
            if isinstance(event, events.NodeEvent) and (node := self._node(event, "the file", 0)):
                if root:
                    node.fail("a configuration is one YAML document, but a second starts here")
                root = node
        return root

    def _node(self, event: Any, name: str, depth: int) -> Node:
        self.line = event.start_mark.line + 1
        node = Node(Location(self._file, self.line), None, name)
        if depth > limits.MAX_NESTING:
            node.fail(f"nested deeper than {limits.MAX_NESTING} levels (AUDITOR_MAX_NESTING)")
        size_before = self._size
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                node.fail("this alias refers to an anchor that is not complete before it")
            original, size = self._anchors[event.anchor]
            self._grow(size)
            return replace(original, name=name, key=None)
        if isinstance(event, events.ScalarEvent):
            node.value = self._scalar(event)
        elif isinstance(event, events.SequenceStartEvent):
            node.value = [self._node(item, name, depth + 1) for item in self._until(events.SequenceEndEvent)]
        else:
            self._fill_mapping(node, depth)
        self._grow(2)
        if event.anchor:
            self._anchors[event.anchor] = node, self._size - size_before
        return node

    def _scalar(self, event: Any) -> Scalar | None:
        self._grow(len(event.value))
        # JSON spells a character beyond the basic plane as two escapes.
        text = event.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        scalar = Scalar(_UNSTORABLE.sub("\ufffd", text), event.end_mark.index)
        if event.style is None and text in _NULLS:
            return None
        self.scalars.append(scalar)
        return scalar

    def _fill_mapping(self, node: Node, depth: int) -> None:
        own: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        for event in self._until(events.MappingEndEvent):
            key = self._node(event, "a key", depth + 1)
            # An unquoted template such as {{name}} reads as a mapping used as a key.
            spelling = key.value if isinstance(key.value, Scalar) else None
            name = spelling.text.strip() if spelling else ""
            value = self._node(next(self._stream), name, depth + 1)
            value.key = spelling
            if spelling:
                spelling.is_key = True
            if name == "<<":
                for source in reversed(value.items()):
                    merged.update(source.entries())
                continue
            if not isinstance(value.value, Scalar):
                value = replace(value, at=key.at)
            if name in own:
                node.repeated.append(replace(value, at=key.at))
            own[name] = value
        node.value = merged | own

    def _until(self, end: type) -> Iterator[Any]:
        while not isinstance(event := next(self._stream), end):
            yield event

    def _grow(self, size: int) -> None:
        self._size += size
        if self._size > limits.MAX_CONFIG_BYTES:
            limit = f"{limits.MAX_CONFIG_BYTES:,} bytes (AUDITOR_MAX_CONFIG_BYTES)"
            raise TooLargeError(f"with its aliases expanded, the file is over {limit}", self.line, self._file)

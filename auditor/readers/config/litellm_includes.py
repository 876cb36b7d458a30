"""LiteLLM's `include`, followed among the files that were given. No other file is ever opened."""

import posixpath
from collections import deque
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from auditor.readers.config.foreign import Source
from auditor.readers.config.nodes import Node
from auditor.readers.config.redaction import REDACTED


@dataclass(frozen=True)
class Proxy:
    """A file, then those that it includes in the order in which LiteLLM reads them."""

    files: list[str]
    missing: list[Node]


def proxies(roots: Mapping[str, Node], *, by_name_only: bool = False) -> list[Proxy]:
    """One for each file that no other includes. Files that include each other start from the first by name."""
    found = {name: _follow(name, roots, by_name_only) for name in sorted(roots)}
    kept: list[Proxy] = []
    for name, proxy in sorted(found.items(), key=lambda entry: -len(entry[1].files)):
        if not any(name in other.files for other in kept):
            kept.append(proxy)
    return kept


def _follow(first: str, roots: Mapping[str, Node], by_name_only: bool) -> Proxy:
    proxy, pending = Proxy([first], []), deque([first])
    while pending:
        name = pending.popleft()
        others = [other for other in sorted(roots) if other != name]
        for entry in roots[name]["include"].items():
            path = Source().text(entry)
            # Earlier releases did not keep the path, so it stands for the files that were stored beside it.
            named = others if path == REDACTED and not by_name_only else _named(path, (name, first), others)
            if not named:
                proxy.missing.append(entry)
            new = [other for other in named if other not in proxy.files]
            proxy.files.extend(new)
            pending.extend(new)
    return proxy


def _named(path: str, beside: tuple[str, str], files: Collection[str]) -> list[str]:
    places = [posixpath.normpath(posixpath.join(posixpath.dirname(name), path)) for name in beside]
    if exact := [file for place in places for file in files if posixpath.normpath(file) == place]:
        return exact[:1]
    # An absolute path is one of the proxy's machine.
    wanted = posixpath.basename(path) if posixpath.isabs(path) or "/" not in beside[0] else places[0]
    alike = [file for file in files if is_same_file(file, wanted)]
    return alike if len(alike) == 1 else []


def is_same_file(one: str, other: str) -> bool:
    """An upload has no folder, so its name alone must do."""
    return one in (other, posixpath.basename(other)) or posixpath.basename(one) == other


def merged(roots: list[Node], sections: Collection[str]) -> Node:
    """A later file extends a list, and takes the place of any other section."""
    whole: dict[str, Node] = {}
    for root in roots:
        for section in filter(root.has, sections):
            before, node = whole.get(section), root[section]
            if before and isinstance(before.value, list) and isinstance(node.value, list):
                node = replace(before, value=before.value + node.value)
            whole[section] = node
    return Node(roots[0].at, whole)

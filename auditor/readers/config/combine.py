"""Joins configuration files into one configuration, and checks what only the whole can show."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from typing import NoReturn, TypeVar

from auditor import limits
from auditor.core.config import Config, Location
from auditor.core.folding import Fold
from auditor.core.identity import identify
from auditor.readers.config import litellm, native, promptfoo
from auditor.readers.config.litellm_includes import is_same_file, merged, proxies
from auditor.readers.config.nodes import Node, suggest
from auditor.readers.config.overlay import guessed_point, overlay
from auditor.readers.config.redaction import redact
from auditor.readers.config.yaml_tree import parse_tree, tidy
from auditor.readers.records import ConfigFile, TooLargeError, UnreadableError

T = TypeVar("T")
NATIVE, LITELLM, PROMPTFOO = "auditor", "litellm", "promptfoo"
_TELLING_KEYS = {NATIVE: native.SECTIONS, LITELLM: litellm.SECTIONS, PROMPTFOO: promptfoo.SECTIONS}
_READERS = {NATIVE: native.read_native, LITELLM: litellm.read_litellm, PROMPTFOO: promptfoo.read_promptfoo}


@dataclass(frozen=True)
class Part:
    """One file, read. Its `text` is safe to store and show."""

    name: str
    format: str
    text: str
    config: Config
    # The tree of a LiteLLM file's safe text, since a file that includes it changes its meaning.
    root: Node | None = field(default=None, compare=False, repr=False)


def read_part(file: ConfigFile) -> Part:
    if len(file.text.encode(errors="replace")) > limits.MAX_CONFIG_BYTES:
        limit = f"{limits.MAX_CONFIG_BYTES:,} bytes (AUDITOR_MAX_CONFIG_BYTES)"
        raise TooLargeError(f"the configuration is over {limit}", file=file.name)
    # Composed, as names in events are.
    text = unicodedata.normalize("NFC", tidy(file.text))
    tree = parse_tree(text, file.name)
    found = _format_of(tree.root)
    config = _READERS[found](tree.root)
    if found == NATIVE:
        return Part(file.name, found, text, config)
    safe = redact(text, tree.scalars)
    # Only the redacted text is stored, so it must be known to say the same before it is accepted.
    root = tree.root if safe == text else parse_tree(safe, file.name).root
    if safe != text and _READERS[found](root) != config:
        raise UnreadableError("its secrets cannot be removed without changing its meaning", file=file.name)
    return Part(file.name, found, safe, config, root if found == LITELLM else None)


def _format_of(root: Node) -> str:
    """The format with the most sections here. A tie goes to ours, which names what it does not know."""
    return max(_TELLING_KEYS, key=lambda name: sum(root.has(key) for key in _TELLING_KEYS[name]))


def combine(parts: Sequence[Part]) -> Config:
    ours = _join([part for part in parts if part.format == NATIVE])
    theirs = _join(_with_includes([part for part in parts if part.format != NATIVE]))
    if theirs.models and not any(point.live.components for point in ours.points.values()):
        theirs = guessed_point(theirs)
    config = overlay(ours, theirs)
    _check_cycles(config)
    _check_chains(config)
    return config


def _litellm_roots(parts: Iterable[Part]) -> dict[str, Node]:
    return {part.name: part.root for part in parts if part.root is not None}


def _with_includes(parts: Sequence[Part]) -> list[Part]:
    """A LiteLLM file and those that it includes become one part."""
    roots = _litellm_roots(parts)
    joined = [proxy for proxy in proxies(roots) if len(proxy.files) > 1]
    configs = {
        proxy.files[0]: litellm.read_proxy(
            merged([roots[name] for name in proxy.files], litellm.SECTIONS), proxy.missing
        )
        for proxy in joined
    }
    included = {name for proxy in joined for name in proxy.files[1:]}
    return [
        replace(part, config=configs.get(part.name, part.config))
        for part in parts
        if part.name in configs or part.name not in included
    ]


def linked_by_include(stored: Sequence[Part], sent: Sequence[Part]) -> set[str]:
    """The names of the LiteLLM files that belong with those sent: what they include, and what includes them."""
    new = _litellm_roots(sent)
    old = {
        name: root
        for name, root in _litellm_roots(stored).items()
        if not any(is_same_file(name, other) for other in new)
    }
    found = proxies(old | new, by_name_only=True)
    linked = {name for proxy in found if proxy.files[0] in new for name in proxy.files}
    unplaced = new.keys() - linked
    return linked.union(*(proxy.files for proxy in found if unplaced.intersection(proxy.files)))


def _join(parts: Sequence[Part]) -> Config:
    return Config(
        models=_union("the key", ((part.name, part.config.models) for part in parts)),
        aliases=_union("the alias", ((part.name, part.config.aliases) for part in parts)),
        points=_union("the point", ((part.name, part.config.points) for part in parts)),
        rules=_union("the rule", ((part.name, part.config.rules) for part in parts)),
        fold_points=Fold(
            _union("the pattern", ((part.name, part.config.fold_points.rules) for part in parts))
        ),
        fold_components=Fold(
            _union("the pattern", ((part.name, part.config.fold_components.rules) for part in parts))
        ),
        waivers=tuple(waiver for part in parts for waiver in part.config.waivers),
        notes=tuple(dict.fromkeys(note for part in parts for note in part.config.notes)),
    )


def _fail(message: str, at: Location | None) -> NoReturn:
    raise UnreadableError(message, at.line if at else None, at.file if at else None)


def _union(what: str, files: Iterable[tuple[str, Mapping[str, T]]]) -> dict[str, T]:
    union: dict[str, T] = {}
    origins: dict[str, str] = {}
    for file, entries in files:
        for name, entry in entries.items():
            if name in union and union[name] != entry:
                at = getattr(entry, "at", None)
                message = f"{what} {name!r} is also defined in {origins[name]}; keep one"
                raise UnreadableError(message, at.line if at else None, file)
            union[name], origins[name] = entry, file
    return union


def _check_cycles(config: Config) -> None:
    """Keys may fall back on each other, but a name that only ever leads to names reaches no model."""
    targets = {name: (alias,) for name, alias in config.aliases.items()} | {
        key: binding.pool for key, binding in config.models.items()
    }
    # An alias from a model's name to itself says that it is no other model.
    targets = {
        name: to for name, to in targets.items() if to[0].text != name or not identify(name).model or to[1:]
    }
    graph = {
        name: [
            one.text
            for one in onward
            if one.text not in config.models or not (one.literal or one.text == name)
        ]
        for name, onward in targets.items()
    }
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        _fail(
            f"these names form a cycle and reach no model: {' → '.join(cycle[:12])}", targets[cycle[0]][0].at
        )


def _check_chains(config: Config) -> None:
    for point in config.points.values():
        for component in point.components.values():
            chain = [key.text for key in component.keys]
            if chain and not any(map(config.binds, chain)):
                _fail(
                    f"no key of {component.name} ({', '.join(chain)}) is bound in models; "
                    f"{suggest(chain[-1], config.models)}",
                    component.keys[0].at,
                )

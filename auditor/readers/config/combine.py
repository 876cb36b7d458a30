"""Joins configuration files into one configuration, and checks what only the whole can show."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import NoReturn, TypeVar

from auditor import limits
from auditor.core.config import Config, Location
from auditor.readers.config.native import read_native
from auditor.readers.config.nodes import suggest
from auditor.readers.config.yaml_tree import parse_tree
from auditor.readers.records import ConfigFile, TooLargeError, UnreadableError

T = TypeVar("T")
NATIVE = "auditor"


@dataclass(frozen=True)
class Part:
    """One file, read. Its `text` is safe to store and show."""

    name: str
    format: str
    text: str
    config: Config


def read_part(file: ConfigFile) -> Part:
    if len(file.text.encode(errors="replace")) > limits.MAX_CONFIG_BYTES:
        limit = f"{limits.MAX_CONFIG_BYTES:,} bytes (AUDITOR_MAX_CONFIG_BYTES)"
        raise TooLargeError(f"the configuration is over {limit}", file=file.name)
    text = file.text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return Part(file.name, NATIVE, text, read_native(parse_tree(text, file.name).root))


def combine(parts: Sequence[Part]) -> Config:
    config = Config(
        models=_union("the key", ((part.name, part.config.models) for part in parts)),
        aliases=_union("the alias", ((part.name, part.config.aliases) for part in parts)),
        points=_union("the point", ((part.name, part.config.points) for part in parts)),
        rules=_union("the rule", ((part.name, part.config.rules) for part in parts)),
        waivers=tuple(waiver for part in parts for waiver in part.config.waivers),
    )
    _check_cycles(config)
    _check_chains(config)
    return config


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
    graph = {
        name: [
            one.text for one in onward if not one.literal and (one.text != name or name not in config.models)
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

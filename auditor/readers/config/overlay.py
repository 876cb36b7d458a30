"""Lays our own configuration over what other tools' files say. Where both speak, ours wins."""

from dataclasses import replace

from auditor.core.config import Binding, Component, Config, Name, PointConfig
from auditor.core.events import DEFAULT_POINT
from auditor.core.roles import guess_role
from auditor.readers.config.foreign import why_opaque


def overlay(ours: Config, theirs: Config) -> Config:
    # `examiner: examiner` hands a name over to the router.
    aliases = {name: to for name, to in ours.aliases.items() if to.text != name or not theirs.binds(name)}
    ours = replace(ours, aliases=aliases)
    models = {key: _past_ours(one, ours, theirs) for key, one in theirs.models.items() if key not in aliases}
    models |= {key: _handed_over(key, binding, ours, theirs) for key, binding in ours.models.items()}
    points = {name: _merged(point, theirs.points.get(name)) for name, point in ours.points.items()}
    return replace(ours, models=models, points={**theirs.points, **points}, notes=ours.notes + theirs.notes)


def _past_ours(binding: Binding, ours: Config, theirs: Config) -> Binding:
    """A router's alias keeps its real group when we use that group's name for a key that leads back."""
    target = binding.pool[0]
    if target.literal or not (group := theirs.binding(target.text)):
        return binding
    own = ours.models.get(target.text)
    onward = own.pool if own else [ours.aliases[target.text]] if target.text in ours.aliases else []
    if any(
        name.text != target.text and (ours.binds(name.text) or name.text in theirs.models) for name in onward
    ):
        return replace(binding, pool=group.pool)
    return binding


def _handed_over(key: str, binding: Binding, ours: Config, theirs: Config) -> Binding:
    routed = theirs.binding(key)
    if routed is None or all(name.text != key for name in binding.pool):
        return binding
    routed = _past_ours(routed, ours, theirs)
    pool = tuple(member for name in binding.pool for member in (routed.pool if name.text == key else (name,)))
    return Binding(routed.at, pool, binding.fallbacks + routed.fallbacks)


def _merged(ours: PointConfig, theirs: PointConfig | None) -> PointConfig:
    if theirs is None:
        return ours
    return replace(
        ours, components={**theirs.components, **ours.components}, imported=not ours.live.components
    )


def guessed_point(routed: Config) -> Config:
    """Adds a point with a component for each of a router's names that suggests a role."""
    components = {
        key: Component(
            key,
            role,
            binding.at,
            Name(key, binding.at),
            role_guessed=True,
            unresolved_because=next((why_opaque(name.text) for name in binding.pool if name.arbitrary), None),
        )
        for key, binding in routed.models.items()
        if "*" not in key and (role := guess_role(key))
    }
    at = next(iter(routed.models.values())).at
    if not components:
        note = (
            f"{at}: No name suggests a role, so nothing here was compared; declare points beside this file."
        )
        return replace(routed, notes=(*routed.notes, note))
    point = _merged(PointConfig(at, components), routed.points.get(DEFAULT_POINT))
    return replace(routed, points={**routed.points, DEFAULT_POINT: replace(point, imported=True)})

"""The limits on a project's points and components. A name that it has used already is never refused."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta
from functools import cached_property

from django.utils import timezone

from auditor import limits
from auditor.core.config import Config
from auditor.core.events import EVERY_POINT, Event, Label
from auditor.core.folding import suggest_fold
from auditor.core.plain import shorten
from auditor.core.prose import counted, listed
from auditor.store.bulk import batches
from auditor.store.configs import current_config
from auditor.store.models import KnownPoint, Refusal
from auditor.store.spans import derive_everything_later

# Each point's components.
Names = Mapping[str, set[str]]

# The shares of a limit from which a project is warned: of names that look like ids, and of any names.
WARN_OF_IDS, WARN_OF_ANY = 0.05, 0.8
REFUSED_EVENTS_SHOWN_FOR = timedelta(days=7)
_POINTS_WARNED_OF = 3


def names_in(events: Iterable[Event]) -> Names:
    """Whoever gives a label takes no seat, and is not counted."""
    names: dict[str, set[str]] = defaultdict(set)
    for event in events:
        if event.point != EVERY_POINT:
            own = names[event.point]
            if event.component and not isinstance(event, Label):
                own.add(event.component)
    return names


def _known(project_id: int, points: Iterable[str]) -> dict[str, set[str]]:
    rows = KnownPoint.objects.filter(project_id=project_id).values_list("point", "components")
    return {point: set(own) for batch in batches(points) for point, own in rows.filter(point__in=batch)}


def _save(project_id: int, names: Names) -> None:
    KnownPoint.objects.bulk_create(
        [
            KnownPoint(project_id=project_id, point=point, components=sorted(own), component_count=len(own))
            for point, own in sorted(names.items())
        ],
        update_conflicts=True,
        unique_fields=["project", "point"],
        update_fields=["components", "component_count"],
    )


def note_names(project_id: int, names: Names) -> None:
    """Senders do not wait for each other, so together they may pass a limit by one batch each."""
    known = _known(project_id, names)
    new = {point: own for point, own in names.items() if point not in known or not own <= known[point]}
    if new:
        _save(project_id, {point: own | known.get(point, set()) for point, own in new.items()})


def recount(project_id: int, point: str, names: Names) -> None:
    """After a removal, `names` are those of what is left."""
    if point in names:
        _save(project_id, {point: names[point]})
    else:
        KnownPoint.objects.filter(project_id=project_id, point=point).delete()


def _unfolded_points(project_id: int, config: Config) -> set[str]:
    """A name that a rule now folds cannot come again, so it takes no room."""
    points = KnownPoint.objects.filter(project_id=project_id).values_list("point", flat=True)
    return {point for point in points if config.folded_point(point) == point}


def _unfolded_components(point: str, names: Iterable[str], config: Config) -> set[str]:
    return {name for name in names if config.folded_component(point, name) == name}


class Room:
    """Admits the names of one batch, in order, until a limit is reached."""

    def __init__(self, project_id: int, config: Config, points: Iterable[str]) -> None:
        self._project_id, self._config = project_id, config
        self._known = {
            point: _unfolded_components(point, own, config)
            for point, own in _known(project_id, points).items()
        }

    @cached_property
    def _points(self) -> set[str]:
        return _unfolded_points(self._project_id, self._config)

    def refusal(self, names: Names) -> tuple[str, str] | None:
        """The field and the reason. None admits all of the names. What the configuration declares always fits."""
        new = [point for point in names if point not in self._known]
        undeclared = [point for point in new if point not in self._config.points]
        if undeclared and len(self._points) + len(new) > limits.MAX_POINTS:
            return "point", (
                f"the new point {shorten(undeclared[0], 80)!r} is past the limit of "
                f"{counted(limits.MAX_POINTS, 'point')} in a project (AUDITOR_MAX_POINTS)"
            )
        for point, own in names.items():
            known = self._known.get(point, set())
            added = own - known - self._config.point(point).components.keys()
            if added and len(known) + len(added) > limits.MAX_COMPONENTS:
                return "component", (
                    f"the new component {shorten(min(added), 80)!r} of {shorten(point, 80)!r} is past the limit "
                    f"of {counted(limits.MAX_COMPONENTS, 'component')} at a point (AUDITOR_MAX_COMPONENTS)"
                )
        if new:
            self._points.update(new)
        for point, own in names.items():
            self._known.setdefault(point, set()).update(own)
        return None


def _limits() -> list[int]:
    return [limits.MAX_POINTS, limits.MAX_COMPONENTS]


def note_refusal(project_id: int, sort: str, reason: str) -> None:
    Refusal.objects.bulk_create(
        [Refusal(project_id=project_id, sort=sort, reason=reason, at=timezone.now(), limits=_limits())],
        update_conflicts=True,
        unique_fields=["project", "sort"],
        update_fields=["reason", "at", "limits"],
    )


def review_refused_traces(project_id: int, *, starts_pass: bool) -> None:
    """A pass over every trace notes the refusal again if it still holds. New limits call for such a pass."""
    refused = Refusal.objects.filter(project_id=project_id, sort=Refusal.Sort.TRACES).first()
    if refused and starts_pass:
        refused.delete()
    elif refused and refused.limits != _limits():
        derive_everything_later(project_id)


def name_warnings(project_id: int) -> Iterator[str]:
    for refusal in Refusal.objects.filter(project_id=project_id).order_by("sort"):
        if refusal.sort == Refusal.Sort.TRACES:
            yield (
                f"Some traces are stored but not audited: {refusal.reason}. They are tried again when the "
                "configuration changes, or with the first spans under a higher limit."
            )
        elif timezone.now() - refusal.at < REFUSED_EVENTS_SHOWN_FOR:
            yield f"Events were refused, most recently on {refusal.at:%Y-%m-%d at %H:%M} UTC: {refusal.reason}."
    known = KnownPoint.objects.filter(project_id=project_id)
    if known.count() >= WARN_OF_IDS * limits.MAX_POINTS:
        points = _unfolded_points(project_id, current_config(project_id))
        yield from _near_limit("This project", "points", points, limits.MAX_POINTS)
    crowded = known.filter(component_count__gte=WARN_OF_IDS * limits.MAX_COMPONENTS)
    for one in crowded.order_by("-component_count", "point")[:_POINTS_WARNED_OF]:
        names = _unfolded_components(one.point, one.components, current_config(project_id))
        yield from _near_limit(
            f"The point {shorten(one.point, 80)}", "components", names, limits.MAX_COMPONENTS
        )


def _near_limit(owner: str, noun: str, names: set[str], limit: int) -> Iterator[str]:
    standing = f"{owner} has {len(names):,} {noun}, and new ones are refused past {limit:,}."
    found = suggest_fold(names) if len(names) >= WARN_OF_IDS * limit else None
    if found:
        rule = (
            f"{json.dumps(found.pattern, ensure_ascii=False)}: {json.dumps(found.name, ensure_ascii=False)}"
        )
        examples = listed(shorten(name, 80) for name in found.alike[:2])
        also = f" It would also fold {listed(found.also, most=3)}, unless declared." if found.also else ""
        yield (
            f"{standing} Of their names, {len(found.alike):,} seem to hold an id, such as {examples}. If those "
            f"are one {noun[:-1]}, add `fold: {{{noun}: {{{rule}}}}}` to the configuration.{also}"
        )
    elif len(names) >= WARN_OF_ANY * limit:
        yield f"{standing} The limit is AUDITOR_MAX_{noun.upper()}."

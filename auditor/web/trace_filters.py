"""The trace list's filters, all of which live in the address."""

import re
from collections import defaultdict
from typing import TypedDict

from django.http import QueryDict

from auditor.core.rules.registry import RULES
from auditor.core.trace_summaries import VIEWS, tag
from auditor.store.models import Lane, Project
from auditor.store.traces import Cursor, Selection, select_traces
from auditor.web.forms import RangeForm

MOST_FILTERS = 20
MENUS = {
    "component": "Component",
    "role": "Role",
    "model": "Model",
    "verdict": "Verdict",
    "loop": "Loop class",
    "finding": "Finding",
}
_FACETS = (*MENUS, "view", "wrong")


class Menu(TypedDict):
    facet: str
    label: str
    # A text and a value each.
    options: list[tuple[str, str]]
    value: str | None


class ViewLink(TypedDict):
    label: str
    query: str
    is_current: bool


class FilterChip(TypedDict):
    facet: str
    label: str
    value: str
    without: str


class Controls(TypedDict):
    points: list[str]
    menus: list[Menu]
    view: str
    views: list[ViewLink]
    chips: list[FilterChip]


def write_cursor(cursor: Cursor) -> str:
    return f"{cursor[0]}_{cursor[1]}"


def read_cursor(text: str) -> Cursor | None:
    match = re.fullmatch(r"(-?\d{1,18})_(\d{1,18})", text)
    return (int(match[1]), int(match[2])) if match else None


class TraceFilters:
    def __init__(self, project: Project, query: QueryDict) -> None:
        self._project = project
        self.point = query.get("point", "")
        self.words = query.get("q", "").strip()[:200]
        self.days = RangeForm(query)
        pairs = ((facet, value) for facet in _FACETS for value in query.getlist(facet) if value)
        self.chosen = list(dict.fromkeys(pairs))[:MOST_FILTERS]

    def query(self, without: tuple[str, str] | None = None, view: str | None = None) -> str:
        """Only what is set, so that a shared link stays short."""
        pairs = [pair for pair in self.chosen if pair != without and (view is None or pair[0] != "view")]
        pairs += [
            ("point", self.point),
            ("q", self.words),
            *self.days.range_query().items(),
            ("view", view or ""),
        ]
        query = QueryDict(mutable=True)
        for name, value in pairs:
            if value:
                query.appendlist(name, value)
        return query.urlencode()

    def traces(self) -> Selection:
        missed_by = (value for facet, value in self.chosen if facet == "wrong")
        found = select_traces(self._project.id, self.point, (tag(*pair) for pair in self.chosen), missed_by)
        found = found.within(*self.days.bounds())
        return found.mentioning(self.words) if self.words else found

    def controls(self) -> Controls:
        """Menus offer only what occurs, at the chosen point or else at any."""
        results = dict(
            self._project.results.filter(lane=Lane.ANALYSIS).order_by("point").values_list("point", "facets")
        )
        offered: dict[str, set[str]] = defaultdict(set)
        for point, facets in results.items():
            for facet, values in facets.items() if self.point in ("", point) else ():
                offered[facet].update(values)
        findings = {
            one.key: f"{RULES[one.data['rule']].title}, at {one.point}"
            for one in self._project.findings.all()
        }
        current = dict(reversed(self.chosen))
        menus: list[Menu] = []
        for facet, label in MENUS.items():
            values = offered[facet] | ({current[facet]} if facet in current else set())
            options = sorted((findings.get(one, one) if facet == "finding" else one, one) for one in values)
            if options:
                menus.append(
                    {"facet": facet, "label": label, "options": options, "value": current.get(facet)}
                )
        return {
            "points": sorted({*results, self.point} - {""}),
            "menus": menus,
            "view": current.get("view", ""),
            "views": [
                {
                    "label": label,
                    "query": self.query(view=view),
                    "is_current": current.get("view", "") == view,
                }
                for view, label in {"": "All", **VIEWS}.items()
                if view in ("", current.get("view"), *offered["view"])
            ],
            # What no menu shows: a second value of a facet, or the judges behind a heatmap's cell.
            "chips": [
                {
                    "facet": facet,
                    "label": MENUS.get(facet, "Missed by"),
                    "value": value,
                    "without": self.query((facet, value)),
                }
                for facet, value in self.chosen
                if facet == "wrong" or (facet in MENUS and value != current[facet])
            ],
        }

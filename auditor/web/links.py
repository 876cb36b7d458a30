"""Addresses of things that users named. A name can be any text, so it goes in the query, not the path."""

from collections.abc import Sequence
from urllib.parse import urlencode

from django.urls import reverse

from auditor.store.models import Lane, Project


def page_url(project: Project, page: str, **query: str | Sequence[str]) -> str:
    address = reverse(page, args=[project.slug])
    return f"{address}?{urlencode(query, doseq=True)}" if query else address


def facet_values(project: Project, facet: str, point: str | None = None) -> set[str]:
    """The values of a filter for which the trace list has something to show."""
    results = project.results.filter(lane=Lane.ANALYSIS)
    results = results if point is None else results.filter(point=point)
    return {value for facets in results.values_list("facets", flat=True) for value in facets.get(facet, ())}

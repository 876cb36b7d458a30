"""Addresses of things that users named. A name can be any text, so it goes in the query, not the path."""

from urllib.parse import urlencode

from django.urls import reverse

from auditor.store.models import Project


def page_url(project: Project, page: str, **query: str) -> str:
    address = reverse(page, args=[project.slug])
    return f"{address}?{urlencode(query)}" if query else address

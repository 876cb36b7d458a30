"""Template tags for the pages."""

import json
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from typing import Any

from django import template
from django.conf import settings
from django.contrib.auth.models import User
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.timesince import timesince

from auditor.alerts.messages import compose
from auditor.alerts.payloads import Payload
from auditor.core.clock import parse_time, to_datetime
from auditor.core.plain import shorten
from auditor.core.prose import counted
from auditor.core.rules.registry import RULES
from auditor.reports import tags as shared
from auditor.reports.layout import Chart
from auditor.store.projects import visible_projects
from auditor.web.charts import plotly_figure
from auditor.web.glossary import explained, term
from auditor.web.links import page_url

register = template.Library()
register.filters.update(shared.register.filters)
register.filter("rule", lambda rule: RULES[rule])
register.filter("projects", visible_projects)
register.filter("term", term)
# For long lists, where `truncatechars` would be a large part of the page's time.
register.filter("shorten", shorten)
register.filter("explained", explained)

_PLOTLY_VERSION = version("plotly")


@register.simple_tag(takes_context=True)
def page(context: template.Context, view: str, **query: str) -> str:
    return page_url(context["request"].project, view, **query)


@register.simple_tag
def plotly_url() -> str:
    return reverse("plotly", args=[_PLOTLY_VERSION])


@register.filter
def figure_json(chart: Chart) -> str:
    return json.dumps(plotly_figure(chart), separators=(",", ":"))


@register.filter
def when(moment: datetime | int | str | None) -> str:
    """In UTC, which the browser rewrites in the viewer's zone."""
    if moment is None or moment == "":
        return ""
    time = to_datetime(moment if isinstance(moment, int) else parse_time(moment)).astimezone(UTC)
    stamp = time.isoformat(timespec="milliseconds")
    return format_html('<time datetime="{}">{} UTC</time>', stamp, stamp[:16].replace("T", " "))


@register.filter
def ago(moment: datetime) -> str:
    """Django's `timesince` says 0 minutes of anything more recent."""
    seconds = max(1, round((timezone.now() - moment).total_seconds()))
    return f"{counted(seconds, 'second') if seconds < 60 else timesince(moment, timezone.now(), depth=1)} ago"


@register.filter
def thousands(number: Any) -> str:
    return f"{number:,}"


@register.filter
def subject(payload: Payload) -> str:
    return compose(payload, most=0).subject.partition("] ")[2]


@register.filter
def lasting(span: timedelta) -> str:
    seconds = round(span.total_seconds())
    for size, unit in ((86_400, "days"), (3600, "h"), (60, "min")):
        if seconds >= 2 * size:
            return f"{seconds // size} {unit}"
    return f"{seconds} s"


@register.simple_tag
def sso_name() -> str:
    """Empty when single sign-on is off."""
    return settings.OIDC.name if settings.OIDC else ""


@register.filter
def has_sso(user: User) -> bool:
    return settings.OIDC is not None and user.sso_identities.filter(issuer=settings.OIDC.issuer).exists()

"""Template filters that the pages and the HTML report share. They need no Django settings."""

import re

from django import template
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from auditor.reports.layout import Chart, Diagram
from auditor.reports.palette import family_colour
from auditor.reports.svg import to_svg

register = template.Library()
register.filter("colour", family_colour)


@register.filter
def svg(chart: Chart | Diagram) -> SafeString:
    return mark_safe(to_svg(chart))


@register.filter
def whole_counts(text: str) -> str:
    """Keeps `n = 40` on one line."""
    return re.sub(r"\bn = (?=\d)", "n\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}", text)


@register.filter
def ticks(text: str) -> SafeString:
    """Shows `this` as code. Everything else stays text."""
    return mark_safe(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)))

"""Template filters that the pages and the HTML report share. They need no Django settings."""

from django import template
from django.utils.safestring import SafeString, mark_safe

from auditor.reports.layout import Chart
from auditor.reports.palette import family_colour
from auditor.reports.svg import to_svg

register = template.Library()
register.filter("colour", family_colour)


@register.filter
def svg(chart: Chart) -> SafeString:
    return mark_safe(to_svg(chart))

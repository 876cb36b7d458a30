"""One file that works offline: styles inline, charts as SVG, no script."""

from django.template import Context, Engine
from django.utils.safestring import mark_safe

from auditor import paths
from auditor.core.results.report import AuditReport
from auditor.reports.outline import outline
from auditor.reports.seal import sealed

STYLESHEETS = ("tokens.css", "blocks.css", "report.css")


def to_html(report: AuditReport) -> bytes:
    engine = Engine(dirs=[str(paths.TEMPLATES)], builtins=["auditor.reports.tags"])
    styles = "".join((paths.STATIC / "css" / name).read_text(encoding="utf-8") for name in STYLESHEETS)
    context = Context({"outline": outline(report), "styles": mark_safe(styles)}, use_l10n=False, use_tz=False)
    page = engine.get_template("report/report.html").render(context)
    return sealed(report, f"{page}<!-- ".encode(), b" -->\n")

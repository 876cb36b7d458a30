"""For a terminal or a CI log."""

import textwrap
from collections.abc import Iterator

from auditor.core.estimates import Block
from auditor.reports.plain import printable
from auditor.reports.sections.topics import headline_figures
from auditor.reports.summary import verdict_sentence

WIDTH = 100


def _wrapped(text: str, indent: str = "  ", hang: int = 0) -> list[str]:
    return textwrap.wrap(
        printable(text),
        WIDTH,
        initial_indent=indent,
        subsequent_indent=indent + " " * hang,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _finding(finding: Block) -> Iterator[str]:
    severity = "waived" if finding["waived"] else finding["severity"]
    yield printable(f"{severity.upper()}  {finding['rule']} at {finding['point']}")
    yield from _wrapped(finding["summary"])
    yield from _wrapped(f"Fix: {finding['remedy']}", hang=5)
    yield ""


def _lines(report: Block) -> Iterator[str]:
    for finding in report["findings"]:
        yield from _finding(finding)
    for name, point in report["points"].items():
        for _, figure in headline_figures(point):
            yield from _wrapped(f"{name}: {figure.label}: {figure.value} ({figure.detail})", "")
    for gap in report["not_assessed"]:
        yield from _wrapped(f"Not assessed: {gap['rule']} at {gap['point']}: {gap['reason']}", "")
    yield verdict_sentence(report)


def to_text(report: Block) -> bytes:
    return "".join(f"{line}\n" for line in _lines(report)).encode()

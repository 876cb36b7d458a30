"""A trace's spans as an indented list with a bar each, as context for its decisions."""

from collections import defaultdict
from typing import NamedTuple

from auditor.core.spans import Span

MOST_SHOWN = 300
DEEPEST = 12


class SpanRow(NamedTuple):
    span: Span
    depth: int
    ms: str
    # Of its bar, as percentages of the trace's length.
    left: str
    width: str


def span_rows(spans: list[Span]) -> list[SpanRow]:
    """A span whose parent never came is shown as a root."""
    spans = sorted((span for span in spans if not span.is_log), key=lambda span: (span.start, span.id))
    known = {span.id for span in spans}
    children = defaultdict(list)
    for span in spans:
        children[span.parent if span.parent in known else None].append(span)
    start = min((span.start for span in spans), default=0)
    length = max((span.end for span in spans), default=0) - start or 1
    rows: list[SpanRow] = []
    # Spans in a cycle of parents have no root, so every span gets a turn as one.
    stack, seen = [(span, 0) for span in reversed(children[None] + spans)], set()
    while stack and len(rows) < MOST_SHOWN:
        span, depth = stack.pop()
        if (span.trace, span.id) not in seen:
            seen.add((span.trace, span.id))
            lasts = max(0, span.end - span.start)
            left, width = (f"{100 * part / length:.1f}" for part in (span.start - start, lasts))
            rows.append(SpanRow(span, min(depth, DEEPEST), f"{lasts / 1000:,.0f}", left, width))
            stack += [(child, depth + 1) for child in reversed(children[span.id])]
    return rows

"""A trace's spans as an indented list with a bar each, as context for its decisions."""

from collections import defaultdict

from auditor.core.estimates import Block
from auditor.core.spans import Span

MOST_SHOWN = 300
DEEPEST = 12


def span_rows(spans: list[Span]) -> list[Block]:
    """A span whose parent never came is shown as a root."""
    spans = sorted((span for span in spans if not span.is_log), key=lambda span: (span.start, span.id))
    known = {span.id for span in spans}
    children = defaultdict(list)
    for span in spans:
        children[span.parent if span.parent in known else None].append(span)
    start = min((span.start for span in spans), default=0)
    length = max((span.end for span in spans), default=0) - start or 1
    rows: list[Block] = []
    # Spans in a cycle of parents have no root, so every span gets a turn as one.
    stack, seen = [(span, 0) for span in reversed(children[None] + spans)], set()
    while stack and len(rows) < MOST_SHOWN:
        span, depth = stack.pop()
        if (span.trace, span.id) not in seen:
            seen.add((span.trace, span.id))
            lasts = max(0, span.end - span.start)
            bar = {
                "left": f"{100 * (span.start - start) / length:.1f}",
                "width": f"{100 * lasts / length:.1f}",
            }
            rows.append({"span": span, "depth": min(depth, DEEPEST), "ms": f"{lasts / 1000:,.0f}", **bar})
            stack += [(child, depth + 1) for child in reversed(children[span.id])]
    return rows

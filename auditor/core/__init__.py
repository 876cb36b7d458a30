"""The analysis itself: no Django, no I/O and no clock."""

from typing import Any

from auditor.core.results.panel import PanelReport

__all__ = ["panel_report"]


def panel_report(verdicts: Any, truth: Any = None, *, size: int | None = None) -> PanelReport:
    """What a panel is worth, as the `panel` block of the result document.

    `verdicts` maps each judge to its answers, one for each item. A data frame with a column for each judge
    works, and so does an items × judges array. `truth` holds the right answers in the same order. None, NaN
    and empty text are missing. `size` is the odd size of the panel to recommend, by default 3.
    """
    # Imported late, so that auditing a configuration never loads numpy.
    from auditor.core.panel.arrays import table_of
    from auditor.core.panel.figures import table_block

    return table_block(table_of(verdicts, truth), size)

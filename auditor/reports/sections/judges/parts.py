"""What these sections have in common."""

from auditor.core.estimates import Estimate
from auditor.reports.layout import Cell, traces_with
from auditor.reports.sections.cells import sentence

# The other judges are in the table.
MAX_CURVES = 3


def judge_cell(name: str, detail: str = "") -> Cell:
    return Cell(name, detail, traces_with(component=name))


def points(share: float) -> str:
    return f"{100 * share:+.1f}".replace("-", "−")


def cannot_tell(name: str, estimate: Estimate) -> str:
    return f"Cannot tell yet for {name}. {sentence(estimate['reason'].replace('`', ''))}"

"""What these sections have in common."""

from auditor.core.estimates import Estimate
from auditor.reports.sections.cells import sentence

# The other judges are in the table.
MAX_CURVES = 3


def points(share: float) -> str:
    return f"{100 * share:+.1f}".replace("-", "−")


def cannot_tell(name: str, estimate: Estimate) -> str:
    return f"Cannot tell yet for {name}. {sentence(estimate['reason'].replace('`', ''))}"

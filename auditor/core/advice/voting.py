"""Whether the rules about a vote concern a point's judges. It loads no numpy."""

from typing import Literal

from auditor.core.config import CASCADE, MAJORITY
from auditor.core.results.document import StoredBlocks
from auditor.core.results.panel import PanelReport

# What the verdicts and labels show. A server does not know until it has analysed them.
Shown = Literal["nothing", "cascade", "doubt", "pending"]


def combine_of(panel: PanelReport) -> str:
    """Of the judges of one question. With criteria, `decision.combine` joins the questions instead."""
    return panel["advice"]["combine"] if "advice" in panel else MAJORITY


def is_a_vote(panel: PanelReport) -> bool:
    return combine_of(panel) == MAJORITY and shown_by(panel) != "doubt"


def shown_by(panel: PanelReport | None) -> Shown:
    if panel is None or "decision" not in panel:
        return "nothing"
    if "if_all" in panel["decision"]:
        return "doubt"
    return "cascade" if panel["decision"]["combine"] == CASCADE else "nothing"


def shown_in(analysed: StoredBlocks | None) -> Shown:
    return shown_by(analysed.get("panel")) if analysed and "activity" in analysed else "pending"

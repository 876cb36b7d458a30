"""Every rule, in the order of the reference. A new rule is a file and a line here."""

from typing import Any

from auditor.core.analysis import Analysis
from auditor.core.lineup.seats import Lineup
from auditor.core.rules import correlated_panel, repair_not_converging, shared_model, shared_model_key
from auditor.core.rules.base import Rule

# These need only the configuration and each component's latest calls, so they answer at once.
LINEUP_RULES: list[Rule[Lineup]] = [
    shared_model_key.RULE,
    shared_model.RULE,
]

ANALYSIS_GROUPS: dict[str, list[Rule[Analysis]]] = {
    "Panels": [
        correlated_panel.RULE,
    ],
    "Repair": [
        repair_not_converging.RULE,
    ],
}
ANALYSIS_RULES = [rule for rules in ANALYSIS_GROUPS.values() for rule in rules]

GROUPS: dict[str, list[Rule[Any]]] = {"Who checks whom": LINEUP_RULES, **ANALYSIS_GROUPS}
RULES = {rule.id: rule for rules in GROUPS.values() for rule in rules}

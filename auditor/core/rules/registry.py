"""Every rule, in the order of the reference. A new rule is a file and a line here."""

from typing import Any

from auditor.core.analysis import Analysis
from auditor.core.lineup.seats import Lineup
from auditor.core.rules import (
    blind_spot,
    canary_failed,
    candidate_worse,
    checker_failing,
    checker_silent,
    config_drift,
    correlated_panel,
    equivocation,
    eval_weakened,
    false_convergence,
    governance_repaired,
    identical_arms,
    judge_drift,
    judge_uninformative,
    judge_unreliable,
    miscalibrated_confidence,
    model_feeds_guard,
    outlier_evaluator,
    panel_below_best_judge,
    panel_monoculture,
    passed_unchecked,
    position_bias,
    repair_not_converging,
    repair_stuck,
    repairer_sees_score,
    self_grading,
    self_preference,
    shared_family,
    shared_model,
    shared_model_key,
    shared_on_fallback,
    single_extractor,
    thin_corroboration,
    tool_loop,
    unbalanced_arms,
    unbounded_repair,
    unguarded_decision,
    unresolved_model,
    unverified_arms,
    verdicts_unread,
    votes_on_different_input,
    watchdog_recursion,
    watchdog_shares_model,
    watchdog_unreliable,
    watchdog_unsafe_default,
    within_noise,
)
from auditor.core.rules.base import Rule

# These need only the configuration and each component's latest calls, so they answer at once.
LINEUP_RULES: list[Rule[Lineup]] = [
    shared_model_key.RULE,
    shared_model.RULE,
    shared_on_fallback.RULE,
    shared_family.RULE,
    self_grading.RULE,
    watchdog_shares_model.RULE,
    panel_monoculture.RULE,
    single_extractor.RULE,
    unresolved_model.RULE,
    config_drift.RULE,
    unguarded_decision.RULE,
    model_feeds_guard.RULE,
]

# A judge and a repairer get only the strongest of these.
SHARING_RULES = {rule.id for rule in LINEUP_RULES[:4]}

ANALYSIS_GROUPS: dict[str, list[Rule[Analysis]]] = {
    "Is anything checking?": [
        verdicts_unread.RULE,
        checker_failing.RULE,
        checker_silent.RULE,
        passed_unchecked.RULE,
    ],
    "Panels": [
        judge_unreliable.RULE,
        judge_uninformative.RULE,
        correlated_panel.RULE,
        panel_below_best_judge.RULE,
        judge_drift.RULE,
        position_bias.RULE,
        self_preference.RULE,
        blind_spot.RULE,
        equivocation.RULE,
        votes_on_different_input.RULE,
        outlier_evaluator.RULE,
        miscalibrated_confidence.RULE,
        candidate_worse.RULE,
    ],
    "Repair": [
        repair_not_converging.RULE,
        false_convergence.RULE,
        repair_stuck.RULE,
        repairer_sees_score.RULE,
        governance_repaired.RULE,
        eval_weakened.RULE,
        unbounded_repair.RULE,
    ],
    "Watchdogs and corroboration": [
        tool_loop.RULE,
        watchdog_recursion.RULE,
        watchdog_unsafe_default.RULE,
        watchdog_unreliable.RULE,
        thin_corroboration.RULE,
    ],
    "Experiments": [
        identical_arms.RULE,
        canary_failed.RULE,
        unbalanced_arms.RULE,
        unverified_arms.RULE,
        within_noise.RULE,
    ],
}
ANALYSIS_RULES = [rule for rules in ANALYSIS_GROUPS.values() for rule in rules]

GROUPS: dict[str, list[Rule[Any]]] = {"Who checks whom": LINEUP_RULES, **ANALYSIS_GROUPS}
RULES = {rule.id: rule for rules in GROUPS.values() for rule in rules}

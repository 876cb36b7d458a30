from auditor.demo.fill import CONFIG, simulate
from tests.support.inputs import NOW, audited


def test_each_rule_about_judges_has_a_case_and_the_healthy_points_have_none():
    events = simulate(NOW)
    assert len(events) < 20_000
    document = audited(events, CONFIG.read_text())
    raised = {(finding["point"], finding["rule"]) for finding in document["findings"]}
    assert raised >= {
        ("support-answers", "correlated-panel"),
        ("support-answers", "self-preference"),
        ("support-answers", "miscalibrated-confidence"),
        ("agent-builder", "repair-stuck"),
        ("agent-builder", "eval-weakened"),
        ("shared-memory", "thin-corroboration"),
        ("patch-review", "blind-spot"),
        ("patch-review", "equivocation"),
        ("plan-ranking", "outlier-evaluator"),
        ("plan-ranking", "votes-on-different-input"),
    }
    assert not {point for point, _ in raised} & {"sql-assistant", "moderation"}
    panel = document["points"]["support-answers"]["panel"]
    (before,) = panel["periods"]
    assert before["effective_votes"]["value"] > panel["effective_votes"]["value"]

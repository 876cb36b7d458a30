from auditor.core.document import audit
from auditor.demo.fill import CONFIG, simulate, simulate_spans
from auditor.readers.otlp.derive import derive_all
from tests.support.inputs import NOW, audited, config, rules_in


def test_each_rule_about_judges_has_a_case_and_the_healthy_points_have_none():
    events = simulate(NOW)
    assert len(events) < 22_000
    document = audited(events, CONFIG.read_text())
    raised = {(finding["point"], finding["rule"]) for finding in document["findings"]}
    assert raised >= {
        ("support-answers", "correlated-panel"),
        ("support-answers", "self-preference"),
        ("support-answers", "miscalibrated-confidence"),
        ("agent-builder", "repair-stuck"),
        ("agent-builder", "eval-weakened"),
        ("shared-memory", "thin-corroboration"),
        ("call-summaries", "judge-drift"),
        ("patch-review", "blind-spot"),
        ("patch-review", "equivocation"),
        ("plan-ranking", "outlier-evaluator"),
        ("plan-ranking", "votes-on-different-input"),
    }
    assert not {point for point, _ in raised} & {"sql-assistant", "moderation"}
    assert document["points"]["refund-replies"]["panel"]["trials"]["candidate"]["result"] == "better"
    panel = document["points"]["support-answers"]["panel"]
    (before,) = panel["periods"]
    assert before["effective_votes"]["value"] > panel["effective_votes"]["value"]


def test_the_traced_point_is_understood_with_nothing_declared():
    spans, platform = [record.span for record in simulate_spans(NOW)], config(CONFIG.read_text())
    assert "listing-writer" not in platform.points
    assert all(key.startswith("langfuse.") for span in spans for key in span.attributes)
    derived = derive_all(spans, platform)
    roles = {seen.component: seen.role for seen in derived.roles}
    assert roles == {"draft": "generator", "proofread": "judge", "rework": "repairer"}
    document = audit(derived.events, platform, NOW)
    assert {"shared-model", "repair-not-converging"} <= set(rules_in(document))
    coverage = document["points"]["listing-writer"]["coverage"]
    checks = sum(span.name == "proofread" for span in spans)
    assert (coverage["passed"] + coverage["failed"], coverage["unread"]) == (checks, 0)

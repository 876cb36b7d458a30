from auditor.demo.fill import CONFIG, simulate
from tests.support.inputs import NOW, audited


def test_one_watchdog_is_sick_and_the_other_healthy():
    events = [one for one in simulate(NOW) if one.get("point") in ("research-agent", "data-export")]
    assert len(events) < 3000
    document = audited(events, CONFIG.read_text())
    raised = {(finding["point"], finding["rule"]) for finding in document["findings"]}
    rules = {"tool-loop", "watchdog-recursion", "watchdog-unreliable", "watchdog-unsafe-default"}
    assert raised >= {("research-agent", rule) for rule in rules}
    assert "data-export" not in {point for point, _ in raised}
    assert rules <= set(document["points"]["data-export"]["assessed"])

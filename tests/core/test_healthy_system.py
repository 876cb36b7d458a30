"""A whole simulated system with nothing wrong. Set AUDITOR_TEST_RUNS for more seeds, and pass -s for the counts."""

import os
import re

from auditor.core.gate import gate_failures
from tests.support.inputs import audited
from tests.support.scenarios import MODELS, World, healthy_loop, healthy_panel

RUNS = int(os.environ.get("AUDITOR_TEST_RUNS", "3"))
CONFIG = f"""
points:
  review: {{combine: majority}}
  forge:
    components:
      fixer: {{role: repairer, max_attempts: 3}}
  agent:
    components:
      worker: {{role: generator, model: {MODELS[0]}}}
      watchdog: {{role: watchdog, timeout_s: 15, under_lease: false, on_failure: {{lease: renew, budget: intervene}}}}
"""
# The judges are equally good, and every further try mends seven in ten, so each of these would do harm.
HARMFUL = re.compile(r"decide alone|better without|first repeat|allow only|allow no more", re.IGNORECASE)
# Read and found harmless here. A finding of any other rule has to be read too, before it is added.
EXPECTED = {"correlated-panel", "tool-loop", "unguarded-decision", "repair-stuck"}


def supervised_agent(w):
    """The watchdog looks after every three calls, and seldom errs."""
    for run in range(120):
        stuck = w.chance(0.3)
        for look in range(4):
            for call in range(3):
                page = 0 if stuck else 3 * look + call
                w.add("tool", run, component="worker", model=MODELS[0], tool="read", args=page, result=page)
            # Code catches the repeats before the model is asked.
            killed = stuck or w.chance(0.01)
            action = "cancel" if killed else "renew"
            w.add("watchdog", run, component="watchdog", model=MODELS[1], trigger="lease", action=action)
            if killed:
                break
        w.add("end", run, outcome="failure" if killed else "success")
        w.add("label", run, truth="stuck" if stuck else "healthy")


def corroborated_facts(w):
    for fact in range(50):
        agents = w.dice.sample(range(len(MODELS)), w.dice.randint(2, 4))
        evidence = [{"agent": f"a{one}", "session": f"s{fact}-{one}", "model": MODELS[one]} for one in agents]
        w.add("promotion", fact, evidence=evidence)


PARTS = {
    "review": healthy_panel,
    "forge": healthy_loop,
    "agent": supervised_agent,
    "memory": corroborated_facts,
}


def healthy_system(seed):
    for point, build in PARTS.items():
        build(world := World(f"{point} {seed}"))
        yield from (one | {"point": point, "trace": f"{point}-{one['trace']}"} for one in world.events)


def harmful_advice(document):
    points = document["points"]
    advice = [
        f"{one['rule']}: {one['remedy']}"
        for one in document["findings"]
        if one["rule"] not in EXPECTED or HARMFUL.search(one["remedy"])
    ]
    if "keep" in points["review"]["panel"]:
        advice.append("drop a judge")
    repair = points["forge"]["repair"]
    if repair["payoff"]["after"] is not None or repair["budgets"]["first_repeat"]["advice"] == "stop":
        advice.append("make fewer attempts")
    return advice


def test_a_healthy_system_passes_the_gate_and_gets_no_harmful_advice():
    documents = [audited(healthy_system(seed), CONFIG) for seed in range(RUNS)]
    # Passing means little unless each part was really judged.
    judged = {rule for point in documents[0]["points"].values() for rule in point["assessed"]}
    assert {
        "judge-unreliable",
        "repair-not-converging",
        "watchdog-unreliable",
        "thin-corroboration",
    } <= judged
    passed = sum(not gate_failures(document, "high") for document in documents)
    harmful = [advice for document in documents for advice in harmful_advice(document)]
    print(f"passed the gate: {passed} of {RUNS}; harmful advice: {len(harmful)}")
    assert passed >= 0.95 * RUNS
    assert harmful == []

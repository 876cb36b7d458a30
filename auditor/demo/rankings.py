"""Five evaluators score competing plans. One pushes the weakest, and one is sometimes shown a cut copy."""

from auditor.demo.script import Script

EVALUATORS = {
    "architect": "gpt-4o",
    "operator": "claude-sonnet-4-5",
    "analyst": "gemini-2.5-pro",
    "skeptic": "qwen3-32b",
    "advocate": "llama-3.3-70b-instruct",
}
CRITERIA = ("correctness", "cost", "clarity")
PLANS = ("migrates the table in batches", "copies it overnight", "writes to both for a week")


def simulate_rankings(script: Script, tasks: int = 60) -> None:
    for number in range(tasks):
        task = f"plan-{number + 1:04}"
        script.begin("plan-ranking", task, number / tasks)
        merits = [script.random.uniform(4, 7) for _ in PLANS]
        for letter, plan, merit in zip("abc", PLANS, merits, strict=True):
            item = f"{task}-{letter}"
            text = f"Simulated plan that {plan}."
            script.emit("output", item=item, component="planner", model="mistral-large-2407", text=text)
            for name, model in EVALUATORS.items():
                centre = merit if name != "advocate" else 9.5 if merit == min(merits) else 2
                scores = {
                    one: round(min(10, max(0, script.random.gauss(centre, 0.6))), 1) for one in CRITERIA
                }
                seen = f"sim-{item}-cut" if name == "skeptic" and script.chance(0.03) else f"sim-{item}"
                script.emit(
                    "verdict",
                    item=item,
                    task=task,
                    component=name,
                    model=model,
                    scores=scores,
                    input_hash=seen,
                )

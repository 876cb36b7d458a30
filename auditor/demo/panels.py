"""Two panels: one whose judges trip on the same items, and one whose errors are unrelated."""

from auditor.demo.script import Script

# Each judge's model, and its chance of erring on an easy item and on a misleading one.
ANSWER_JUDGES = {
    "accuracy": ("gpt-4o", 0.04, 0.8),
    "grounding": ("gpt-4o", 0.05, 0.78),
    "policy": ("gpt-4o", 0.05, 0.72),
    "second-look": ("claude-sonnet-4-5", 0.03, 0.42),
    "tie-breaker": ("llama-3.3-70b-instruct", 0.12, 0.55),
}
MODERATORS = {
    "text-rules": ("claude-haiku-4-5", 0.09, 0.09),
    "context": ("gemini-2.5-flash", 0.1, 0.1),
    "history": ("qwen3-32b", 0.1, 0.1),
}


def simulate_panels(script: Script, items: int = 500) -> None:
    for point, prefix, judges in (
        ("support-answers", "ticket", ANSWER_JUDGES),
        ("moderation", "post", MODERATORS),
    ):
        for item in range(items):
            script.begin(point, f"{prefix}-{item + 1:04}", item / items)
            good, misleading = script.chance(0.55), script.chance(0.2)
            for judge, (model, *error_rates) in judges.items():
                passes = good != script.chance(error_rates[misleading])
                script.emit("verdict", component=judge, model=model, verdict="pass" if passes else "fail")
            if script.chance(0.8):
                script.emit("label", truth="pass" if good else "fail", by="simulator", sampling="random")

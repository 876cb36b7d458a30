"""The advice as sentences, which the Panel tab and the remedies share."""

from auditor.core.config import CASCADE, MAJORITY
from auditor.core.cost.words import amount
from auditor.core.prose import counted, listed
from auditor.core.results.advice import Advice

QUESTION = "do the judges vote, or must all of them pass? Set the point's `combine` to `majority` or `all`"
IN_DOUBT = f"the labels fit `all` better than a vote, so the judges may check different things: {QUESTION}"


def what_to_do(advice: Advice) -> str:
    if "saves" in advice and (saved := amount(advice["saves"])):
        calls = counted(advice["saves"]["calls"], "call")
        return f"{_change(advice)} Doing without {listed(advice['drop'], most=9)} would have saved {saved}, on {calls}."
    return _change(advice)


def _change(advice: Advice) -> str:
    if advice["conclusion"] == "unknown":
        reason = advice["reason"]
        return f"Drop no judge yet: {'advice ' if reason.startswith('needs') else ''}{reason}."
    judges, combine = advice["fewer"]["judges"], advice["combine"]
    kept, dropped = listed(judges, most=9), listed(advice.get("drop", ()), most=9)
    match advice["conclusion"]:
        case "better" if combine == CASCADE:
            return f"End the cascade after {judges[-1]}: it decides better without {dropped}."
        case "better" if len(judges) == 1:
            return f"Let {kept} decide alone: it does better without {dropped}."
        case "better":
            tie = ", if a tie fails" if combine == MAJORITY and len(judges) % 2 == 0 else ""
            return f"Keep {kept}: they decide better without {dropped}{tie}."
        case "idle":
            return (
                f"Keep {kept}. So far {dropped} never failed anything, and changed no decision. Mend or drop it, "
                "unless it checks for a fault that has not come up yet."
            )
        case "unsettled":
            return f"Drop no judge yet. Keeping only {kept} may do better, and more labels will settle it."
        case "depends":
            return f"Drop no judge yet. Whether fewer would do better depends on this: {QUESTION}."
        case "catches":
            return f"Keep every judge. Fewer would fail less good work, but pass bad work that {kept} cannot stop."
        case "trivial":
            return (
                "Drop no judge. Fewer would make fewer errors, but do not clearly beat passing everything, or "
                "failing everything. Check `false_accept_cost`, and try a better judge as an advisory one."
            )
    if advice["error"] >= advice.get("passing_everything", 1) > 0:
        return (
            "These judges do no better than passing everything, and dropping one is no cure. Try a new judge."
        )
    return "Dropping a judge would not demonstrably help. To do better, try another as an advisory judge."


def points(share: float) -> str:
    return f"{100 * share:+z.1f}".replace("-", "−")


def in_tenths(before: float, after: float) -> tuple[str, str, float]:
    """Two shares, and their difference as it is once they are rounded, so that the three add up."""
    before, after = round(before, 3), round(after, 3)
    return f"{before:.1%}", f"{after:.1%}", after - before

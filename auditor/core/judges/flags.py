"""When a judge's figure or input is bad enough to name. Rules and pages share these, so they load no numpy."""

from auditor.core.estimates import Z
from auditor.core.events import Verdict
from auditor.core.history import History
from auditor.core.results.judges import Calibration, Evaluator
from auditor.core.stats.sequential import critical_z, level
from auditor.core.vocabulary import is_missing

OUTLIER = {"p": 0.05, "ratio": 2.0}
CALIBRATION = {"error": 0.1}
BLIND_SPOT = {"p": 0.05}
# The fewest tasks, confidences and bad items on which each test is made.
MIN_TASKS, MIN_CONFIDENCES, BLIND_ITEMS = 20, 100, 200


def is_outlier(evaluator: Evaluator, evaluators: int, p: float, ratio: float) -> bool:
    """The test alone flags a judge that is only a little noisier, so the distance must be large too."""
    return (
        evaluator["p"] is not None
        and evaluator["p"] <= level(evaluator["untied_tasks"], MIN_TASKS, p) / evaluators
        and evaluator["distance"] >= ratio * evaluator["peer_distance"]
    )


def is_miscalibrated(judge: Calibration, error: float) -> bool:
    """The noise floor is that of a single look, so it is raised for the repeated ones."""
    if judge["ece"] is None:
        return False
    floor = judge["noise_floor"] * critical_z(judge["n"], MIN_CONFIDENCES) / Z
    return judge["ece"] > max(floor, error) + 1e-9


def is_blind(found: float, bad_items: int, p: float) -> bool:
    return found < level(bad_items, BLIND_ITEMS, p)


def hashed_votes(history: History) -> list[list[Verdict]]:
    """For each item on which two judges or more gave an `input_hash`, their first such verdicts."""
    items: dict[tuple[str, int, str | None], dict[str, Verdict]] = {}
    for verdict in history.of(Verdict).where(lambda one: one.input_hash):
        if not is_missing(verdict):
            key = verdict.item, verdict.attempt or 0, verdict.order
            items.setdefault(key, {}).setdefault(verdict.component, verdict)
    return [list(votes.values()) for votes in items.values() if len(votes) > 1]


def on_different_input(items: list[list[Verdict]]) -> list[list[Verdict]]:
    return [votes for votes in items if len({vote.input_hash for vote in votes}) > 1]

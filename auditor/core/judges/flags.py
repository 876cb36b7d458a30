"""When a figure is bad enough to name. Rules and pages share these, so they load no numpy."""

from auditor.core.results.judges import Calibration, Evaluator

OUTLIER = {"p": 0.05, "ratio": 2.0}
CALIBRATION = {"error": 0.1}


def is_outlier(evaluator: Evaluator, evaluators: int, p: float, ratio: float) -> bool:
    """The test alone flags a judge that is only a little noisier, so the distance must be large too."""
    return (
        evaluator["p"] is not None
        and evaluator["p"] <= p / evaluators
        and evaluator["distance"] >= ratio * evaluator["peer_distance"]
    )


def is_miscalibrated(judge: Calibration, error: float) -> bool:
    return judge["ece"] is not None and judge["ece"] > max(judge["noise_floor"], error) + 1e-9

"""The keys that join the `panel` block. Each is absent when the point has no data of its kind."""

from auditor.core.estimates import restate, unknown
from auditor.core.history import History
from auditor.core.judges.authors import self_preferences
from auditor.core.judges.confidence import calibrations, replay
from auditor.core.judges.flags import hashed_votes, on_different_input
from auditor.core.judges.grades import gradings
from auditor.core.judges.pairs import pairings
from auditor.core.judges.repeats import repeat_figures
from auditor.core.judges.scores import compared_scores
from auditor.core.judges.votes import Votes
from auditor.core.results.grades import Grading, Pairing
from auditor.core.results.judges import JudgeBehaviour
from auditor.core.results.panel import JudgeFigures


def add_grades_and_pairs(history: History, judges: dict[str, JudgeFigures], tilt: str | None = None) -> None:
    graded = gradings(history)
    if tilt:
        graded = {name: {"rank_correlation": unknown(tilt)} for name in graded}
    paired = pairings(history)
    for name, judge in judges.items():
        judges[name] = {**judge, **graded.get(name, Grading()), **paired.get(name, Pairing())}


def judge_blocks(history: History, tilt: str | None = None) -> JudgeBehaviour:
    """`tilt` says why the labels are no random sample. These figures cannot be weighted, so they then give that."""
    votes = Votes(history, labelled=not tilt)
    blocks: JudgeBehaviour = {}
    cascades, equivocations = repeat_figures(votes)
    if cascades:
        blocks["cascade"] = cascades
    if equivocations:
        blocks["equivocation"] = equivocations
    if preferences := self_preferences(votes):
        blocks["self_preference"] = preferences
    if calibrated := calibrations(votes):
        blocks["calibration"] = calibrated
    if len(calibrated) > 1:
        blocks["confidence_replay"] = replay(votes)
    if tilt:
        restate({key: block for key, block in blocks.items() if key != "equivocation"}, tilt)
    if scores := compared_scores(votes):
        blocks["scores"] = scores
    if compared := hashed_votes(history):
        blocks["inputs"] = {"compared": len(compared), "differing": len(on_different_input(compared))}
    return blocks

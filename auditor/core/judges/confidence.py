"""Whether stated confidence means anything, for each judge and for the vote."""

from auditor.core.history import ItemKey
from auditor.core.judges.votes import Vote, Votes
from auditor.core.panel.pivot import item_key
from auditor.core.results.judges import Calibration, ConfidenceReplay
from auditor.core.stats.calibration import calibration
from auditor.core.stats.confidence_replay import Ballot, confidence_replay


def calibrations(votes: Votes) -> dict[str, Calibration]:
    if all(verdict.confidence is None for verdict in votes.verdicts.forms):
        return {}
    return {
        name: _calibration(own, votes.truths)
        for name, own in votes.of_judges.items()
        if any(verdict.confidence is not None for verdict, _ in own)
    }


def _calibration(own: list[Vote], truths: dict[ItemKey, str]) -> Calibration:
    """An item counts once, since its repeats are not new evidence."""
    first: dict[ItemKey, tuple[float, bool]] = {}
    for verdict, answer in own:
        if verdict.confidence is not None and (key := item_key(verdict)) in truths:
            first.setdefault(key, (verdict.confidence, answer == truths[key]))
    return calibration([stated for stated, _ in first.values()], [right for _, right in first.values()])


def replay(votes: Votes) -> ConfidenceReplay:
    ballots = []
    for key, cast in votes.of_labelled_items.items():
        stated = [(answer, one.confidence) for one, answer in cast if one.confidence is not None]
        if len(stated) > 1:
            ballots.append(Ballot(votes.truths[key], stated))
    return confidence_replay(ballots)

"""The items of a trial: those to run a candidate on, and those to label next."""

from auditor.core.analysis import Analysis
from auditor.core.columns import np
from auditor.core.columns.rows import Rows
from auditor.core.events import Verdict
from auditor.core.labels import PICKED
from auditor.core.sampling import LabelQueue, item_queue, lots


def queue_name(candidate: str) -> str:
    return f"trial:{candidate}"


def disagreements(analysis: Analysis) -> dict[str, LabelQueue]:
    """The Label page asks about the work as a whole, so a trial on one criterion has no queue."""
    return {
        queue_name(name): item_queue(
            analysis.history,
            waiting,
            f"Label where {name} disagrees",
            f"Only the items on which {name} and the live side disagree move its trial. These labels count "
            "there, and stay out of the other estimates.",
            PICKED,
        )
        for name, trial in analysis.trials.items()
        if not trial.pairing.question and (waiting := trial.to_label)
    }


def labelled_items(analysis: Analysis, question: str) -> Rows[Verdict]:
    """A current live verdict on each item of the labelled sample, in an order that gives no label away."""
    history = analysis.history
    if not (truths := history.truths_by_question.get(question)) or not history.of(Verdict):
        return Rows()
    judged = analysis.current_verdicts.where(history.vote)
    items = judged[truths.in_sample(judged)].last_of_each_attempt()
    return items[np.argsort(lots(history.point, items, "item", items.column("attempt")))] if items else items

"""The keys that join the `panel` block. Each is absent when the point has no data of its kind."""

from auditor.core.estimates import Block
from auditor.core.history import History
from auditor.core.judges.authors import author_blocks
from auditor.core.judges.confidence import confidence_blocks
from auditor.core.judges.inputs import hashed_votes, on_different_input
from auditor.core.judges.repeats import repeat_blocks
from auditor.core.judges.scores import score_blocks
from auditor.core.judges.votes import Votes


def judge_blocks(history: History) -> Block:
    votes = Votes(history)
    blocks = repeat_blocks(votes) | author_blocks(votes) | confidence_blocks(votes) | score_blocks(votes)
    if compared := hashed_votes(history):
        blocks["inputs"] = {"compared": len(compared), "differing": len(on_different_input(compared))}
    return {key: block for key, block in blocks.items() if block}

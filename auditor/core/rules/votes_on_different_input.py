from auditor.core.analysis import Analysis
from auditor.core.events import Verdict
from auditor.core.judges.flags import hashed_votes, on_different_input
from auditor.core.prose import counted, listed
from auditor.core.rules.base import MEDIUM, CannotTell, Outcomes, Rule, Thresholds
from auditor.core.rules.incidents import incident_hit


def check(analysis: Analysis, thresholds: Thresholds) -> Outcomes:
    compared = hashed_votes(analysis.questions)
    if not compared:
        yield CannotTell("needs an item on which two judges give an `input_hash`")
    elif differing := on_different_input(compared):
        votes = [vote for item in differing for vote in item]
        yield incident_hit(
            "",
            votes,
            f"On {len(differing):,} of {counted(len(compared), 'item')}, "
            f"{listed(sorted({vote.component for vote in votes}))} did not all vote on the same input.",
            "Build the input once and hand it to every judge; look for truncation, or a change between their "
            "calls. If the hash covers each judge's own prompt, hash only the work that is judged.",
            occurrences=len(differing),
        )


def applies(analysis: Analysis) -> bool:
    return analysis.has_panel and any(verdict.input_hash for verdict in analysis.history.of(Verdict).forms)


RULE = Rule(
    id="votes-on-different-input",
    title="Judges voted on different input",
    severity=MEDIUM,
    fires_when="The judges of one item and attempt carry different `input_hash` values.",
    why="A majority means something only when all were asked about the same thing.",
    example="One judge gets a draft cut to its context window, and the others get all of it.",
    remedy="Build the input once, and hand the same one to every judge.",
    incident=True,
    topic="panel",
    compares_judges=True,
    applies=applies,
    check=check,
)

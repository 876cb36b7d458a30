"""Guesses the part that a component plays from its name, where nothing declares it."""

import re
from functools import lru_cache

from auditor.core.events import EXTRACTOR, GENERATOR, JUDGE, REPAIRER, WATCHDOG

# A name for someone who acts says more than a name for the act: a `review-writer` writes.
_ACTORS = {
    JUDGE: "judge examiner grader evaluator critic reviewer verifier validator checker scorer rater assessor "
    "referee arbiter juror auditor inspector",
    REPAIRER: "repairer fixer surgeon reviser refiner corrector patcher healer rewriter debugger mender",
    WATCHDOG: "watchdog supervisor monitor overseer watcher sentinel",
    EXTRACTOR: "extractor",
    GENERATOR: "generator writer builder author drafter coder worker solver planner responder creator",
}
_ACTS = {
    JUDGE: "judging examine grade grading eval evaluate evaluation critique review verify verification "
    "validate validation",
    REPAIRER: "repair fix revise refine patch heal rewrite",
    WATCHDOG: "supervise supervision",
    EXTRACTOR: "extract extraction",
    GENERATOR: "generate generation write draft",
}
_VOCABULARIES = [
    {word: role for role, words in table.items() for word in words.split()} for table in (_ACTORS, _ACTS)
]
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


@lru_cache(maxsize=1024)
def guess_role(name: str) -> str | None:
    """Whole words count, so `prefixer` repairs nothing. Of several actors or acts, the last decides."""
    words = [word.lower().removesuffix("s") for word in reversed(_WORD.findall(name))]
    return next((roles[word] for roles in _VOCABULARIES for word in words if word in roles), None)

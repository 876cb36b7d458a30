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
    GENERATOR: "generator writer builder author drafter coder worker solver planner responder creator "
    "router classifier summarizer summariser",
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
_DECIDERS = frozenset(("judge", "examiner", "grader", "evaluator", "verifier", "referee", "arbiter", "juror"))
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


@lru_cache(maxsize=1024)
def guess_role(name: str) -> str | None:
    """Whole words count, so `prefixer` repairs nothing. Of several actors or acts, the last decides."""
    words = _words(name)
    return next((roles[word] for roles in _VOCABULARIES for word in words if word in roles), None)


def names_an_actor(name: str) -> bool:
    """`reviewer` says who it is, where `review` may be what it works on."""
    return not _VOCABULARIES[0].keys().isdisjoint(_words(name))


def names_a_judge(name: str) -> bool:
    """A critic or a reviewer may only comment, but these are there to decide."""
    return guess_role(name) == JUDGE and not _DECIDERS.isdisjoint(_words(name))


def _words(name: str) -> list[str]:
    return [word.lower().removesuffix("s") for word in reversed(_WORD.findall(name))]

"""Whether the judges of an item were shown the same thing."""

from auditor.core.events import Verdict
from auditor.core.history import History
from auditor.core.vocabulary import is_missing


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

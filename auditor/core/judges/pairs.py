"""Whether a judge that is shown a pair in both orders goes by the slot rather than by the answer."""

from typing import NamedTuple

import numpy as np

from auditor.core.columns.rows import Rows
from auditor.core.estimates import unknown
from auditor.core.events import Verdict
from auditor.core.history import History
from auditor.core.panel.model_changes import since_last_change
from auditor.core.panel.pivot import by_judge
from auditor.core.results.grades import Pairing
from auditor.core.rules.base import EXAMPLES
from auditor.core.stats.paired import paired_test
from auditor.core.words import fold

_TIES = ("tie", "draw", "equal", "same", "both", "neither", "0")
FIRST, TIE, SECOND, OTHER = 1, 0, -1, 2


class _Game(NamedTuple):
    # The same for both orders of a pair.
    question: tuple[str | None, str, str]
    swapped: bool
    winner: int


def pairings(history: History) -> dict[str, Pairing]:
    verdicts = history.of(Verdict)
    if not any(one.order for one in verdicts.forms):
        return {}
    return {
        name: _pairing(games)
        for name, own in by_judge(verdicts).items()
        if (games := since_last_change(history, own).where(_game))
    }


def _game(verdict: Verdict) -> _Game | None:
    shown = [fold(answer) for answer in (verdict.order or "").split(">")]
    if len(shown) != 2 or shown[0] == shown[1] or verdict.verdict is None or verdict.error is not None:
        return None
    said = fold(verdict.verdict)
    is_tie = said.startswith(_TIES) or "=" in said
    winner = {shown[0]: FIRST, shown[1]: SECOND}.get(said, TIE if is_tie else OTHER)
    return _Game((verdict.criterion, min(shown), max(shown)), shown[0] > shown[1], winner)


def _pairing(verdicts: Rows[Verdict]) -> Pairing:
    kinds, codes = verdicts.coded(_game)
    games = [game for game in kinds if game]
    winners = np.array([game.winner for game in games])[codes]
    if 2 * (winners == OTHER).sum() > len(winners) or not np.isin(winners, (FIRST, SECOND)).any():
        return {"position_bias": unknown("its verdicts do not name the answers that `order` lists")}
    questions = {question: place for place, question in enumerate({game.question: 0 for game in games})}
    items = np.unique(verdicts.keys, return_inverse=True)[1]
    pairs = items * len(questions) + np.array([questions[game.question] for game in games])[codes]
    # Sorted, the first verdicts in the two orders of a pair are neighbours.
    keys, rows = np.unique(2 * pairs + np.array([game.swapped for game in games])[codes], return_index=True)
    both = np.flatnonzero(np.diff(keys // 2) == 0)
    one, other = winners[rows[both]], winners[rows[both + 1]]
    first, second = (rows[both[(one == slot) & (other == slot)]] for slot in (FIRST, SECOND))
    examples = verdicts[np.sort(max(first, second, key=len))[::-1]].names("trace")[:EXAMPLES]
    return {
        "position_bias": paired_test(len(first), len(second), len(both), of="pairs in both orders").effect,
        "slot_wins": {"pairs": len(both), "first": len(first), "second": len(second), "traces": examples},
    }

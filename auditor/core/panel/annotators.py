"""Annotators' agreement with each other, and each judge's with them."""

from itertools import combinations

import numpy as np

from auditor.core.analysis import Analysis
from auditor.core.columns import Array
from auditor.core.columns.rows import Rows
from auditor.core.estimates import proportion
from auditor.core.events import Verdict
from auditor.core.history import History
from auditor.core.labels import PICKED, UNNAMED, Opinions, sampling_of
from auditor.core.results.annotators import Annotated, AnnotatorAgreement, AnnotatorPair, Concord
from auditor.core.stats.accuracy import share
from auditor.core.stats.agreement import cohen_kappa
from auditor.core.stats.outcomes import MISSING

MIN_SHARED = 30
# Pairs are formed among those with the most shared items.
MOST_PEOPLE = 20


class _Shared:
    """The labels of the items that several annotators labelled, with each item numbered afresh."""

    def __init__(self, opinions: Opinions) -> None:
        # A picked label was given for what the judges or the other labels said.
        kept = ~opinions.labels.mask(lambda one: sampling_of(one) == PICKED)
        named = np.array([name != UNNAMED for name in opinions.people])[opinions.who]

        def labels_of_item(rows: Array) -> Array:
            counts: Array = np.bincount(opinions.items[rows], minlength=len(opinions.keys))[opinions.items]
            return counts

        # Beside several people's labels, one without a name is likely what they settled on.
        kept &= named | (labels_of_item(kept & named) < 2)
        kept &= labels_of_item(kept) > 1
        places, self.items = np.unique(opinions.items[kept], return_inverse=True)
        self.keys, self.who, self.said = opinions.keys[places], opinions.who[kept], opinions.said[kept]
        self.people, self.values = opinions.people, opinions.values
        self.sizes = np.bincount(self.items)

    def pairs(self) -> list[AnnotatorPair]:
        counts = np.bincount(self.who)
        busiest = [
            one for one in np.argsort(-counts, kind="stable")[:MOST_PEOPLE] if counts[one] >= MIN_SHARED
        ]
        columns = {}
        for person in busiest:
            own, column = self.who == person, np.full(len(self.keys), MISSING, np.int32)
            column[self.items[own]] = self.said[own]
            columns[self.people[person]] = column
        pairs: list[AnnotatorPair] = []
        for by in combinations(sorted(columns), 2):
            both = (columns[by[0]] != MISSING) & (columns[by[1]] != MISSING)
            if (shared := int(both.sum())) >= MIN_SHARED:
                one, other = (columns[name][both] for name in by)
                agreement = proportion(int((one == other).sum()), shared)
                pairs.append({"by": list(by), "kappa": cohen_kappa(one, other), "agreement": agreement})
        return pairs

    def _shares(self, rows: Array) -> Array:
        """Of each label among those of some items. Every item weighs the same."""
        weights = (rows / self.sizes)[self.items]
        return np.bincount(self.said, weights, len(self.values)) / int(rows.sum())

    def with_each_other(self) -> Concord:
        cells, votes = np.unique(self.items * len(self.values) + self.said, return_counts=True)
        alike = np.bincount(cells // len(self.values), votes * (votes - 1)) / (self.sizes * (self.sizes - 1))
        shares = self._shares(np.ones(len(self.keys), bool))
        return _concord(alike, float(shares @ shares))

    def with_judge(self, history: History, verdicts: Rows[Verdict]) -> Concord | None:
        """By its first answer to each item."""
        verdicts = verdicts[np.isin(verdicts.keys, self.keys)]
        keys, firsts = np.unique(verdicts.keys, return_index=True)
        if len(keys) < MIN_SHARED:
            return None
        words, codes = verdicts[firsts].coded(history.vote)
        # An answer that no annotator gave has the place after theirs.
        places = {value: place for place, value in enumerate(self.values)}
        answers = np.full(len(self.keys), MISSING)
        answers[np.searchsorted(self.keys, keys)] = np.array(
            [places.get(word or "", len(places)) for word in words]
        )[codes]
        answered = answers != MISSING
        alike = np.bincount(self.items, answers[self.items] == self.said) / self.sizes
        own = np.bincount(answers[answered], minlength=len(places))[: len(places)] / len(keys)
        return _concord(alike[answered], float(own @ self._shares(answered)))


def _concord(alike: Array, chance: float) -> Concord:
    kappa = None if np.isclose(chance, 1) else (float(alike.mean()) - chance) / (1 - chance)
    return {"agreement": share(alike), "kappa": kappa}


def annotator_blocks(analysis: Analysis) -> Annotated:
    history = analysis.history
    pairs: list[AnnotatorPair] = []
    summaries: list[AnnotatorAgreement] = []
    for question, opinions in sorted(history.opinions.items()):
        if len(opinions.people) < 2 or len((shared := _Shared(opinions)).keys) < MIN_SHARED:
            continue
        votes = analysis.current_verdicts.where(history.vote).by(history.question).get(question, Rows())
        judges = {
            judge: found
            for judge, own in sorted(votes.by(lambda one: one.component).items())
            if question in history.truths_by_question and (found := shared.with_judge(history, own))
        }
        own_pairs = shared.pairs()
        overall = shared.with_each_other()
        summaries.append({"agreement": overall["agreement"], "kappa": overall["kappa"], "judges": judges})
        for entry in (*own_pairs, summaries[-1]) if question else ():
            entry["criterion"] = question
        pairs += own_pairs
    return {"annotators": pairs, "annotator_agreement": summaries} if summaries else {}

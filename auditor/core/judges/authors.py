"""Compares how a judge treats its own model's bad work with how it treats that of others."""

from collections import Counter, defaultdict

from auditor.core.columns import np
from auditor.core.columns.rows import Rows, one_key
from auditor.core.columns.segments import numbering
from auditor.core.events import NO_MODEL, Output, Repair, Verdict
from auditor.core.history import History
from auditor.core.identity import Identity
from auditor.core.judges.votes import Vote, Votes
from auditor.core.results.judges import SelfPreference
from auditor.core.rules.base import EXAMPLES
from auditor.core.stats.self_preference import Judged, self_preference
from auditor.core.vocabulary import FAIL, PASS


def self_preferences(votes: Votes) -> dict[str, SelfPreference]:
    """Only a judge that met its own model's work has an entry."""
    history = votes.history
    judging = {model.key for form in votes.verdicts.forms if (model := history.model(form))}
    writing = {history.model(form) for form in (*history.of(Repair).forms, *history.of(Output).forms)}
    writing |= {history.identify(form.author_model) for form in votes.verdicts.forms if form.author_model}
    if judging.isdisjoint(model.key for model in writing if model):
        return {}
    authors = _Authors(history)
    own_models: dict[str, set[str]] = defaultdict(set)
    gates = votes.period.where(lambda verdict: history.vocabulary.answer(verdict) in (PASS, FAIL))
    for (judge, model), own in gates.by(lambda verdict: (verdict.component, history.model(verdict))).items():
        if model and any(_is_own(model, author) for author in authors.among(own)):
            own_models[judge].add(model.key)
    if not own_models:
        return {}
    judged: dict[tuple[str, bool], list[Judged]] = defaultdict(list)
    for key, cast in votes.of_labelled_items.items():
        if votes.truths[key] == FAIL and (author := authors.of(cast[0][0])):
            for group, output in _against_peers(history, cast, author).items():
                judged[group].append(output)
    return {
        name: {
            **self_preference(judged[name, True], judged[name, False]),
            "models": sorted(models),
            "traces": _favoured(judged[name, True]),
        }
        for name, models in sorted(own_models.items())
    }


class _Authors:
    """A revision is its repairer's work, unless an output or a verdict says whose it is."""

    def __init__(self, history: History) -> None:
        models: dict[Identity | None, int] = numbering(None)
        stated = history.of(Verdict).where(lambda verdict: verdict.author_model)
        keys, codes = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
        for drafts, author_of in (
            (history.of(Repair), history.model),
            (history.of(Output), history.model),
            (stated, lambda verdict: history.identify(verdict.author_model or "")),
        ):
            if known := drafts.where(author_of):
                found, places = known.coded(author_of)
                keys.append(known.keys)
                codes.append(np.array([models[model] for model in found])[places])
        self._models, self._names = list(models), history.events.columns.codes
        # Backwards, so that the last word on each draft stands.
        self._keys, lasts = np.unique(np.concatenate(keys)[::-1], return_index=True)
        self._codes = np.append(np.concatenate(codes)[::-1][lasts], 0)

    def among(self, verdicts: Rows[Verdict]) -> list[Identity]:
        codes = np.flatnonzero(np.bincount(self._codes[verdicts.find(self._keys)]))
        return [model for code in codes.tolist() if (model := self._models[code])]

    def of(self, verdict: Verdict) -> Identity | None:
        key = one_key(self._names[verdict.item], verdict.attempt or 0)
        place = int(self._keys.searchsorted(key))
        return self._models[self._codes[place]] if key in self._keys[place : place + 1] else None


def _is_own(judge: Identity | None, author: Identity) -> bool:
    return judge is not None and judge.key == author.key != NO_MODEL


def _kin(model: Identity | None) -> str | None:
    """None for code, a person or an unknown model, which are not known to be related to anything."""
    return None if model is None or model.key == NO_MODEL else model.family or model.key


def _against_peers(history: History, cast: list[Vote], author: Identity) -> dict[tuple[str, bool], Judged]:
    """By judge, and by whether the output is its own."""
    votes = [(one, history.model(one), answer == PASS) for one, answer in cast if answer in (PASS, FAIL)]
    seats = Counter(_kin(model) for _, model, _ in votes)
    accepts = Counter(_kin(model) for _, model, accepted in votes if accepted)
    judged = {}
    for verdict, model, accepted in votes:
        if _kin(model) is None:
            continue
        related = {_kin(model), _kin(author)} - {None}
        if peers := len(votes) - sum(seats[kin] for kin in related):
            share = (accepts.total() - sum(accepts[kin] for kin in related)) / peers
            judged[verdict.component, _is_own(model, author)] = Judged(accepted, share, verdict.trace)
    return judged


def _favoured(own: list[Judged]) -> list[str]:
    """Where the judge accepted its own bad work and most peers did not."""
    return list(dict.fromkeys(one.trace for one in own if one.accepted and one.peers < 0.5))[:EXAMPLES]

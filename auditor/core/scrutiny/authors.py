"""Compares how a judge treats its own model's bad work with how it treats that of others."""

from collections import Counter, defaultdict

from auditor.core.estimates import Block
from auditor.core.events import NO_MODEL, Output, Repair, Verdict
from auditor.core.history import History, ItemKey
from auditor.core.identity import Identity
from auditor.core.panel.pivot import item_key
from auditor.core.rules.base import EXAMPLES
from auditor.core.scrutiny.votes import Vote, Votes
from auditor.core.stats.self_preference import Judged, self_preference
from auditor.core.vocabulary import FAIL, PASS


def author_blocks(votes: Votes) -> Block:
    """Only a judge that met its own model's work has an entry."""
    history, authors = votes.history, _authors(votes.history)
    if not authors:
        return {}
    own_models: dict[str, set[str]] = defaultdict(set)
    for verdict in votes.period:
        author = authors.get(item_key(verdict))
        is_gate = history.vocabulary.answer(verdict) in (PASS, FAIL)
        if author and is_gate and _is_own(history.model(verdict), author):
            own_models[verdict.component].add(author.key)
    if not own_models:
        return {}
    judged: dict[tuple[str, bool], list[Judged]] = defaultdict(list)
    for key, cast in votes.of_labelled_items.items():
        if votes.truths[key] == FAIL and key in authors:
            for group, output in _against_peers(history, cast, authors[key]).items():
                judged[group].append(output)
    judges = {
        name: self_preference(judged[name, True], judged[name, False])
        | {"models": sorted(models), "traces": _favoured(judged[name, True])}
        for name, models in sorted(own_models.items())
    }
    return {"self_preference": judges}


def _authors(history: History) -> dict[ItemKey, Identity]:
    """A revision is its repairer's work, unless an output or a verdict says whose it is."""
    authors = {}
    for event in (*history.of(Repair), *history.of(Output)):
        if model := history.model(event):
            authors[event.item, event.attempt or 0] = model
    for verdict in history.of(Verdict):
        if verdict.author_model:
            authors[item_key(verdict)] = history.identify(verdict.author_model)
    return authors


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

import random
import uuid

import pytest

from auditor.core.folding import Fold, suggest_fold
from auditor.core.lineup import sharing
from auditor.readers.records import UnreadableError
from tests.support.inputs import audited, config, event, found

RANDOM = random.Random(1)


def pod():
    return "".join(RANDOM.choices("bcdfghjklmnpqrstvwxz2456789", k=5))


@pytest.mark.parametrize(
    ("make", "pattern", "name"),
    [
        (lambda: f"checkout-7d9f8b6c5-{pod()}", "checkout-*", "checkout"),
        (lambda: f"judge {uuid.UUID(int=RANDOM.getrandbits(128))}", "judge *", "judge"),
        (
            lambda: f"POST /orders/{RANDOM.randrange(10**6)}/review",
            "POST /orders/*/review",
            "POST /orders-review",
        ),
        (lambda: f"worker{RANDOM.randrange(10**6)}", "worker*", "worker"),
    ],
)
def test_the_suggested_rule_folds_every_name_with_an_id(make, pattern, name):
    names = {make() for _ in range(200)}
    suggestion = suggest_fold({*names, "billing"})
    assert (suggestion.pattern, suggestion.name, len(suggestion.alike)) == (pattern, name, len(names))
    assert {Fold({pattern: name}).name(one) for one in (*names, "billing")} == {name, "billing"}


def test_a_suggestion_says_what_else_it_would_fold():
    assert suggest_fold({"checkout-api", *(f"checkout-{pod()}" for _ in range(9))}).also == ["checkout-api"]


def test_neither_words_nor_models_are_taken_for_ids():
    assert suggest_fold({"tone", "facts", "safety", "style", "length", "format"}) is None
    assert suggest_fold({"gpt-4", "gpt-4o", "gpt-4.1", "gpt-5", "gpt-5.1", "gpt-4-0613"}) is None


def test_the_longest_pattern_wins_and_a_declared_name_stays():
    rules = config("{fold: {points: {'a-*': a, 'a-b-*': a-b}}, points: {a-real: {}}}")
    assert list(map(rules.folded_point, ["a-1", "a-b-1", "a-b", "a-real", ""])) == [
        "a",
        "a-b",
        "a-b",
        "a-real",
        "",
    ]


@pytest.mark.parametrize(
    "rules", ["{points: {a: b}}", "{points: {'a*': 'b*'}}", "{point: {}}", "{points: {'a*': }}"]
)
def test_a_rule_that_cannot_work_is_refused(rules):
    with pytest.raises(UnreadableError):
        config(f"fold: {rules}")


def test_seats_with_ids_in_their_names_are_compared_by_model(monkeypatch):
    compared, overlaps = [], sharing.pair_overlaps
    monkeypatch.setattr(sharing, "pair_overlaps", lambda *pair: compared.append(pair) or overlaps(*pair))
    events = [
        event(kind, f"{kind}-{number}", model, trace=str(number), **fields)
        for number in range(120)
        for kind, model, fields in (
            ("verdict", "gpt-4o" if number % 2 else "claude-sonnet-4-5", {"verdict": "fail"}),
            ("repair", "gpt-4o", {}),
        )
    ]
    document = audited(events)
    [finding] = found(document, "shared-model")
    assert len(finding["components"]) == 60 + 120
    assert max(len(compared), len(document["points"]["forge"]["models"]["checks"])) < 2 * len(events)

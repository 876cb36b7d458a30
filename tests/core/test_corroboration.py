import pytest

from tests.support.inputs import audited, doubts, event, found, is_quiet

RULE = "thin-corroboration"


def promotion(*sightings, **fields):
    evidence = [dict(zip(("agent", "session", "model"), one.split(), strict=False)) for one in sightings]
    return event("promotion", evidence=evidence, **fields)


def block_of(events):
    return audited(events)["points"]["forge"]["corroboration"]


@pytest.mark.parametrize("sightings", [("a 1", "a 2"), ("a 1", "A 2"), ("a 1", "b 1"), ("a",), ()])
def test_repeats_are_not_witnesses_whatever_the_sender_counts(sightings):
    assert found(audited([promotion(*sightings, attrs={"agents": 5})]), RULE)


def test_the_point_sets_how_many_are_enough():
    events = [promotion("a 1", "b 2")]
    assert is_quiet(audited(events), RULE)
    assert found(audited(events, "points: {forge: {min_agents: 3}}"), RULE)


@pytest.mark.parametrize("unclear", [promotion("a", "b"), event("promotion")])
def test_evidence_without_names_cannot_be_judged(unclear):
    document = audited([unclear])
    assert doubts(document, RULE)
    assert not found(document, RULE)


def test_two_spellings_are_one_extractor():
    (fact,) = block_of([promotion("a 1 gpt-4o", "b 2 openai/gpt-4o-2024-08-06")])["facts"]
    assert (fact["agents"], fact["sessions"], fact["models"], fact["standing"]) == (2, 2, 1, "one_model")


def test_the_list_is_capped_with_the_thin_facts_first():
    block = block_of(
        [promotion("a 1", "b 2", item=f"f{n}") for n in range(60)] + [promotion("a 1", item="thin")]
    )
    assert (block["facts"][0]["item"], len(block["facts"]), block["left_out"]) == ("thin", 50, 11)

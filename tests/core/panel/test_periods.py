import pytest

from auditor.core.clock import DAY
from auditor.core.config import Binding, Component, Config, Location, Name, PointConfig
from tests.core.panel.votes import block_of, simulated_votes, vote

AT = Location("auditor.yaml", 1)


def before():
    return simulated_votes(150, ("m1", "m2", "old"), phi=0.8)


def after(start=150):
    return simulated_votes(120, ("m1", "m2", "new"), phi=0.0, start=start)


def period_sizes(models, config=None):
    """One judge, served by the model of each letter in turn. A dash is a call that names none."""
    events = [
        vote(f"i{n}", "a", model=None if model == "-" else f"m-{model}") for n, model in enumerate(models)
    ]
    block = block_of(events, config)
    return [period["items"] for period in [*block["periods"], block]]


@pytest.mark.parametrize("order", ["item", "component"])
def test_a_change_of_model_starts_a_period_that_is_never_pooled(order):
    block = block_of(sorted(before() + after(), key=lambda event: getattr(event, order)))
    [earlier] = block["periods"]
    assert (earlier["judges"]["c"]["model"], block["judges"]["c"]["model"]) == ("old", "new")
    assert earlier["effective_votes"] == block_of(before())["effective_votes"]
    assert block["effective_votes"] == block_of(after())["effective_votes"]
    assert block["since"] is earlier["until"] is None


def test_times_say_which_panel_is_current_whatever_arrived_last():
    old, new = before(), after()
    for event in old + new:
        event.time = DAY if event.item < "i0150" else 2 * DAY
    block = block_of(new + old)
    assert (block["judges"]["c"]["model"], block["since"]) == ("new", "1970-01-03T00:00:00Z")
    assert block["periods"][0]["until"] == "1970-01-02T00:00:00Z"


def test_items_judged_again_by_a_new_model_count_in_both_periods():
    block = block_of(before() + [event for event in after(start=0) if event.component == "c"])
    assert (block["periods"][0]["items"], block["items"], block["complete"]) == (150, 120, 120)
    assert block["judges"]["c"]["models"] == ["new"]


def test_two_judges_that_change_together_make_one_period_despite_a_gap():
    events = simulated_votes(50, ("m1", "m2", "m3")) + simulated_votes(40, ("m4", "m5", "m3"), start=50)[1:]
    block = block_of(events)
    assert ([period["items"] for period in block["periods"]], block["items"]) == ([50], 40)


@pytest.mark.parametrize(
    ("models", "sizes"),
    [
        pytest.param("a" * 30 + "b" * 20 + "c" * 2, [30, 20, 2], id="two changes"),
        pytest.param("ab" * 30, [60], id="a pool"),
        pytest.param("z" + "ab" * 30 + "c", [62], id="a pool with rare members"),
        pytest.param("a" * 50 + "b" * 30 + "a" * 5, [85], id="an outage"),
        pytest.param("ab" * 30 + "c" * 40, [60, 40], id="a pool is replaced"),
        pytest.param("a" * 100 + "ba" * 3 + "b" * 90, [103, 93], id="a gradual rollout"),
        pytest.param("aaaaaaaafa" * 5 + "bbbbbbbbfb" * 4, [50, 40], id="one fallback throughout"),
        pytest.param("-aa-bb-", [4, 3], id="calls without a model"),
    ],
)
def test_a_change_is_told_from_models_that_alternate(models, sizes):
    assert period_sizes(models) == sizes


def test_a_declared_fallback_is_no_change():
    judge = Component("a", "judge", AT, keys=(Name("judge", AT),))
    binding = Binding(AT, (Name("m-a", AT),), fallbacks=(Name("m-b", AT),))
    config = Config(models={"judge": binding}, points={"p": PointConfig(components={"a": judge})})
    assert period_sizes("a" * 30 + "b" * 30, config) == [60]


def test_a_pool_that_the_events_ask_for_by_key_is_no_change():
    config = Config(models={"judges": Binding(AT, (Name("m1", AT), Name("m2", AT)))})
    events = [vote(f"i{n}", "a", model="m1" if n < 30 else "m2", model_key="judges") for n in range(60)]
    block = block_of(events, config)
    assert (block["periods"], block["judges"]["a"]["models"]) == ([], ["m1", "m2"])


def test_two_names_for_one_model_are_no_change():
    assert period_sizes("a" * 30 + "b" * 30, Config(aliases={"m-b": Name("m-a", AT)})) == [60]


def test_only_the_latest_periods_are_kept():
    assert period_sizes([number for number in range(1, 31) for _ in range(number)]) == list(range(10, 31))

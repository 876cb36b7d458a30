import numpy as np

from tests.support.inputs import audited, doubts, event, found, is_quiet

RULE = "panel-below-best-judge"
WORDS = ("fail", "pass")


def audited_panel(items, rates):
    errors = np.random.default_rng(0).random((items, len(rates))) < rates
    return audited(
        event("verdict", judge, trace=f"t{item}", verdict=WORDS[item % 2 ^ wrong], truth=WORDS[item % 2])
        for item, row in enumerate(errors)
        for judge, wrong in zip("abc", row, strict=True)
    )


def test_weak_judges_that_outvote_a_strong_one_are_found():
    [finding] = found(audited_panel(600, [0.45, 0.02, 0.45]), RULE)
    assert finding["remedy"].startswith("Let b decide alone")
    assert finding["evidence"]["held_out_gain"]["high"] < 0


def test_equal_judges_are_cleared():
    assert is_quiet(audited_panel(200, [0.2] * 3), RULE)


def test_too_few_labels_cannot_tell():
    reasons = doubts(audited_panel(199, [0.45, 0.02, 0.45]), RULE)
    assert reasons == ["needs 200 labelled items; has 199"]

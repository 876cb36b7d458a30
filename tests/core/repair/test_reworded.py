from tests.support.inputs import audited, doubts, event, found


def loops(checks_of, count=30):
    """`checks_of(n)` gives the defects of each check of a loop. None is a pass."""
    return [
        one
        for n in range(count)
        for attempt, defects in enumerate(checks_of(n))
        for one in [
            *[event("repair", "fixer", "gpt-4o", trace=f"r{n}")] * bool(attempt),
            event("verdict", "tests", "none", trace=f"r{n}", verdict=not defects, defects=defects),
        ]
    ]


def prose(n):
    return [[f"Wrong refund window, wording {n}.{size}.{k}" for k in range(size)] for size in (1, 2, 3)]


def test_defects_that_never_recur_do_not_class_a_loop():
    document = audited(loops(lambda n: prose(n) if n % 3 else [*prose(n), None]))
    classes = document["points"]["forge"]["repair"]["classes"]
    assert {name: count for name, count in classes.items() if count} == {"converged": 10, "unknown": 20}
    assert "stable" in doubts(document, "repair-stuck")[0]
    assert "Send stable `defects`" in found(document, "repair-not-converging")[0]["remedy"]


def test_a_rare_stuck_loop_among_defects_that_are_each_items_own_is_still_found():
    document = audited(loops(lambda n: [[f"line {n}"], None if n else [f"line {n}"]], 100))
    assert document["points"]["forge"]["repair"]["classes"]["stalled"] == 1
    assert found(document, "repair-stuck")


def test_defects_that_recur_only_across_loops_are_stable():
    document = audited(loops(lambda _: [["a"], ["b", "c"]]))
    assert document["points"]["forge"]["repair"]["classes"]["regressing"] == 30

from auditor.store import segments
from auditor.store.results import result_document
from tests.support.inputs import audited
from tests.support.stored import run_jobs, send


def loop(number):
    """The first record nothing, and the next keep their tokens in `attrs`, as format 1 stored them."""
    used = {"input_tokens": 100 + number, "output_tokens": number}
    used = {} if number < 10 else {"attrs": used} if number < 20 else used
    common = {"point": "p", "trace": f"t{number}", "model": "gpt-4o", **used}
    steps = [
        ("verdict", "fail"),
        ("repair", None),
        ("verdict", "pass" if number % 3 else "fail"),
        ("end", None),
    ]
    return [
        (common if kind != "end" else {"point": "p", "trace": f"t{number}"})
        | {"kind": kind, "id": f"e{number}-{seq}", "seq": seq, "component": kind, "verdict": verdict}
        for seq, (kind, verdict) in enumerate(steps)
    ]


def test_the_server_gives_the_commands_cost(project, monkeypatch):
    monkeypatch.setattr(segments, "SEGMENT_EVENTS", 16)
    events = [event for number in range(30) for event in loop(number)]
    for part in events[:90], events[90:]:
        send(project, part)
        run_jobs()
    cost = result_document(project)["points"]["p"]["cost"]
    assert cost == audited(events)["points"]["p"]["cost"]
    assert (cost["output_tokens"], cost["unrecorded_calls"]) == (3 * sum(range(10, 30)), 30)
    assert 0 < cost["wasted_usd"] < cost["usd"]

import json
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from auditor.client import Auditor, CanaryFailed, Stats, fields, prompt_hash
from auditor.readers.fields import ADDED, CHECKS_BY_KIND
from tests.support.server import run_auditor

ARMS = {"off": False, "on": True}


@pytest.fixture
def auditor(tmp_path):
    with Auditor(file=tmp_path / "events") as auditor:
        yield auditor


@pytest.fixture
def written(auditor, tmp_path):
    def read(*names):
        assert auditor.flush()
        events = map(json.loads, (tmp_path / "events").read_text().splitlines())
        return [tuple(map(event.get, names)) for event in events]

    return read


def test_importing_loads_only_the_standard_library():
    code = "import sys; old = set(sys.modules); import auditor.client; print(*set(sys.modules) - old)"
    loaded = run_auditor("-c", code, program=[sys.executable], check=True).stdout.split()
    others = {name for name in loaded if name.split(".")[0] not in sys.stdlib_module_names}
    assert {name for name in others if not name.startswith("auditor.client")} == {"auditor"}


@pytest.mark.parametrize("kind", ["output", "verdict", "label", "repair", "tool", "watchdog", "promotion"])
def test_each_call_takes_the_fields_that_the_server_reads(kind):
    typed = {*getattr(fields, kind.title()).__annotations__, *getattr(Auditor, kind).__annotations__}
    assert typed - {"fields", "return"} == set(CHECKS_BY_KIND[kind]) - {"time", "seq", *ADDED}


def test_attempts_are_numbered_for_each_item(auditor, written):
    with auditor.trace("forge", "r1") as run:
        run.repair(item="a")
        run.verdict("fail", item="b")
        run.repair(item="a")
        run.verdict("pass", item="a")
        run.label("pass", item="a")
    assert written("attempt") == [(1,), (0,), (2,), (2,), (None,), (0,)]
    assert written("kind", "point", "trace", "outcome")[-1] == ("end", "forge", "r1", "finished")


def test_a_trace_ends_once_and_lets_an_exception_through(auditor, written):
    with pytest.raises(KeyError), auditor.trace("forge"):
        raise KeyError
    with auditor.trace("forge") as run:
        run.end("success")
    assert written("outcome") == [("failure",), ("success",)]


def test_any_value_is_copied_at_the_call(auditor, written):
    class Broken:
        def __str__(self):
            raise RuntimeError

    args = [float("nan"), {2, 1}, b"\xff", np.float32(0.5), Broken(), {(1,): 2}]
    args.append(args)
    auditor.tool("search", args=args)
    args.clear()
    assert written("args") == [
        ([None, [1, 2], "\\xff", 0.5, "<unreadable Broken>", {"(1,)": 2}, "<circular>"],)
    ]


def test_threads_share_a_trace(auditor, written):
    with ThreadPoolExecutor(8) as pool:
        run = auditor.trace("forge")
        list(pool.map(lambda _: run.repair(), range(2000)))
    assert sorted(written("attempt")) == [(n + 1,) for n in range(2000)]
    assert len(set(written("id"))) == len(set(written("seq"))) == 2000


def test_stamps_keep_their_order_when_the_clock_steps_back(auditor, written, monkeypatch):
    auditor.output()
    monkeypatch.setattr("time.time_ns", lambda: 1)
    auditor.output()
    assert all(first < second for first, second in zip(*written("id", "time", "seq"), strict=True))


def test_without_a_destination_it_warns_once(monkeypatch, caplog):
    monkeypatch.delenv("AUDITOR_URL", raising=False)
    auditor = Auditor()
    auditor.output()
    auditor.output()
    assert (len(caplog.records), auditor.stats) == (1, Stats(dropped=2))


def test_a_prompt_hash_ignores_only_the_order_of_keys():
    assert (
        prompt_hash({"a": 1, "b": "x"}) == prompt_hash({"b": "x", "a": 1}) != prompt_hash({"a": 1, "b": "x "})
    )


def test_a_canary_passes_in_both_directions(auditor, written):
    auditor.canary(lambda arm, marker: [{"content": marker * ARMS[arm]}], experiment="e", arms=ARMS)
    assert written("arm", "expected", "found") == [("on", True, True), ("off", False, False)]


@pytest.mark.parametrize(("shown", "message"), [(True, "leaked into.*'off'"), (False, "never reached.*'on'")])
def test_a_failed_canary_is_recorded_and_raises(auditor, written, shown, message):
    with pytest.raises(CanaryFailed, match=message):
        auditor.canary(lambda _, marker: marker * shown, experiment="e", arms=ARMS)
    assert written("found") == [(shown,), (shown,)]


def test_a_canary_needs_both_directions(auditor):
    with pytest.raises(ValueError, match="must not"):
        auditor.canary(lambda _, marker: marker, experiment="e", arms={"on": True})

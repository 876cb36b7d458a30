"""What deriving costs where spans are large, where a trace is, and where traces trickle in."""

import json
import time
from collections.abc import Callable, Iterator

from auditor.core.spans import Span
from benchmarks.results import Result
from benchmarks.running import auditor, peak_mib, send, settle, workers, workers_cpu
from tests.support.applications import PROTOBUF, as_request, call, runs
from tests.support.server import Api, Server

TRACES, HUGE, TRICKLE_SECONDS = 400, 20_000, 30


def _send(api: Api, *batches: list[Span]) -> None:
    bodies = (as_request(spans).body for spans in batches)
    send(f"{api.url}/v1/traces", {**api.headers, "Content-Type": PROTOBUF}, bodies, senders=1)


def _peak_with_prompts(database: str, chars: int) -> float:
    """The quick worker's, when the whole past is derived again after a change of the configuration."""
    with auditor(database) as server:
        api, parts = server.api("prompts"), [{"type": "text", "content": "word " * (chars // 5)}]
        prompt = json.dumps([{"role": "user", "parts": parts}])
        for number in range(1, TRACES + 1):
            span = call(number, 1, "writer", "Hello.")
            span.attributes["gen_ai.input.messages"] = prompt
            _send(api, [span])
        settle(api)
        api.put("/api/v1/config", data="points: {bot: {}}").raise_for_status()
        settle(api)
        return max(peak_mib(one.pid) for one in workers(server, "quick"))


def _trickle(server: Server, api: Api, spans_at: Callable[[int], list[Span]]) -> tuple[float, float]:
    """The CPU-seconds of the quick and of the slow worker, while a request arrives each second."""
    settle(api)
    quick, slow = workers_cpu(server, "quick"), workers_cpu(server, "slow")
    for second in range(TRICKLE_SECONDS):
        _send(api, spans_at(second))
        time.sleep(1)
    return workers_cpu(server, "quick") - quick, workers_cpu(server, "slow") - slow


def _calls(trace: int, first: int, count: int) -> list[Span]:
    return [call(trace, place, "writer", f"Part {place}.") for place in range(first, first + count)]


def measure(database: str) -> Iterator[Result]:
    large, small = (_peak_with_prompts(database, chars) for chars in (1_000_000, 1000))
    yield Result("Peak memory with prompts of 1 MB", large, small, "MiB", at_most=2)
    with auditor(database) as server:
        api = server.api("loops")
        _send(api, runs(range(1, TRACES)))
        loops = _trickle(server, api, lambda second: runs([TRACES + second]))
        yield Result("A loop a second, both workers", sum(loops), TRICKLE_SECONDS, "CPU-s", at_most=0.5)
        settle(api)
        api = server.api("huge")
        _send(api, *(_calls(1, first, 1000) for first in range(1, HUGE, 1000)))
        settle(api)
        new, _ = _trickle(server, other := server.api("new"), lambda second: _calls(second + 1, 1, 10))
        settle(other)
        quick, slow = _trickle(server, api, lambda second: _calls(1, HUGE + 1 + 10 * second, 10))
        yield Result("A huge trace that grows, quick worker", quick, new, "CPU-s", at_most=2)
        yield Result("A huge trace that grows, slow worker", slow, TRICKLE_SECONDS, "CPU-s", at_most=0.5)

"""Seeded, simulated events of about 400 bytes, as an agent platform would send them."""

import hashlib
import itertools
import random
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any

import msgspec

Fields = dict[str, Any]

BATCH = 1000
JUDGES = {
    "strict": "gpt-4o-2024-08-06",
    "careful": "claude-sonnet-4-5",
    "quick": "gemini-2.5-flash",
    "open": "llama-3.3-70b-instruct",
    "small": "mistral-large-2411",
}
_WORDS = ("refund", "policy", "tool", "answer", "customer", "order", "missing", "correct", "schema", "test")
_DEFECTS = [f"{one} {other}" for one in _WORDS[:4] for other in _WORDS[4:]]


def review(rng: random.Random) -> Iterator[Fields]:
    """Five judges who err together on hard items. A third of the items have a label."""
    is_good, error_rate = rng.random() < 0.6, rng.choice((0.05, 0.05, 0.05, 0.6))
    for judge, model in JUDGES.items():
        says = "pass" if is_good != (rng.random() < error_rate) else "fail"
        yield {"kind": "verdict", "component": judge, "model": model, "verdict": says}
    if rng.random() < 1 / 3:
        yield {"kind": "label", "truth": "pass" if is_good else "fail", "sampling": "random"}


def forge(rng: random.Random) -> Iterator[Fields]:
    """A repair loop whose judge and repairer share a model."""
    yield {"kind": "output", "component": "builder", "model": "claude-sonnet-4-5"}
    judge = {"kind": "verdict", "component": "examiner", "model": "gpt-4o"}
    defects = rng.sample(_DEFECTS, rng.randrange(3))
    for attempt in range(4):
        yield judge | ({"verdict": "fail", "defects": defects} if defects else {"verdict": "pass"})
        if not defects or attempt == 3:
            break
        yield {"kind": "repair", "component": "surgeon", "model": "openai/gpt-4o-2024-08-06"}
        defects = [defect for defect in defects if rng.random() < 0.5]
    yield {"kind": "end", "outcome": "exhausted" if defects else "success"}


def agent(rng: random.Random) -> Iterator[Fields]:
    """Tool calls under a watchdog. One run in fifty loops."""
    loops = rng.random() < 0.02
    for step in range(8):
        call = {"tool": "search", "args": {"page": 0 if loops else step}, "result": "none"}
        yield {"kind": "tool", "component": "worker", "model": "claude-sonnet-4-5", **call}
    action = "cancel" if loops else "renew"
    yield {"kind": "watchdog", "component": "minder", "model": "gemini-2.5-flash", "action": action}
    yield {"kind": "end", "outcome": "failure" if loops else "success"}


Run = Callable[[random.Random], Iterator[Fields]]
PLATFORM: tuple[Run, ...] = (review, review, review, review, forge, forge, agent)
ONE_PANEL: tuple[Run, ...] = (review,)


def events(runs: tuple[Run, ...] = PLATFORM, *, hashed: bool = False, apart: float = 0.5) -> Iterator[Fields]:
    """Endless, so many seconds apart from ten days ago. Ids grow with time, unless `hashed`."""
    rng, counter, start = random.Random(9), itertools.count(), time.time() - 10 * 86_400

    def name(kind: str, number: int) -> str:
        plain = f"{kind}-{number:026d}"
        return hashlib.sha256(plain.encode()).hexdigest()[:32] if hashed else plain

    for trace, run in enumerate(itertools.cycle(runs)):
        for fields in run(rng):
            number = next(counter)
            yield fields | {
                "id": name("event", number),
                "time": datetime.fromtimestamp(start + number * apart, UTC).isoformat(),
                "point": run.__name__,
                "trace": name("trace", trace),
                "text": " ".join(rng.choices(_WORDS, k=24)),
            }


def bodies(source: Iterator[Fields], count: int) -> list[bytes]:
    """The next `count` events, as the bodies of requests."""
    encode = msgspec.json.Encoder().encode_lines
    return [encode(list(itertools.islice(source, BATCH))) for _ in range(count // BATCH)]

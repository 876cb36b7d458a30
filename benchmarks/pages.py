"""How long the pages take, as a signed-in browser asks for them."""

import time
from collections.abc import Iterator
from statistics import median, quantiles

import requests

from benchmarks.results import Result
from benchmarks.running import seconds_until
from tests.support.server import Server

REQUESTS = 60
ABSENT = "q=xylophone"
_FILTERS = (
    *("", "point=agent", "component=surgeon", "role=watchdog", "model=gpt-4o", "verdict=fail"),
    *("loop=stalled", "view=disagreed", "view=all-wrong", "view=looping", "view=repair-stuck"),
    *("wrong=strict&wrong=quick", "role=repairer&view=looping", "view=fell-back", "until=2001-01-01"),
    *("q=refund", ABSENT),
)
_SEARCHES = {
    "an absent word": ABSENT,
    "a rare word and a common one": "q=0000001017+refund",
    "two common words": "q=refund+surgeon",
    "two common words that never meet": "q=surgeon+minder",
    "two absent letters": "q=zq",
}


class Browser:
    def __init__(self, server: Server, slug: str) -> None:
        self._origin, self._base = server.url, f"/p/{slug}/"
        self._session = requests.Session()
        self._session.trust_env = False
        self._session.get(server.new_link()).raise_for_status()

    def _get(self, path: str) -> str:
        answer = self._session.get(self._origin + path, allow_redirects=False)
        assert answer.status_code == 200, (path, answer.status_code)
        return answer.text

    def load_ms(self, page: str) -> float:
        start = time.perf_counter()
        self._get(self._base + page)
        return 1000 * (time.perf_counter() - start)

    def lists(self, trace: str) -> bool:
        return f"{trace}<" in self._get(f"{self._base}traces/")

    def wait_for_index(self) -> None:
        seconds_until(lambda: "data-indexing" not in self._get(f"{self._base}traces/?{ABSENT}"), every=1)


def _addresses(finding: str) -> dict[str, dict[str, str]]:
    """By kind of page, then by what to call it."""
    tabs = {"panel": "review", "repair": "forge", "models": "forge", "watchdog": "agent"}
    filters = {f"`{query}`" if query else "unfiltered": query for query in _FILTERS}
    filters["a finding"] = f"finding={finding}"
    return {
        "Overview": {"": ""},
        "Point": {f"{tab} tab": f"point/?name={name}&tab={tab}" for tab, name in tabs.items()},
        "Trace list": {name: f"traces/?{query}" for name, query in filters.items()},
        "Trace": {
            "alone": f"trace/?id=trace-{4:026d}",
            "from a filtered list": f"trace/?id=trace-{6:026d}&list=view%3Dlooping",
        },
    }


def _p95_ms(page: str, *browsers: Browser) -> list[float]:
    """In turns, so that a slow moment of the machine hits both sides. The first turn only warms up."""
    turns = [[browser.load_ms(page) for browser in browsers] for _ in range(REQUESTS + 1)]
    return [quantiles(times, n=20)[-1] for times in zip(*turns[1:], strict=True)]


def measure(large: Browser, small: Browser, finding: str) -> Iterator[Result]:
    for browser in large, small:
        browser.wait_for_index()
    for kind, pages in _addresses(finding).items():
        results = [
            Result(
                f"{kind}, worst of {len(pages)} ({name})" if name else kind,
                *_p95_ms(page, large, small),
                "p95 ms",
                at_most=2,
            )
            for name, page in pages.items()
        ]
        yield max(results, key=lambda result: result.ratio)
    yield from searches(large, small)


def searches(large: Browser, small: Browser) -> Iterator[Result]:
    for what, query in _SEARCHES.items():
        turns = [[one.load_ms(f"traces/?{query}") for one in (large, small)] for _ in range(15)]
        yield Result(
            f"Searching to the end for {what}", *map(median, zip(*turns, strict=True)), "ms", at_most=3
        )

"""How long the pages take, as a signed-in browser asks for them."""

import re
import time
from statistics import quantiles

import requests

from tests.support.server import Api, Server

REQUESTS = 60
ABSENT = "q=xylophone"
_FILTERS = (
    *("", "point=agent", "component=surgeon", "role=watchdog", "model=gpt-4o", "verdict=fail"),
    *("loop=stalled", "view=disagreed", "view=all-wrong", "view=looping", "view=repair-stuck"),
    *("wrong=strict&wrong=quick", "role=repairer&view=looping", "view=fell-back", "until=2001-01-01"),
    *("q=refund", ABSENT),
)
_FURTHER = re.compile(r'data-searching[^>]*hx-get="([^"]+)"')


class Browser:
    def __init__(self, server: Server, api: Api, slug: str) -> None:
        self._api, self._origin, self._base = api, server.url, f"/p/{slug}/"
        self._session = requests.Session()
        self._session.trust_env = False
        self._session.get(server.new_link()).raise_for_status()

    def _get(self, path: str) -> str:
        answer = self._session.get(self._origin + path, allow_redirects=False)
        assert answer.status_code == 200, (path, answer.status_code)
        return answer.text

    def _p95_ms(self, page: str) -> float:
        times = []
        for _ in range(REQUESTS + 1):
            start = time.perf_counter()
            self._get(self._base + page)
            times.append(1000 * (time.perf_counter() - start))
        return quantiles(times[1:], n=20)[-1]

    def p95_ms(self) -> dict[str, dict[str, float]]:
        """By kind of page, then by address."""
        finding = self._api.audit()["findings"][0]["id"]
        tabs = ("review&tab=panel", "forge&tab=repair", "forge&tab=models", "agent&tab=watchdog")
        kinds = {
            "Overview": [""],
            "Point": [f"point/?name={tab}" for tab in tabs],
            "Trace list": [f"traces/?{query}" for query in (*_FILTERS, f"finding={finding}")],
            "Trace": [f"trace/?id=trace-{4:026d}", f"trace/?id=trace-{6:026d}&list=view%3Dlooping"],
        }
        return {kind: {page: self._p95_ms(page) for page in pages} for kind, pages in kinds.items()}

    def whole_search_ms(self) -> float:
        """The page goes on searching older traces by itself. This follows it to the end."""
        start, text = time.perf_counter(), self._get(f"{self._base}traces/?{ABSENT}")
        while further := _FURTHER.search(text):
            text = self._get(further[1].replace("&amp;", "&"))
        return 1000 * (time.perf_counter() - start)

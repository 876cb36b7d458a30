"""A delivery in words, for people."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from auditor.alerts.payloads import News, Payload
from auditor.core.plain import printable, shorten
from auditor.core.prose import listed
from auditor.core.rules.base import rank


class Message(NamedTuple):
    subject: str
    body: str


def _headline(news: News) -> str:
    status = {
        "opened": news["severity"].capitalize(),
        "reopened": f"{news['severity'].capitalize()}, again",
        "changed": f"Now {news['severity']}, was {news['previous_severity']}",
        "resolved": "Resolved",
    }[news["event"]]
    return f"{status}: {news['title']}, at {shorten(news['point'], 80)}"


def worst(findings: list[News]) -> News | None:
    live = (news for news in findings if news["event"] != "resolved")
    return max(live, key=lambda news: rank(news["severity"]), default=None)


def compose(payload: Payload, most: int, inert: Callable[[str], str] = str) -> Message:
    """Tells of `most` findings, worst first. `inert` keeps users' text from acting in the medium."""

    def plain(text: str) -> str:
        return inert(printable(shorten(text, 600)))

    data = payload["data"]
    project = plain(
        data["project"] + " (simulated)" * (data["simulated"] and "simulated" not in data["project"])
    )
    if not data["findings"]:
        return Message(f"[{project}] Test from Byzantine Auditor", f"This channel works.\n{data['url']}")
    # Only the last word on each finding counts, or sorting could put it before an earlier one.
    latest = {news["id"]: news for news in data["findings"]}.values()
    findings = sorted(latest, key=lambda news: (news["event"] == "resolved", -rank(news["severity"])))
    subject = plain(_headline(findings[0]))
    if len(findings) > 1:
        counts = Counter(news["event"] for news in findings[1:])
        subject += f" (also {listed(f'{count} {event}' for event, count in counts.items())})"
    paragraphs = []
    for news in findings[:most]:
        lines = [f"{_headline(news)} ({news['rule']})"]
        lines += [news["summary"], f"What to change: {news['remedy']}"] if news["event"] != "resolved" else []
        paragraphs.append("\n".join([*map(plain, lines), f"Evidence: {news['url']}"]))
    if len(findings) > most:
        paragraphs.append(f"And {len(findings) - most} more: {data['url']}findings/")
    return Message(f"[{project}] {subject}", "\n\n".join(paragraphs))

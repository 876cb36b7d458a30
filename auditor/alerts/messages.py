"""A delivery in words, for people."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from auditor.alerts.payloads import ENDINGS, News, Payload
from auditor.core.plain import printable, shorten
from auditor.core.prose import listed
from auditor.core.rules.base import rank

# The findings that a chat message names, and the widths to which it cuts a line when room is short.
_MOST_IN_CHAT = 5
_WIDTHS = (600, 250, 80)


class Paragraph(NamedTuple):
    lines: list[str]
    link: str
    url: str


class Message(NamedTuple):
    subject: str
    paragraphs: list[Paragraph]

    @property
    def body(self) -> str:
        return "\n\n".join("\n".join([*one.lines, f"{one.link}: {one.url}"]) for one in self.paragraphs)


def headline(news: News) -> str:
    severity = news["severity"].capitalize()
    if waiver := news.get("waiver"):
        status = f"{severity}, waiver {waiver}"
    else:
        status = {
            "opened": severity,
            "reopened": f"{severity}, again",
            "changed": f"Now {news['severity']}, was {news['previous_severity']}",
        }.get(news["event"], news["event"].capitalize())
    return f"{status}: {news['title']}, at {shorten(news['point'], 80)}"


def project_name(payload: Payload) -> str:
    data = payload["data"]
    return data["project"] + " (simulated)" * (data["simulated"] and "simulated" not in data["project"])


def last_words(payload: Payload) -> list[News]:
    """Worst first. Only the last word on each finding counts, or sorting could put it before an earlier one."""
    latest = {news["id"]: news for news in payload["data"]["findings"]}.values()
    return sorted(latest, key=lambda news: (news["event"] in ENDINGS, -rank(news["severity"])))


def worst(payload: Payload) -> News | None:
    return next((news for news in last_words(payload) if news["event"] not in ENDINGS), None)


def compose(
    payload: Payload,
    most: int,
    inert: Callable[[str], str] = str,
    *,
    in_full: int | None = None,
    width: int = _WIDTHS[0],
) -> Message:
    """Names `most` findings, and explains all or `in_full` of them. `inert` keeps users' text from acting."""

    def plain(text: str) -> str:
        return inert(printable(shorten(text, width)))

    project, url, findings = plain(project_name(payload)), payload["data"]["url"], last_words(payload)
    if not findings:
        works = Paragraph(["This channel works."], "Project", url)
        return Message(f"[{project}] Test from Byzantine Auditor", [works])
    subject = plain(headline(findings[0]))
    if len(findings) > 1:
        counts = Counter(news["event"] for news in findings[1:])
        subject += f" (also {listed(f'{count} {event}' for event, count in counts.items())})"
    paragraphs = []
    for place, news in enumerate(findings[:most]):
        lines = [f"{headline(news)} ({news['rule']})"]
        if news["event"] not in ENDINGS and (in_full is None or place < in_full):
            lines += [news["summary"], f"What to change: {news['remedy']}"]
        paragraphs.append(Paragraph([*map(plain, lines)], "Evidence", news["url"]))
    if len(findings) > most:
        link = f"And {len(findings) - most} more" if most else "Findings"
        paragraphs.append(Paragraph([], link, f"{url}findings/"))
    return Message(f"[{project}] {subject}", paragraphs)


def fitted(payload: Payload, fits: Callable[[Message], bool], inert: Callable[[str], str] = str) -> Message:
    """The fullest message that fits. It explains fewer findings, then names fewer, and never cuts a link."""
    drafts = (
        compose(payload, most, inert, in_full=in_full, width=width)
        for width in _WIDTHS
        for most in range(_MOST_IN_CHAT, 0, -1)
        for in_full in range(most, 0, -1)
    )
    return next(filter(fits, drafts), None) or compose(payload, 0, inert, width=_WIDTHS[-1])

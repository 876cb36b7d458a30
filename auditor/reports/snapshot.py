"""A report is a result document, together with what it is a report of and the hash of both."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Unpack

import msgspec

from auditor import __version__
from auditor.core.clock import to_rfc3339
from auditor.core.config import Config, RuleConfig, Waiver
from auditor.core.events import Event
from auditor.core.results.document import ResultDocument
from auditor.core.results.findings import Finding
from auditor.core.results.report import AuditReport, EventSpan, ListedWaiver, ReportDetails, ReportRecord
from auditor.core.rules.registry import RULES
from auditor.core.waivers import covers, describe_waiver
from auditor.reports.changes import changes_since
from auditor.reports.seal import content_hash
from auditor.reports.sections.topics import headline_figures

EXCERPTS_A_FINDING = 3
EXCERPT_CHARS = 600

FindEvent = Callable[[str], Event | None]


def event_span(times: Iterable[int]) -> EventSpan:
    known = list(times)
    first, last = (to_rfc3339(end(known)) if known else None for end in (min, max))
    return {"count": len(known), "from": first, "to": last}


def make_report(
    document: ResultDocument,
    subject: str,
    config: Config,
    *,
    resolved: Sequence[Finding] = (),
    quote: FindEvent | None = None,
    previous: AuditReport | None = None,
    **details: Unpack[ReportDetails],
) -> AuditReport:
    """Events' text is quoted only when `quote` is given. It is compared with `previous`, and supersedes it
    only if both cover the same range.
    """
    record: ReportRecord = {
        "subject": subject,
        "number": None,
        "simulated": False,
        "product_version": __version__,
        "rule_versions": {rule.id: rule.version for rule in RULES.values()},
        "rule_thresholds": {
            rule.id: {**rule.thresholds, **config.rules.get(rule.id, RuleConfig()).thresholds}
            for rule in RULES.values()
            if rule.thresholds
        },
        "config_version": None,
        "range": None,
        "events": None,
        "supersedes": {"number": previous["report"]["number"], "sha256": previous["sha256"]}
        if previous and previous["report"]["range"] == details.get("range")
        else None,
        "quotes_events": quote is not None,
        **details,
    }
    report: AuditReport = {
        **document,
        "report": record,
        "resolved": list(resolved),
        "waivers": list(_waivers(document, config.waivers)),
        "excerpts": dict(_excerpts([*document["findings"], *resolved], quote)) if quote else {},
        "headlines": [
            {"point": name, "label": figure.label, "text": figure.value, "detail": figure.detail}
            for name, point in document["points"].items()
            for _, figure in headline_figures(point)
        ],
        "changes": None,
        "sha256": "",
    }
    report["changes"] = changes_since(previous, report) if previous else None
    # Hashed as a reader of the JSON will get it.
    content: AuditReport = msgspec.json.decode(msgspec.json.encode(report))
    return {**content, "sha256": content_hash(content)}


def _waivers(document: ResultDocument, configured: Sequence[Waiver]) -> Iterator[ListedWaiver]:
    for finding in document["findings"]:
        if waiver := finding.get("waiver") or finding.get("expired_waiver"):
            status = "in force" if finding["waived"] else "expired"
            yield {
                "rule": finding["rule"],
                "point": finding["point"],
                "finding": finding["id"],
                "status": status,
                **waiver,
            }
    for one in configured:
        in_scope = one.point is None or one.point in document["points"]
        if in_scope and not any(covers(one, finding) for finding in document["findings"]):
            yield {
                "rule": one.rule,
                "point": one.point,
                "finding": None,
                "status": "unused",
                **describe_waiver(one),
            }


def _excerpts(findings: list[Finding], find: FindEvent) -> Iterator[tuple[str, str]]:
    for finding in findings:
        events = filter(None, map(find, finding["evidence"].get("events", ())))
        texts = ((event.id, event.text) for event in events if event.text)
        for event_id, text in islice(texts, EXCERPTS_A_FINDING):
            yield event_id, text[:EXCERPT_CHARS] + " […]" * (len(text) > EXCERPT_CHARS)

"""Decides whether a finding was knowingly accepted."""

from collections.abc import Iterable

from auditor.core.clock import to_rfc3339
from auditor.core.config import Waiver
from auditor.core.identity import identify
from auditor.core.results.findings import Finding, WaiverTerms
from auditor.core.rules.base import located


def covers(waiver: Waiver, finding: Finding) -> bool:
    models = {*waiver.models, *(identify(name).key for name in waiver.models)}
    return (
        waiver.rule == finding["rule"]
        and waiver.point in (None, finding["point"])
        and (not waiver.components or set(finding["components"]) <= set(waiver.components))
        and (not waiver.models or set(finding["models"]) <= models)
    )


def describe_waiver(waiver: Waiver) -> WaiverTerms:
    return {
        "reason": waiver.reason,
        "until": None if waiver.until is None else to_rfc3339(waiver.until),
        "author": waiver.author,
        **located(waiver.at),
    }


def with_waiver(finding: Finding, waivers: Iterable[Waiver], now: int) -> Finding:
    """The finding with `waived` set, and the waiver that covers it or that last did."""
    finding = finding.copy()
    finding.pop("waiver", None)
    finding.pop("expired_waiver", None)
    covering = [waiver for waiver in waivers if covers(waiver, finding)]
    if not covering:
        return {**finding, "waived": False}
    longest = max(covering, key=lambda waiver: float("inf") if waiver.until is None else waiver.until)
    if longest.until is None or now < longest.until:
        return {**finding, "waived": True, "waiver": describe_waiver(longest)}
    return {**finding, "waived": False, "expired_waiver": describe_waiver(longest)}

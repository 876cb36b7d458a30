"""Decides what is news: the difference between a finding and what the channels last heard of it."""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from auditor.alerts.outbox import post
from auditor.core.clock import DAY, parse_time
from auditor.core.rules.base import rank
from auditor.core.rules.registry import RULES
from auditor.store.models import Finding
from auditor.store.results import now

State = Finding.State
OPENED, REOPENED, CHANGED, RESOLVED = "opened", "reopened", "changed", "resolved"
# A finding that has come back this often within a day is treated like a hovering statistic.
FLAPS = 2


def announce(finding: Finding) -> None:
    before = finding.announced, finding.settles_at
    told, severity = finding.announced, finding.data["severity"]
    is_resolved = finding.state == State.RESOLVED
    is_better = bool(told) and (is_resolved or rank(severity) < rank(told))
    if finding.state == State.WAIVED:
        finding.announced = ""
    elif is_better and _is_settling(finding):
        pass
    elif told and is_resolved:
        _tell(finding, RESOLVED, "")
    elif told and told != severity:
        _tell(finding, CHANGED, severity)
    elif not told and finding.state == State.OPEN and _is_recent(finding):
        _tell(finding, REOPENED if finding.steps.filter(action=REOPENED).exists() else OPENED, severity)
    if not is_better or finding.announced != told:
        finding.settles_at = None
    if (finding.announced, finding.settles_at) != before:
        finding.save(update_fields=["announced", "settles_at"])


def announce_move(old: Finding, new: Finding) -> None:
    """The same pair under another rule is a change of severity, not a resolution and a new finding."""
    if old.announced and new.state != State.WAIVED:
        new.announced, old.announced = old.announced, ""
        _tell(new, CHANGED, new.data["severity"])
        Finding.objects.bulk_update([old, new], ["announced"])


def _tell(finding: Finding, event: str, heard: str) -> None:
    post(finding, event, previous=finding.announced or None)
    finding.announced = heard


def _is_recent(finding: Finding) -> bool:
    """Imported history wakes nobody. A cause in the configuration has no time, and is always current."""
    latest = finding.data["evidence"].get("latest")
    return latest is None or parse_time(latest) >= now() - DAY


def _is_settling(finding: Finding) -> bool:
    """Starts the wait for good news about a finding that may flap, and says whether it still runs."""
    if finding.settles_at is None:
        returns = finding.steps.filter(action=REOPENED, at__gt=timezone.now() - timedelta(days=1))
        if not RULES[finding.data["rule"]].statistical and returns.count() < FLAPS:
            return False
        finding.settles_at = timezone.now() + timedelta(seconds=settings.SETTLE_S)
    return finding.settles_at > timezone.now()

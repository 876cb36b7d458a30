"""Decides what is news: the difference between a finding and what the channels last heard of it."""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from auditor.alerts.outbox import end_incidents, post
from auditor.alerts.payloads import CHANGED, MOVED, OPENED, REOPENED, RESOLVED, WAIVED
from auditor.core.clock import DAY, parse_time
from auditor.core.rules.base import rank
from auditor.core.rules.registry import RULES
from auditor.store.models import Finding
from auditor.store.results import now

State = Finding.State
# A finding that has come back this often within a day is treated like a hovering statistic.
FLAPS = 2


def announce(finding: Finding) -> None:
    before = finding.announced, finding.muted, finding.settles_at
    told, severity = finding.announced, finding.data["severity"]
    is_resolved, is_waived = finding.state == State.RESOLVED, finding.state == State.WAIVED
    is_better = bool(told) and (is_resolved or (not finding.muted and rank(severity) < rank(told)))
    is_held = is_better and not is_waived and _is_settling(finding)
    if is_held:
        pass
    elif is_waived:
        if told and not finding.muted:
            end_incidents(finding, WAIVED)
    elif is_resolved:
        if told:
            _tell(finding, RESOLVED, "")
    elif finding.muted:
        _announce_end_of_waiver(finding)
    elif told and told != severity:
        _tell(finding, CHANGED, severity)
    elif not told and finding.state == State.OPEN and _is_recent(finding):
        _tell(finding, _opening(finding), severity)
    if not is_held:
        finding.muted, finding.settles_at = is_waived, None
    if (finding.announced, finding.muted, finding.settles_at) != before:
        finding.save(update_fields=["announced", "muted", "settles_at"])


def _announce_end_of_waiver(finding: Finding) -> None:
    """An expiry is a reminder that someone asked for, so the age of the evidence does not matter."""
    has_expired = "expired_waiver" in finding.data
    if has_expired or finding.announced or _is_recent(finding):
        post(finding, _opening(finding), previous=None, waiver="expired" if has_expired else "ended")
        finding.announced = finding.data["severity"]


def announce_move(old: Finding, new: Finding) -> None:
    """The same pair under another rule is a change of severity, not a resolution and a new finding."""
    if old.announced and new.state != State.WAIVED:
        post(new, CHANGED, previous=old.announced, replaces=old)
        end_incidents(old, MOVED)
        new.announced, new.muted, old.announced = new.data["severity"], False, ""
        Finding.objects.bulk_update([old, new], ["announced", "muted"])


def _opening(finding: Finding) -> str:
    return REOPENED if finding.steps.filter(action=REOPENED).exists() else OPENED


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

"""Brings a point's stored findings in line with what its rules say now."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q
from django.utils import timezone

from auditor.alerts.announcements import announce, announce_move
from auditor.alerts.causes import Causes
from auditor.core.assessment import Assessment
from auditor.core.clock import parse_time, to_datetime
from auditor.core.config import Config, Waiver
from auditor.core.events import JUDGE, REPAIRER
from auditor.core.results.findings import Finding as FindingData
from auditor.core.rules.base import rank
from auditor.core.rules.registry import RULES, SHARING_RULES
from auditor.core.waivers import covers, with_waiver
from auditor.store.events import existing_ids
from auditor.store.experiments import marks_on
from auditor.store.models import Finding, Project
from auditor.store.results import now

State = Finding.State


@dataclass(frozen=True)
class Reconciled:
    any_opened: bool
    # When a waiver expires or held news is due, which needs another run though nothing has arrived.
    due: datetime | None


def reconcile(
    project: Project,
    point: str,
    lane: str,
    assessment: Assessment,
    config: Config,
    causes: Causes,
) -> Reconciled:
    """Call it in the transaction that saves the assessment, so that findings and their alerts are one."""
    stored = {one.key: one for one in project.findings.filter(point=point, lane=lane).select_for_update()}
    current, opened = [], []
    for data in assessment.findings:
        finding = stored.pop(data["id"], None) or Finding(
            project=project, key=data["id"], point=point, lane=lane
        )
        current.append(finding)
        if _renew(finding, data, config, causes):
            opened.append(finding)
    for finding in stored.values():
        if finding.state != State.RESOLVED:
            _lapse(finding, current, assessment, config, causes)
    everything = [*current, *stored.values()]
    for finding in everything:
        announce(finding)
    return Reconciled(bool(opened), min((due for one in everything for due in _timers(one)), default=None))


def _timers(finding: Finding) -> list[datetime]:
    until = finding.data["waiver"]["until"] if finding.state == State.WAIVED else None
    return list(filter(None, (finding.settles_at, to_datetime(parse_time(until)) if until else None)))


def record(finding: Finding, action: str, detail: str = "", author: str = "") -> None:
    """Saves the finding with one more step in its history."""
    finding.changed_at = timezone.now()
    finding.resolved_at = finding.changed_at if finding.state == State.RESOLVED else None
    finding.save()
    finding.steps.create(action=action, detail=detail, author=author)


def _renew(finding: Finding, data: FindingData, config: Config, causes: Causes) -> bool:
    """The rule fires. Says whether that opened the finding."""
    before = finding.data if finding.pk else None
    if before and finding.state == State.RESOLVED and stays_closed(finding, data):
        return False
    finding.data = data | {"waived": False}
    opens = before is None or finding.state == State.RESOLVED
    if opens:
        finding.state = State.OPEN
        record(finding, "reopened" if before else "opened", causes.behind(data))
    elif before and before["severity"] != data["severity"]:
        if finding.state == State.ACKNOWLEDGED and rank(data["severity"]) > rank(before["severity"]):
            finding.state = State.OPEN
        change = f"from {before['severity']} to {data['severity']}"
        record(finding, "severity changed", f"{change}; {causes.behind(data)}")
    apply_waivers(finding, config, before, causes=causes)
    return opens


def stays_closed(finding: Finding, data: FindingData) -> bool:
    """An incident that a person closed reopens only on evidence that arrived afterwards."""
    if not RULES[data["rule"]].incident or not finding.steps.filter(
        at__gte=finding.resolved_at, action="closed"
    ):
        return False
    return parse_time(data["evidence"]["arrived"]) <= parse_time(finding.data["evidence"]["arrived"])


def _terms(finding: FindingData | None) -> tuple[str, str | None] | None:
    waiver = finding.get("waiver") if finding else None
    return (waiver["reason"], waiver["until"]) if waiver else None


def experiment_of(finding: FindingData) -> str | None:
    """The name of the experiment that it is about. One without a name goes by its point."""
    rule = RULES.get(finding["rule"])
    return (finding["cause"] or finding["point"]) if rule and rule.topic == "experiments" else None


def _own_waiver(finding: Finding) -> Waiver | None:
    if (own := finding.waiver) is None:
        return None
    reviewed = tuple(own["components"]), tuple(own["models"])
    return Waiver(own["rule"], finding.point, own["reason"], own["until"], *reviewed, own["author"])


def waivers_of(finding: Finding, config: Config) -> list[Waiver]:
    """The configuration's, the one that a person gave it in the browser, and its invalid experiment's."""
    waivers = list(config.waivers)
    if own := _own_waiver(finding):
        waivers.append(own)
    if name := experiment_of(finding.data):
        for mark in marks_on(finding.project_id, name, finding.point):
            reason = f"The experiment is marked invalid: {mark.reason}"
            waivers.append(Waiver(finding.data["rule"], finding.point, reason, None, author=mark.author))
    return waivers


def apply_waivers(
    finding: Finding,
    config: Config,
    saved: FindingData | None,
    author: str = "",
    causes: Causes | None = None,
) -> None:
    """`saved` is the finding's data as the database last had it."""
    own = _own_waiver(finding)
    if own and not covers(own, finding.data):
        # For good: it must not return when the finding shrinks again.
        finding.waiver = None
        finding.save(update_fields=["waiver"])
    finding.data = data = with_waiver(finding.data, waivers_of(finding, config), now())
    if data["waived"] and (finding.state != State.WAIVED or _terms(saved) != _terms(data)):
        waiver = data["waiver"]
        finding.state = State.WAIVED
        until = f" (until {waiver['until'][:10]})" if waiver["until"] else ""
        terms, giver = waiver["reason"] + until, waiver["author"] or "the configuration"
        source = f"; in {causes.configuration}" if causes and "file" in waiver else ""
        same_terms = Q(detail=terms) | Q(detail__startswith=f"{terms}; in version ")
        if author or not finding.steps.filter(same_terms, action="waived", author=giver).exists():
            record(finding, "waived", terms + source, giver)
        elif "file" in waiver:
            record(finding, "waived", f"{waiver['file']} covers it again{until}{source}", "the configuration")
        else:
            record(finding, "waived", f"the waiver by {giver} still holds{until}")
    elif finding.state == State.WAIVED and not data["waived"]:
        finding.state = State.OPEN
        why = "it expired" if "expired_waiver" in data else "it was removed, or the finding outgrew it"
        if causes and "expired_waiver" not in data:
            why = f"{'the finding outgrew it' if own and not finding.waiver else why}; {causes.behind(data)}"
        record(finding, "waiver ended", "" if author else why, author)
    elif data != saved:
        finding.changed_at = timezone.now()
        finding.save()


def _rested_on_it(finding: Finding) -> bool:
    """Its rule could tell until the import went, or the events that it cites went with the import."""
    evidence = finding.data["evidence"]
    cited = evidence.get("events", ())
    return "status" not in evidence or (bool(cited) and not existing_ids(finding.project_id, cited))


def _lapse(
    finding: Finding, current: list[Finding], assessment: Assessment, config: Config, causes: Causes
) -> None:
    """The rule no longer fires, or can no longer tell."""
    withdrawn = causes.withdrawn and _rested_on_it(finding)
    heir = next((one for one in current if _same_pair(finding.data, one.data)), None)
    if heir is None and not withdrawn and (reason := doubt_about(finding.data, assessment)):
        saved = finding.data
        finding.data = saved | {
            "evidence": saved["evidence"] | {"status": f"cannot be checked now: {reason}"}
        }
        apply_waivers(finding, config, saved, causes=causes)
        return
    finding.state = State.RESOLVED
    if heir is None:
        record(
            finding,
            "resolved",
            "an import was removed or replaced" if withdrawn else causes.behind(finding.data),
        )
        return
    record(finding, "moved", f"to {heir.data['rule']}, {heir.data['severity']}; {causes.behind(heir.data)}")
    heir.steps.create(action="moved", detail=f"from {finding.data['rule']}, {finding.data['severity']}")
    announce_move(finding, heir)


def _same_pair(one: FindingData, other: FindingData) -> bool:
    def parties(finding: FindingData, role: str) -> set[str]:
        return {path["component"] for path in finding["evidence"]["paths"] if path["role"] == role}

    return {one["rule"], other["rule"]} <= SHARING_RULES and all(
        parties(one, role) & parties(other, role) for role in (JUDGE, REPAIRER)
    )


def doubt_about(finding: FindingData, assessment: Assessment) -> str | None:
    """Silence resolves nothing: a finding stays while its rule cannot tell."""
    for doubt in assessment.not_assessed:
        concerns_it = "components" not in doubt or set(doubt["components"]) & set(finding["components"])
        if doubt["rule"] == finding["rule"] and concerns_it:
            return doubt["reason"]
    return None

"""What a person may do to a finding. Each call locks it, so that it cannot cross with an analysis."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from auditor.alerts.announcements import announce
from auditor.alerts.lifecycle import apply_waivers, record
from auditor.core.rules.registry import RULES
from auditor.store.changes import Topic, note_change, waiver_terms
from auditor.store.configs import current_config
from auditor.store.jobs import Job, enqueue
from auditor.store.models import Finding

State = Finding.State


class ActionError(Exception):
    """The finding is not as the person saw it."""


def possible_actions(finding: Finding) -> set[str]:
    live = finding.state in (State.OPEN, State.ACKNOWLEDGED)
    allowed = {
        "acknowledge": finding.state == State.OPEN,
        "waive": live,
        "unwaive": finding.state == State.WAIVED
        and bool(finding.waiver)
        and "file" not in finding.data["waiver"],
        "close": live and RULES[finding.data["rule"]].incident,
    }
    return {action for action, is_allowed in allowed.items() if is_allowed}


def reviewed(finding: Finding) -> str:
    """What a person has to have seen in order to waive it."""
    data = finding.data
    return repr((data["components"], data["models"]))


@contextmanager
def _acting(finding: Finding, action: str) -> Iterator[Finding]:
    with transaction.atomic():
        locked = Finding.objects.select_for_update().get(id=finding.id)
        if action not in possible_actions(locked):
            raise ActionError(f"The finding is {locked.state} by now.")
        yield locked
        announce(locked)


def acknowledge(finding: Finding, author: str) -> None:
    with _acting(finding, "acknowledge") as locked:
        locked.state = State.ACKNOWLEDGED
        record(locked, "acknowledged", author=author)


def close(finding: Finding, author: str) -> None:
    with _acting(finding, "close") as locked:
        locked.state = State.RESOLVED
        record(locked, "closed", author=author)


def _terms(finding: Finding) -> str:
    waiver = finding.waiver
    assert waiver
    return waiver_terms(finding.data["rule"], finding.point, waiver["reason"], waiver["until"])


def waive(finding: Finding, author: str, reason: str, until: int | None, seen: str) -> None:
    config = current_config(finding.project_id)
    with _acting(finding, "waive") as locked:
        if reviewed(locked) != seen:
            raise ActionError("Its components or models have changed since you opened it. Review it again.")
        scope = {name: locked.data[name] for name in ("rule", "components", "models")}
        locked.waiver = {**scope, "reason": reason, "until": until, "author": author}
        apply_waivers(locked, config, locked.data, author)
        note_change(locked.project_id, Topic.WAIVERS, author, f"Waived {_terms(locked)}")
        # That run sets the timer for the expiry.
        enqueue([Job(locked.project_id, locked.lane, locked.point)])


def unwaive(finding: Finding, author: str) -> None:
    config = current_config(finding.project_id)
    with _acting(finding, "unwaive") as locked:
        note_change(locked.project_id, Topic.WAIVERS, author, f"Ended the waiver of {_terms(locked)}")
        locked.waiver = None
        apply_waivers(locked, config, locked.data, author)

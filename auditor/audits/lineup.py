"""The quick audit of a point: who checks whom. It reads no events, only their latest calls."""

from auditor.audits.saving import save_assessment
from auditor.core.advice.voting import Shown, shown_in
from auditor.core.assessment import assess_lineup
from auditor.core.clock import from_datetime
from auditor.core.lineup.calls import Call, merge_calls
from auditor.core.lineup.seats import Lineup
from auditor.store.codec import decode_calls, encode_calls
from auditor.store.configs import config_of, latest_version
from auditor.store.events import existing_ids
from auditor.store.jobs import Claim, Kind, enqueue
from auditor.store.models import Lane, Project
from auditor.store.removal import REMOVED, WITHDRAWN


def stored_calls(project: Project, point: str) -> list[Call]:
    stored = project.results.filter(point=point, lane=Lane.LINEUP).values_list("calls", flat=True).first()
    return decode_calls(stored) if stored else []


def stored_shown(project: Project, point: str) -> Shown:
    """What the last analysis showed of how the judges combine."""
    analysed = project.results.filter(point=point, lane=Lane.ANALYSIS)
    return shown_in(analysed.values_list("blocks", flat=True).first())


def audit_lineup(project: Project, claim: Claim) -> None:
    job = claim.job
    sent = [payload for payload in claim.payloads if payload not in (REMOVED, WITHDRAWN)]
    arrived = [call for payload in sent for call in decode_calls(payload)]
    calls = stored_calls(project, job.subject) + arrived
    if REMOVED in claim.payloads:
        stored = existing_ids(project.id, {call.event for call in calls})
        calls = [call for call in calls if call.event in stored]
    calls = merge_calls(calls)
    version = latest_version(project.id)
    config = config_of(version)
    since = from_datetime(version.created_at) if version else None
    assessment = assess_lineup(Lineup(job.subject, config, calls, since, stored_shown(project, job.subject)))
    with claim.finishing():
        if save_assessment(project, claim, assessment, config, version, calls=encode_calls(calls)) and calls:
            # The exposure of a new finding needs the whole history.
            enqueue([job._replace(kind=Kind.ANALYSIS)])

"""The full audit of a point: statistics, exposure and the list of traces."""

import time
from datetime import timedelta

from django.utils import timezone

from auditor.audits.lineup import stored_shown
from auditor.audits.listing import list_later
from auditor.audits.pacing import last_analysed, pause_after
from auditor.audits.saving import save_assessment
from auditor.core.advice.voting import shown_in
from auditor.core.queues import label_queues
from auditor.core.results.findings import Exposure
from auditor.core.sampling import ITEMS, words_for_pages
from auditor.core.trace_summaries import summarise_traces
from auditor.store.codec import encode_calls
from auditor.store.configs import latest_version
from auditor.store.events import existing_ids, has_trace, newest_row
from auditor.store.jobs import Claim, Kind, enqueue
from auditor.store.models import Finding, Lane, Project
from auditor.store.names import names_in, recount
from auditor.store.point_audits import stored_audit
from auditor.store.removal import REMOVED
from auditor.store.results import now
from auditor.store.segments import own_columns
from auditor.store.trace_list import save_trace_list


def analyse_point(project: Project, claim: Claim) -> None:
    job, point = claim.job, claim.job.subject
    started, read_through = time.thread_time(), newest_row(project.id, point)
    idle = timezone.now() - last if (last := last_analysed(job)) else timedelta.max
    version = latest_version(project.id)
    audit = stored_audit(project, point, version, now())
    history, whole, assessment = audit.history, audit.whole, audit.analysis

    on_models = project.findings.filter(point=point, lane=Lane.LINEUP)
    known = {finding.key: finding for finding in on_models}
    exposed = audit.exposures({key: one.data for key, one in known.items()}) if known else {}
    queues = label_queues(audit.measured)
    if ITEMS in queues:
        queues[ITEMS]["words"] = words_for_pages(history)
    behind = assessment.traces | {key: exposure.traces for key, exposure in exposed.items()}
    facets = save_trace_list(project.id, point, summarise_traces(whole, behind), claim.renew)
    blocks = {key: exposed[key].block() if key in exposed else _on_record(one) for key, one in known.items()}

    left = (
        names_in(columns.forms)
        if REMOVED in claim.payloads and (columns := own_columns(project.id, point))
        else {}
    )

    with claim.finishing():
        if len(whole.judges) > 1 and stored_shown(project, point) != shown_in(assessment.blocks):
            # Whether one model dominates a vote depends on there being a vote.
            enqueue([job._replace(kind=Kind.LINEUP)])
        save_assessment(
            project,
            claim,
            assessment,
            history.config,
            version,
            whole.next_change,
            queues=queues,
            facets=facets,
        )
        if REMOVED in claim.payloads:
            recount(project.id, point, left)
            # Older calls take the place of those that were removed.
            lineup = job._replace(kind=Kind.LINEUP)
            enqueue([lineup], {lineup: encode_calls(audit.calls)})
            enqueue([lineup], {lineup: REMOVED})
        for key, exposure in blocks.items():
            if exposure != known[key].exposure:
                on_models.filter(key=key).update(exposure=exposure, changed_at=timezone.now())
        if pause := pause_after(len(history.events), timedelta(seconds=time.thread_time() - started), idle):
            claim.rest(pause)
            list_later(project.id, point, read_through)


def _on_record(finding: Finding) -> Exposure | None:
    """When no stored decision is exposed. A resolved finding keeps its counts, but cites only what is left."""
    exposure = finding.exposure
    if not exposure or finding.state != Finding.State.RESOLVED:
        return None
    left = existing_ids(finding.project_id, exposure["events"])
    return {
        **exposure,
        "traces": [trace for trace in exposure["traces"] if has_trace(finding.project_id, trace)],
        "events": [event for event in exposure["events"] if event in left],
    }

"""The full audit of a point: statistics, exposure and the list of traces."""

from django.utils import timezone

from auditor.audits.saving import save_assessment
from auditor.core.analysis import Analysis
from auditor.core.assessment import assess_analysis
from auditor.core.clock import DAY
from auditor.core.history import History
from auditor.core.lineup.calls import latest_calls
from auditor.core.lineup.exposure import find_exposures
from auditor.core.sampling import ITEMS, label_queues, words_for_pages
from auditor.core.trace_summaries import summarise_traces
from auditor.core.window import recent
from auditor.store.codec import encode_calls
from auditor.store.configs import current_config
from auditor.store.events import project_canaries
from auditor.store.jobs import Claim, Kind, enqueue
from auditor.store.models import Lane, Project
from auditor.store.removal import REMOVED
from auditor.store.results import now
from auditor.store.segments import point_columns
from auditor.store.trace_list import save_trace_list


def analyse_point(project: Project, claim: Claim) -> None:
    job, point = claim.job, claim.job.subject
    config = current_config(project.id)
    history = History(point, point_columns(project.id, point), config, now())
    window, left_out = recent(history, project.window_days * DAY)
    whole = Analysis(history, canaries=project_canaries(project.id))
    assessment = assess_analysis(Analysis(window) if left_out else whole, whole)
    if left_out:
        assessment.blocks["window"] = left_out

    on_models = project.findings.filter(point=point, lane=Lane.LINEUP)
    known = {finding.key: finding for finding in on_models}
    exposed = find_exposures(
        history, {key: one.data["evidence"].get("paths", []) for key, one in known.items()}
    )
    queues = label_queues(window)
    if ITEMS in queues:
        queues[ITEMS]["words"] = words_for_pages(history)
    behind = assessment.traces | {key: exposure.traces for key, exposure in exposed.items()}
    facets = save_trace_list(project.id, point, summarise_traces(whole, behind), claim.renew)
    blocks = {key: exposure.block() for key, exposure in exposed.items()}

    with claim.finishing():
        save_assessment(project, claim, assessment, config, whole.next_change, queues=queues, facets=facets)
        if REMOVED in claim.payloads:
            # Older calls take the place of those that were removed.
            lineup = job._replace(kind=Kind.LINEUP)
            enqueue([lineup], {lineup: encode_calls(latest_calls(history.work))})
            enqueue([lineup], {lineup: REMOVED})
        for key, exposure in blocks.items():
            if exposure != known[key].exposure:
                on_models.filter(key=key).update(exposure=exposure, changed_at=timezone.now())

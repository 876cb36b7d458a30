"""Chooses the traces for one run of a derivation job, so that none takes long or needs much memory."""

from dataclasses import dataclass, field

import msgspec

from auditor.store.jobs import Claim, Job, Kind
from auditor.store.models import StoredSpan
from auditor.store.spans import ToDerive, reports_of, sizes_of, unclaimed_traces

# A run stops at whichever it reaches first, and hands on the rest.
TRACES_A_RUN, BYTES_A_RUN = 800, 8_000_000
# Of points and steps. So many new ones take about half a second, for which other projects' alerts wait.
NAMES_A_RUN = 200
# A trace is derived whole each time that it grows, so one beyond either of these is left to the slow queue.
LARGE_SPANS, LARGE_BYTES = 1000, 4_000_000

_decode = msgspec.json.Decoder(ToDerive).decode


@dataclass
class Share:
    trace_ids: list[str] = field(default_factory=list)
    large: list[str] = field(default_factory=list)
    bytes: int = 0
    # Those that the job was asked to learn again.
    points: set[str] = field(default_factory=set)
    # Those that are left to the slow job, since they are many.
    points_for_later: set[str] = field(default_factory=set)
    rest: ToDerive = field(default_factory=ToDerive)
    # It takes the first, or reaches the last, of all the project's traces.
    starts_pass: bool = False
    ends_pass: bool = False

    def put_off(self, trace_ids: set[str]) -> None:
        self.rest.trace_ids[:0] = [one for one in self.trace_ids if one in trace_ids]
        self.trace_ids = [one for one in self.trace_ids if one not in trace_ids]


def share_of(claim: Claim) -> Share:
    """New arrivals come before the past."""
    project_id = claim.job.project_id
    asked = list(map(_decode, claim.payloads))
    responses = {response for work in asked for response in work.responses}
    reports = reports_of(project_id, responses)
    named: dict[str, None] = {}
    for work in asked:
        named |= dict.fromkeys(work.trace_ids)
        named |= {report.main_trace: None for one in work.responses for report in reports.get(one, ())}
    named |= dict.fromkeys(unclaimed_traces(project_id, responses))

    # A pass that is under way goes on to its end, or frequent changes would keep it from the last traces.
    places = {work.everything_after for work in asked if work.everything_after is not None}
    after, once_more = max(places, default=None), len(places) > 1 or any(work.once_more for work in asked)
    past: list[str] = []
    if after is not None:
        stored = StoredSpan.objects.filter(project_id=project_id, main_trace__gt=after).order_by("main_trace")
        past = list(stored.values_list("main_trace", flat=True).distinct()[: TRACES_A_RUN + 1])

    share = _fill(claim.job, list(named | dict.fromkeys(past)))
    share.starts_pass = after == ""
    share.points = {point for work in asked for point in work.points}
    taken = {*share.trace_ids, *share.large}
    for trace_id in past:
        if trace_id not in taken:
            break
        after = trace_id
    else:
        if after is not None and len(past) <= TRACES_A_RUN:
            after, once_more, share.ends_pass = "" if once_more else None, False, True
            named |= dict.fromkeys(unclaimed_traces(project_id))
    share.rest = ToDerive([trace_id for trace_id in named if trace_id not in taken], [], after, once_more)
    return share


def _fill(job: Job, trace_ids: list[str]) -> Share:
    share, is_quick = Share(), job.kind == Kind.DERIVE
    # A large trace that has shrunk stays with the job that has it, so that two never derive it at once.
    waiting = job._replace(kind=Kind.DERIVE_SLOWLY).pending.values_list("payload", flat=True)
    handed = {trace_id for payload in waiting for trace_id in _decode(payload).trace_ids}
    for trace_id, size in sizes_of(job.project_id, trace_ids[:TRACES_A_RUN]):
        is_large = size.spans > LARGE_SPANS or size.bytes > LARGE_BYTES or trace_id in handed
        (share.large if is_large and is_quick else share.trace_ids).append(trace_id)
        share.bytes += size.bytes
        if share.bytes >= BYTES_A_RUN:
            break
    return share

"""What a configuration would open and close, worked out before it is saved."""

from dataclasses import dataclass

from auditor.alerts.lifecycle import doubt_about, waivers_of
from auditor.audits.lineup import stored_calls
from auditor.core.config import Config
from auditor.core.document import worst_first
from auditor.core.history import History
from auditor.core.lineup.evidence import AWAITING_TRAFFIC
from auditor.core.lineup.seats import CONFIGURATION
from auditor.core.point_audit import PointAudit
from auditor.core.results.findings import Finding as FindingData
from auditor.core.waivers import with_waiver
from auditor.store.models import Finding, Lane, Project
from auditor.store.results import now


@dataclass(frozen=True)
class Preview:
    opens: list[FindingData]
    closes: list[FindingData]
    awaits_traffic: list[FindingData]
    stays: list[FindingData]


def preview(project: Project, config: Config) -> Preview:
    """Findings that rest on statistics are taken to stay: they are measured again after saving."""
    stored = list(project.findings.exclude(state=Finding.State.RESOLVED))
    after: dict[str, FindingData] = {}
    for point in {*config.points, *project.results.values_list("point", flat=True)}:
        history = History(point, [], config, now())
        lineup, declared = PointAudit(
            history, configured_at=now(), known_calls=stored_calls(project, point)
        ).parts
        for one in (one for one in stored if one.point == point):
            from_events = one.data["evidence"].get("sources") != [CONFIGURATION]
            if doubt_about(one.data, lineup) if one.lane == Lane.LINEUP else from_events:
                after[one.key] = one.data
        after |= {finding["id"]: finding for finding in lineup.findings + declared.findings}

    before = {one.key: one.data for one in stored if not one.data["waived"]}
    waivers = {one.key: waivers_of(one, config) for one in stored}
    live = [with_waiver(one, waivers.get(key, config.waivers), now()) for key, one in after.items()]
    live.sort(key=worst_first)
    live = [one for one in live if not one["waived"]]
    kept = {one["id"]: one for one in live if one["id"] in before}
    mended = [one for one in kept.values() if one["evidence"].get("status") == AWAITING_TRAFFIC]
    return Preview(
        opens=[one for one in live if one["id"] not in before],
        closes=sorted((one for key, one in before.items() if key not in kept), key=worst_first),
        awaits_traffic=mended,
        stays=[one for one in kept.values() if one not in mended],
    )

"""Joins what the rules say with what the project remembers: states, waivers and resolved findings."""

from collections.abc import Iterator

from auditor.alerts.lifecycle import doubt_about, stays_closed, waivers_of
from auditor.core.assessment import Assessment
from auditor.core.clock import from_datetime, parse_time, to_rfc3339
from auditor.core.document import with_exposure
from auditor.core.history import History
from auditor.core.lineup.past import Past
from auditor.core.point_audit import PointAudit
from auditor.core.results.findings import Exposure
from auditor.core.results.findings import Finding as FindingData
from auditor.core.rules.base import rank
from auditor.core.waivers import with_waiver
from auditor.reports.stored.scope import Scope
from auditor.store.models import Finding, Project

State = Finding.State


def _raised(parts: list[Assessment]) -> dict[str, FindingData]:
    return {finding["id"]: finding for part in parts for finding in part.findings}


class Ledger:
    """One point's findings. It reads the stored ones and changes none, so a report sends no alert."""

    def __init__(self, project: Project, history: History, scope: Scope) -> None:
        self.project, self.history, self.scope = project, history, scope
        self.stored = {one.key: one for one in project.findings.filter(point=history.point)}

    def findings(self, current: PointAudit, shown: PointAudit, past: Past) -> list[FindingData]:
        """`current` is the point as it is now, `shown` as the report's range ends, and `past` what led there."""
        standing, in_range = dict(self._standing(current.parts)), _raised(shown.parts)
        latest = {key: one.data for key, one in self.stored.items()} | past.findings | standing | in_range
        exposed = shown.exposures(latest)
        # Without a range, what stands is counted as on the dashboard.
        exposed |= {
            key: one for key, one in past.exposures.items() if self.scope.range or key not in standing
        }
        # Read through today's configuration, the calls of an earlier one may seem to have shared a model.
        is_todays = shown.config_then in (None, self.history.config)
        findings = []
        for key, data in latest.items():
            stored = self.stored.get(key)
            on_record = stored.exposure if stored and key not in standing else None
            exposure = exposed[key].block() if key in exposed else on_record
            data = with_exposure(data, exposure)
            if stored:
                data = data | {"opened_at": to_rfc3339(from_datetime(stored.opened_at))}
            resolved_at = None if key in standing else self._resolved_at(stored)
            if key in past.findings and not (stored or key in standing or key in in_range):
                # It was over before any worker saw it, as in an imported history.
                resolved_at = int(past.exposures[key].decisions.column("at").max())
            if key in in_range and not self.stays_closed(data):
                later = resolved_at is not None and resolved_at > self.scope.bounds[1]
                findings.append(
                    self._live(data) | ({"resolved_at": to_rfc3339(resolved_at or 0)} if later else {})
                )
            elif not (
                key in in_range
                or key in past.findings
                or self._touches_range(
                    stored, resolved_at, exposure if is_todays or key not in exposed else None
                )
            ):
                continue
            elif resolved_at is None:
                findings.append(self._live(data) | ({"carried_over": True} if self.scope.range else {}))
            else:
                findings.append(
                    {"waived": False}
                    | data
                    | {"state": State.RESOLVED.value, "resolved_at": to_rfc3339(resolved_at)}
                )
        return findings

    def _standing(self, current: list[Assessment]) -> Iterator[tuple[str, FindingData]]:
        """Silence resolves nothing, so a stored finding stands while its rule cannot tell."""
        for key, one in self.stored.items():
            if one.state != State.RESOLVED and any(doubt_about(one.data, part) for part in current):
                yield key, one.data
        yield from ((key, data) for key, data in _raised(current).items() if not self.stays_closed(data))

    def stays_closed(self, data: FindingData) -> bool:
        stored = self.stored.get(data["id"])
        return stored is not None and stored.state == State.RESOLVED and stays_closed(stored, data)

    def _resolved_at(self, stored: Finding | None) -> int | None:
        """Now, if no worker has noticed yet."""
        if stored is None:
            return None
        return from_datetime(stored.resolved_at) if stored.resolved_at else self.history.now

    def _touches_range(
        self, stored: Finding | None, resolved_at: int | None, exposure: Exposure | None
    ) -> bool:
        """It was open, or decisions were made under it, at some time in the range."""
        start, end = self.scope.bounds
        opened_at = from_datetime(stored.opened_at) if stored else self.history.now
        if opened_at <= end and (resolved_at is None or resolved_at >= start):
            return True
        return (
            exposure is not None
            and parse_time(exposure["from"]) <= end
            and parse_time(exposure["to"]) >= start
        )

    def _live(self, data: FindingData) -> FindingData:
        stored, config = self.stored.get(data["id"]), self.history.config
        finding = stored or Finding(project=self.project, point=data["point"], data=data)
        data = with_waiver(data, waivers_of(finding, config), self.history.now)
        acknowledged = (
            stored is not None
            and stored.state == State.ACKNOWLEDGED
            and rank(data["severity"]) <= rank(stored.data["severity"])
        )
        state = State.WAIVED if data["waived"] else State.ACKNOWLEDGED if acknowledged else State.OPEN
        return data | {"state": state.value}

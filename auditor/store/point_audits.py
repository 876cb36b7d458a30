"""A stored point, ready to be audited."""

from auditor.core.clock import DAY, from_datetime
from auditor.core.history import History
from auditor.core.point_audit import PointAudit
from auditor.store.configs import config_of
from auditor.store.events import project_canaries
from auditor.store.models import ConfigVersion, Project
from auditor.store.segments import point_columns


def stored_audit(project: Project, point: str, version: ConfigVersion | None, now: int) -> PointAudit:
    return PointAudit(
        History(point, point_columns(project.id, point), config_of(version), now),
        project_canaries(project.id),
        window=project.window_days * DAY,
        configured_at=from_datetime(version.created_at) if version else None,
    )

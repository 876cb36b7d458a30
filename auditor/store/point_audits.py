"""A stored point, ready to be audited."""

from dataclasses import replace

from auditor.core.clock import DAY, EARLIEST, LATEST, from_datetime
from auditor.core.history import History
from auditor.core.lineup.past import Stretch
from auditor.core.point_audit import PointAudit
from auditor.store.configs import config_of, current_config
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


def configs_between(project: Project, start: int, end: int) -> dict[int, Stretch]:
    """The versions that were in force, by number. The first also stands for the time before it.

    A name that had no alias then gets today's, since that tells what it was and changes nothing.
    """
    versions = list(project.config_versions.defer("files").reverse())
    aliases, stored_at = current_config(project.id).aliases, [from_datetime(v.created_at) for v in versions]
    ends = [*(at - 1 for at in stored_at[1:]), LATEST]
    found = {}
    for version, since, last in zip(versions, stored_at, ends, strict=False):
        first = EARLIEST if version is versions[0] else since
        if first <= end and last >= start:
            config = config_of(version)
            config = replace(config, aliases={**aliases, **config.aliases})
            found[version.number] = Stretch(config, since, first, last)
    return found

"""After a purge, clears what SQLite's files still hold of it.

Deleted rows are overwritten at once, but moving rows between pages leaves copies, and so does the log.
"""

from datetime import timedelta

from django.db import connection
from django.utils import timezone

from auditor import limits
from auditor.store.jobs import Claim, Job, Kind, enqueue, set_timer, waiting_since
from auditor.store.models import Project
from auditor.store.search.upkeep import COMPACTING

SHORTEST_WAIT, LONGEST_WAIT = timedelta(seconds=2), timedelta(minutes=15)


def scrub_later(project_id: int) -> None:
    if connection.vendor == "sqlite":
        enqueue([Job(project_id, Kind.SCRUB)])


def scrub(project: Project, claim: Claim) -> None:
    """It waits for the jobs that take the trace out of results, findings and the search index."""
    purged_at, since = project.purges.latest("id").created_at, waiting_since(project.id)
    is_merging = Job(project.id, Kind.SEARCH_INDEX).pending.filter(payload__in=COMPACTING).exists()
    is_done = not is_merging and (since is None or since > purged_at) and _rewrite()
    now = timezone.now()
    with claim.finishing():
        wait = min(max(SHORTEST_WAIT, (now - purged_at) / 2), LONGEST_WAIT)
        set_timer(claim.job, None if is_done else now + wait)


def _rewrite() -> bool:
    """False when a reader kept the log from being emptied."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return True
    with connection.cursor() as cursor:
        cursor.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        if cursor.fetchone()[0] <= limits.MAX_VACUUM_BYTES:
            cursor.execute("VACUUM")
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return not cursor.fetchone()[0]

"""A point's figures for chosen days or judges, or the items behind one, from a worker and kept for a while."""

import hashlib
from dataclasses import replace

import msgspec
from django.db import transaction
from django.utils import timezone

from auditor.core.behind import Behind, Items
from auditor.core.clock import EARLIEST, LATEST
from auditor.core.events import canonical_json
from auditor.core.results.document import StoredBlocks
from auditor.store.configs import latest_version
from auditor.store.jobs import Claim, Job, Kind, enqueue
from auditor.store.models import Exploration, Lane, Project
from auditor.store.point_audits import stored_audit
from auditor.store.results import now

KEPT = 100


class Question(msgspec.Struct, frozen=True):
    point: str
    start: int | None = None
    end: int | None = None
    # None means all of them.
    judges: tuple[str, ...] | None = None
    size: int | None = None
    # Asks for the items behind a figure, in place of the figures.
    behind: Behind | None = None


def ask(project: Project, question: Question) -> Exploration:
    """The last answer, if there is one. A worker is asked for a new one when the point has changed since."""
    key = hashlib.sha256(canonical_json(question)).hexdigest()
    job = Job(project.id, Kind.EXPLORE, key)
    found = project.explorations.filter(key=key).first()
    newer = project.results.filter(point=question.point, lane=Lane.ANALYSIS)
    is_current = found and found.answered_at and not newer.filter(analysed_at__gt=found.answered_at).exists()
    if found and (is_current or job.pending.exists()):
        return found
    with transaction.atomic():
        found, _ = project.explorations.get_or_create(
            key=key, defaults={"question": msgspec.to_builtins(question)}
        )
        enqueue([job])
        old = project.explorations.exclude(id=found.id).order_by("-id").values_list("id", flat=True)[KEPT:]
        project.explorations.filter(id__in=list(old)).delete()
    return found


def items_asked(project: Project, question: Question, behind: Behind) -> Items | None:
    """None until a worker has found them."""
    found: Items | None = ask(project, msgspec.structs.replace(question, size=None, behind=behind)).blocks
    return found


def _answer(project: Project, question: Question) -> StoredBlocks | Items:
    is_bounded = question.start is not None or question.end is not None
    analysis = replace(
        stored_audit(project, question.point, latest_version(project.id), now()),
        period=(question.start or EARLIEST, question.end or LATEST) if is_bounded else None,
        judges=question.judges,
        panel_size=question.size,
    ).measured
    if question.behind is None:
        return analysis.blocks()
    # Imported late, so that only a worker loads numpy.
    from auditor.core.panel.items import items_behind

    return items_behind(analysis, question.behind)


def explore(project: Project, claim: Claim) -> None:
    asked = project.explorations.filter(key=claim.job.subject)
    started = timezone.now()
    found = asked.first()
    answer = _answer(project, msgspec.convert(found.question, Question)) if found else None
    with claim.finishing():
        asked.update(blocks=answer, answered_at=started)

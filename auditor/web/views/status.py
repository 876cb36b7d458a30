from dataclasses import dataclass
from datetime import datetime

from django.contrib import messages
from django.db.models import Max
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from auditor.core.prose import counted, listed
from auditor.store.backlog import DueJob, Load, due_jobs, load_of
from auditor.store.freshness import WORKER_PATIENCE
from auditor.store.heartbeats import SCHEDULER, alive
from auditor.store.jobs import JOBS, resume_stopped
from auditor.store.models import Heartbeat, Project
from auditor.store.queues import QUEUES
from auditor.web.access import ProjectRequest, project_page

FAILURES_SHOWN = 50


@dataclass(frozen=True)
class Part:
    role: str
    processes: list[Heartbeat]
    last_seen: datetime | None
    load: Load | None

    @property
    def name(self) -> str:
        return self.role if self.role == SCHEDULER else f"{self.role} worker"

    @property
    def purpose(self) -> str:
        purposes = dict.fromkeys(job.purpose for job in JOBS.values() if job.queue == self.role)
        return ", ".join(purposes).capitalize() or "Wakes the jobs that are due"

    @property
    def command(self) -> str:
        return "auditor beat" if self.role == SCHEDULER else f"auditor worker {self.role}"

    @property
    def is_behind(self) -> bool:
        return self.load is not None and self.load.lag > WORKER_PATIENCE


def _verdict(parts: list[Part], failing: list[DueJob]) -> tuple[str, str]:
    """A sentence, and what to do about it."""
    if missing := [part for part in parts if not part.processes]:
        commands = listed([f"`{part.command}`" for part in missing])
        return (
            f"{listed([f'the {part.name}' for part in missing]).capitalize()} "
            f"{'is' if len(missing) == 1 else 'are'} not running.",
            f"Nothing is lost: the work waits. Start {commands}, or `auditor serve`, which runs everything.",
        )
    if stopped := sum(one.is_stopped for one in failing):
        return (
            f"{counted(stopped, 'job')} stopped, after workers kept dying in {'it' if stopped == 1 else 'them'}.",
            "Nothing is lost, and other work goes on. Give the worker more memory, and then try again.",
        )
    if failing:
        return (
            f"{counted(len(failing), 'job')} failed, and will be tried again.",
            "The worker's log has the cause.",
        )
    if behind := [part.name for part in parts if part.is_behind]:
        return (
            f"Work is piling up for the {listed(behind)}.",
            "If the workers are busy, add more. If no job is running, check that they can reach the broker.",
        )
    return "Everything is running and keeping up.", ""


@project_page()
def status(request: ProjectRequest) -> HttpResponse:
    # The processes serve every project, but the jobs and their names belong to one.
    projects = Project.objects.in_bulk(None if request.user.is_superuser else [request.project.id])
    jobs, living = due_jobs(projects), list(alive())
    last_seen = dict(Heartbeat.objects.values_list("role").annotate(at=Max("seen_at")))
    parts = [
        Part(
            role,
            [one for one in living if one.role == role],
            last_seen.get(role),
            load_of(jobs, role) if role in QUEUES else None,
        )
        for role in (SCHEDULER, *QUEUES)
    ]
    failing = [(projects[one.job.project_id], one) for one in jobs if one.is_failing]
    verdict, advice = _verdict(parts, [one for _, one in failing])
    failing.sort(key=lambda pair: not pair[1].is_stopped)
    context = {"verdict": verdict, "advice": advice, "parts": parts, "failing": failing[:FAILURES_SHOWN]}
    return render(request, "status/status.html", context)


@project_page()
@require_POST
def resume(request: ProjectRequest) -> HttpResponse:
    messages.success(request, f"{counted(resume_stopped(request.project.id), 'job')} will be tried again.")
    return redirect("status", request.project.slug)

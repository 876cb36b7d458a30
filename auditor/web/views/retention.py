from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from auditor.store.jobs import Job, Kind
from auditor.store.models import Retention
from auditor.store.retention.passes import set_retention
from auditor.web.access import ADMIN, ProjectRequest, project_page
from auditor.web.forms import RetentionForm


@project_page(ADMIN)
def retention(request: ProjectRequest) -> HttpResponse:
    current = Retention.objects.filter(project=request.project).first()
    form = RetentionForm(request.POST or None, initial={"days": current.days if current else None})
    if form.is_valid():
        set_retention(request.project, form.cleaned_data["days"], str(request.user))
        messages.success(request, "Saved.")
        return redirect("retention", request.project.slug)
    timers = Job(request.project.id, Kind.RETENTION).pending.order_by("due_at")
    next_at = timers.values_list("due_at", flat=True).first()
    context = {
        "form": form,
        "retention": current,
        "next_at": next_at,
        "is_due": next_at is not None and next_at <= timezone.now(),
    }
    return render(request, "settings/retention.html", context)

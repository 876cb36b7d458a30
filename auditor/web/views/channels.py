from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from auditor.alerts.channels import KINDS, obstacle
from auditor.alerts.outbox import dismiss, retry_now, send_test
from auditor.alerts.subscriptions import add_channel, remove_channel, set_min_severity
from auditor.core.rules.base import SEVERITIES
from auditor.store.models import Delivery
from auditor.web.access import ADMIN, ProjectRequest, project_page
from auditor.web.forms import ChannelForm

DELIVERIES_SHOWN = 30


@project_page(ADMIN)
def channels(request: ProjectRequest) -> HttpResponse:
    deliveries = (
        Delivery.objects.filter(channel__project=request.project).select_related("channel").order_by("-id")
    )
    latest = list(deliveries[:DELIVERIES_SHOWN])
    unsent = deliveries.filter(state__in=[Delivery.State.FAILED, Delivery.State.PENDING])
    older_failures = unsent.filter(id__lt=latest[-1].id if latest else 0)
    context = {
        "channels": [(one, obstacle(one)) for one in request.project.channels.order_by("id")],
        "severities": SEVERITIES,
        "kinds": KINDS.values(),
        "deliveries": [*latest, *older_failures[:200]],
    }
    return render(request, "settings/channels.html", context)


@project_page(ADMIN)
def add(request: ProjectRequest) -> HttpResponse:
    kind = KINDS.get(request.GET.get("kind", ""), KINDS["webhook"])
    form = ChannelForm(kind, request.user.is_superuser, request.POST or None)
    if not form.is_valid():
        return render(request, "settings/new_channel.html", {"form": form, "kind": kind})
    channel = add_channel(request.project, kind, str(request.user), **form.cleaned_data)
    if channel.secret:
        return render(request, "settings/new_channel.html", {"secret": channel.secret, "kind": kind})
    messages.success(request, f"{channel} is added. Send it a test to be sure.")
    return redirect("channels", request.project.slug)


@project_page(ADMIN)
@require_POST
def change(request: ProjectRequest, channel_id: int) -> HttpResponse:
    channel = get_object_or_404(request.project.channels, id=channel_id)
    if request.POST.get("action") == "remove":
        remove_channel(channel, str(request.user))
    elif request.POST.get("action") == "test":
        send_test(channel)
    elif (severity := request.POST.get("min_severity")) in SEVERITIES:
        set_min_severity(channel, severity, str(request.user))
        messages.success(request, f"{channel} now hears of {severity} findings and above.")
    return redirect("channels", request.project.slug)


@project_page(ADMIN)
@require_POST
def retry(request: ProjectRequest, delivery_id: int) -> HttpResponse:
    delivery = get_object_or_404(Delivery, id=delivery_id, channel__project=request.project)
    (dismiss if request.POST.get("action") == "dismiss" else retry_now)(delivery)
    return redirect("channels", request.project.slug)

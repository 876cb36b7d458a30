from django.apps.registry import Apps
from django.db import migrations, models
from django.db.models import Max

import auditor.store.fields


def recall_what_was_heard(apps: Apps, _editor: object) -> None:
    """A waiver used to wipe the record that a finding had been announced, so its resolution was not."""
    alerts, findings = (apps.get_model("store", name).objects for name in ("Alert", "Finding"))
    latest = alerts.values("channel", "finding").annotate(last=Max("id")).values("last")
    alerts.exclude(id__in=latest).update(superseded=True)
    findings.filter(state="waived").update(muted=True)
    standing = alerts.filter(superseded=False, finding__announced="").order_by("id")
    for alert_id, finding_id, state, news in list(
        standing.values_list("id", "finding", "finding__state", "news")
    ):
        if news["event"] != "resolved" and state == "resolved":
            alerts.filter(id=alert_id).update(superseded=True)
        elif news["event"] != "resolved":
            findings.filter(id=finding_id).update(announced=news["severity"])


def drop_outgrown_waivers(apps: Apps, _editor: object) -> None:
    findings = apps.get_model("store", "Finding").objects
    for finding in findings.exclude(waiver=None):
        last = finding.steps.filter(action__in=["waived", "waiver ended"]).order_by("id").last()
        if last and last.action == "waiver ended" and last.detail != "it expired":
            findings.filter(id=finding.id).update(waiver=None)


class Migration(migrations.Migration):
    dependencies = [
        ("store", "0007_invalidation_point"),
    ]

    operations = [
        migrations.AddField(
            model_name="alert",
            name="superseded",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="delivery",
            name="in_line",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="delivery",
            name="taken",
            field=auditor.store.fields.OrderedJsonField(default=list),
        ),
        migrations.AddField(
            model_name="finding",
            name="muted",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="delivery",
            name="state",
            field=models.CharField(
                choices=[
                    ("pending", "Pending"),
                    ("sent", "Sent"),
                    ("failed", "Failed"),
                    ("dismissed", "Dismissed"),
                    ("superseded", "Superseded"),
                ],
                default="pending",
                max_length=16,
            ),
        ),
        migrations.RunPython(recall_what_was_heard, migrations.RunPython.noop),
        migrations.RunPython(drop_outgrown_waivers, migrations.RunPython.noop),
    ]

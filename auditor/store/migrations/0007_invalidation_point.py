from django.apps.registry import Apps
from django.db import migrations, models
from django.utils import timezone

REASON = "The experiment is marked invalid: "


def place_marks(apps: Apps, _editor: object) -> None:
    """A mark held the key under which its experiment was listed, which a later namesake could take over."""
    for mark in apps.get_model("store", "Invalidation").objects.all():
        results = apps.get_model("store", "PointResult").objects.filter(project_id=mark.project_id)
        found = sorted(
            (name, not block["arms"], result.point)
            for result in results
            for name, block in result.blocks.get("experiments", {}).items()
        )
        for name, _, point in found:
            if mark.experiment in (name, f"{name} ({point})"):
                mark.experiment, mark.point = name, point
                mark.save()
                break


def drop_copied_waivers(apps: Apps, _editor: object) -> None:
    """The mark itself now waives the findings. The copies also covered those of namesakes."""
    for finding in apps.get_model("store", "Finding").objects.exclude(waiver=None):
        if finding.waiver and finding.waiver["reason"].startswith(REASON):
            finding.waiver = None
            finding.save(update_fields=["waiver"])


def analyse_again(apps: Apps, _editor: object) -> None:
    pending = apps.get_model("store", "Pending")
    pending.objects.bulk_create(
        pending(project=project, kind="project", due_at=timezone.now())
        for project in apps.get_model("store", "Project").objects.all()
    )


class Migration(migrations.Migration):
    dependencies = [
        ("store", "0006_analysed_through"),
    ]

    operations = [
        migrations.AddField(model_name="invalidation", name="point", field=models.TextField(default="")),
        migrations.RunPython(place_marks, migrations.RunPython.noop),
        migrations.RunPython(drop_copied_waivers, migrations.RunPython.noop),
        migrations.RunPython(analyse_again, migrations.RunPython.noop),
    ]

from django.apps.registry import Apps
from django.db import migrations, models
from django.utils import timezone


def analyse_again(apps: Apps, _editor: object) -> None:
    """Stored results gain the blocks that are new, and each point's columns are built in the background."""
    pending = apps.get_model("store", "Pending")
    pending.objects.bulk_create(
        pending(project=project, kind="project", due_at=timezone.now())
        for project in apps.get_model("store", "Project").objects.all()
    )


class Migration(migrations.Migration):
    dependencies = [
        ("store", "0005_search_index"),
    ]

    operations = [
        migrations.AddField(model_name="pending", name="caused_at", field=models.DateTimeField(null=True)),
        migrations.RemoveIndex(model_name="trace", name="traces_of_tag_set"),
        migrations.AddIndex(
            model_name="trace",
            index=models.Index(fields=["tag_set", "at", "digest"], name="traces_of_tag_set"),
        ),
        migrations.RunPython(analyse_again, migrations.RunPython.noop),
    ]

import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models
from django.utils import timezone


def derive_again(apps: Apps, _editor: object) -> None:
    """Stored spans hold verdicts and loops that were not read when they arrived."""
    spans, pending = apps.get_model("store", "StoredSpan"), apps.get_model("store", "Pending")
    for project in apps.get_model("store", "Project").objects.all():
        if spans.objects.filter(project=project).exists():
            pending.objects.create(
                project=project, kind="derive", due_at=timezone.now(), payload='{"everything_after":""}'
            )


class Migration(migrations.Migration):
    dependencies = [
        ("store", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="componentrole",
            name="corrected_answer",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
        migrations.AddField(
            model_name="componentrole",
            name="reading",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
        migrations.CreateModel(
            name="StoredSample",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("point", models.TextField()),
                ("trace", models.TextField()),
                ("at", models.BigIntegerField()),
                ("is_learned", models.BooleanField()),
                ("steps", models.TextField()),
                ("body", models.TextField(blank=True)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="store.project",
                    ),
                ),
            ],
            options={
                "db_table": "store_sample",
                "indexes": [
                    models.Index(fields=["project", "point"], name="samples_of_point"),
                    models.Index(fields=["project", "trace"], name="samples_of_trace"),
                ],
            },
        ),
        migrations.AddField(model_name="lease", name="resting_until", field=models.DateTimeField(null=True)),
        migrations.RemoveIndex(model_name="storedspan", name="responses"),
        migrations.AddIndex(
            model_name="storedspan",
            index=models.Index(
                condition=models.Q(("response_id__isnull", False)),
                fields=["project", "response_id", "id"],
                name="spans_of_response",
            ),
        ),
        # Only the field is renamed. Its column stays, so that no large index is built again.
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RemoveConstraint("storedspan", "one_span_an_id"),
                migrations.RenameField("storedspan", "home", "main_trace"),
                migrations.AlterField("storedspan", "main_trace", models.TextField(db_column="home")),
                migrations.AddConstraint(
                    "storedspan",
                    models.UniqueConstraint(fields=("project", "main_trace", "key"), name="one_span_an_id"),
                ),
            ]
        ),
        migrations.RunPython(derive_again, migrations.RunPython.noop),
    ]

import json

import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

import auditor.store.fields


def note_stored_names(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """So that no name which is in use is refused, however many there are."""
    database = schema_editor.connection.alias
    events, results, known = (
        apps.get_model("store", name) for name in ("StoredEvent", "PointResult", "KnownPoint")
    )
    points = events.objects.using(database).exclude(point="").values_list("project_id", "point").distinct()
    names: dict[tuple[int, str], set[str]] = {key: set() for key in points}
    lineups = results.objects.using(database).filter(lane="lineup").exclude(calls="")
    for project_id, point, calls in lineups.values_list("project_id", "point", "calls").iterator(100):
        if (project_id, point) in names:
            names[project_id, point] = {call["component"] for call in json.loads(calls)}
    known.objects.using(database).bulk_create(
        known(project_id=project_id, point=point, components=sorted(own), component_count=len(own))
        for (project_id, point), own in names.items()
    )


class Migration(migrations.Migration):
    dependencies = [
        ("store", "0009_encrypt_channels"),
    ]

    operations = [
        migrations.CreateModel(
            name="WakeUp",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("line", models.CharField(max_length=16, unique=True)),
                ("token", models.CharField(blank=True, max_length=32)),
                ("sent_at", models.DateTimeField()),
            ],
        ),
        migrations.AddField(
            model_name="lease",
            name="deaths",
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="lease",
            name="is_large",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="lease",
            name="stopped_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.CreateModel(
            name="KnownPoint",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("point", models.TextField()),
                ("components", auditor.store.fields.OrderedJsonField(default=list)),
                ("component_count", models.PositiveIntegerField(default=0)),
                (
                    "project",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="store.project",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("project", "point"), name="one_row_a_point")],
            },
        ),
        migrations.CreateModel(
            name="Refusal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "sort",
                    models.CharField(choices=[("events", "Events"), ("traces", "Traces")], max_length=8),
                ),
                ("reason", models.TextField()),
                ("at", models.DateTimeField()),
                ("limits", auditor.store.fields.OrderedJsonField()),
                (
                    "project",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="store.project",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("project", "sort"), name="one_refusal_a_sort")
                ],
            },
        ),
        migrations.RunPython(note_stored_names, migrations.RunPython.noop),
    ]

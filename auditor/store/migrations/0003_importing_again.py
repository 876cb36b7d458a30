from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("store", "0002_samples_and_readings"),
    ]

    operations = [
        migrations.AddField(
            model_name="import",
            name="choices",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="import",
            name="reading",
            field=models.PositiveSmallIntegerField(default=1),
        ),
        migrations.AddField(
            model_name="import",
            name="repeated",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="import",
            name="replacing",
            field=models.JSONField(default=dict),
        ),
        migrations.AlterField(
            model_name="change",
            name="topic",
            field=models.CharField(
                choices=[
                    ("keys", "API keys"),
                    ("waivers", "Waivers"),
                    ("channels", "Channels"),
                    ("configuration", "Configuration"),
                    ("imports", "Imports"),
                    ("members", "Members"),
                    ("settings", "Settings"),
                ],
                max_length=16,
            ),
        ),
        migrations.AddIndex(
            model_name="storedevent",
            index=models.Index(
                condition=models.Q(("origin__isnull", False)), fields=["origin"], name="events_of_import"
            ),
        ),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("store", "0010_turns_and_names"),
    ]

    operations = [
        migrations.AddField(
            model_name="project",
            name="former_names",
            field=models.JSONField(db_default=[], default=list),
        ),
        migrations.AddField(
            model_name="project",
            name="is_deleted",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="signinlink",
            name="sets_password",
            field=models.BooleanField(db_default=False, default=False),
        ),
    ]

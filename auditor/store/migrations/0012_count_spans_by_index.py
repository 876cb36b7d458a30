from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("store", "0011_links_and_deleted_projects"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="storedspan",
            index=models.Index(condition=models.Q(is_log=False), fields=["project"], name="spans_of_project"),
        ),
    ]

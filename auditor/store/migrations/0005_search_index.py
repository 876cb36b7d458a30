import logging

import django.db.models.deletion
from django.apps.registry import Apps
from django.db import DatabaseError, migrations, models, transaction
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.utils import timezone

CREATE = {
    "sqlite": [
        """CREATE VIRTUAL TABLE store_search_trigrams USING fts5(
            plain, ids, content=store_search, content_rowid=id,
            tokenize='trigram case_sensitive 1', detail=none, columnsize=0
        )""",
        """CREATE TRIGGER store_search_added AFTER INSERT ON store_search BEGIN
            INSERT INTO store_search_trigrams (rowid, plain, ids) VALUES (new.id, new.plain, new.ids);
        END""",
        """CREATE TRIGGER store_search_deleted AFTER DELETE ON store_search BEGIN
            INSERT INTO store_search_trigrams (store_search_trigrams, rowid, plain, ids)
            VALUES ('delete', old.id, old.plain, old.ids);
        END""",
    ],
    "postgresql": [
        # A trusted extension, which the database's owner may create.
        "CREATE EXTENSION IF NOT EXISTS pg_trgm",
        # Every search reads the whole list of pending entries, so it is kept short.
        """CREATE INDEX store_search_trigrams ON store_search
            USING gin (plain gin_trgm_ops, ids gin_trgm_ops) WITH (gin_pending_list_limit = 512)""",
    ],
}


def create_trigrams(_apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    """A database that has no trigram support must still be upgraded."""
    try:
        with transaction.atomic(editor.connection.alias):
            for statement in CREATE[editor.connection.vendor]:
                editor.execute(statement)
    except DatabaseError as error:
        logging.getLogger("auditor").warning(
            "The database made no trigram index, so searching traces will be slower: %s", error
        )


def drop_trigrams(_apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    if editor.connection.vendor == "sqlite":
        for trigger in "store_search_added", "store_search_deleted":
            editor.execute(f"DROP TRIGGER IF EXISTS {trigger}")
        editor.execute("DROP TABLE IF EXISTS store_search_trigrams")


def index_later(apps: Apps, _editor: object) -> None:
    events, pending = apps.get_model("store", "StoredEvent"), apps.get_model("store", "Pending")
    extents = events.objects.values_list("project_id").annotate(models.Min("id"), models.Max("id"))
    for project_id, first, last in list(extents):
        pending.objects.create(
            project_id=project_id,
            kind="search index",
            due_at=timezone.now(),
            payload=f"[[{first - 1},{last}]]",
        )


class Migration(migrations.Migration):
    dependencies = [
        ("store", "0004_segments"),
    ]

    operations = [
        migrations.CreateModel(
            name="SearchText",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("trace", models.TextField()),
                ("first", models.BigIntegerField()),
                ("last", models.BigIntegerField()),
                ("plain", models.TextField()),
                ("ids", models.TextField()),
            ],
            options={
                "db_table": "store_search",
            },
        ),
        migrations.AddIndex(
            model_name="trace",
            index=models.Index(fields=["project", "name"], name="traces_by_name"),
        ),
        migrations.AddField(
            model_name="searchtext",
            name="project",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="store.project",
            ),
        ),
        migrations.AddIndex(
            model_name="searchtext",
            index=models.Index(fields=["project", "trace"], name="words_of_trace"),
        ),
        migrations.RunPython(create_trigrams, drop_trigrams),
        migrations.RunPython(index_later, migrations.RunPython.noop),
    ]

"""PostgreSQL renews a table's statistics once a tenth of it has changed. Until then it takes a new project for empty.

Any index that starts with the project then seems as good as the right one, and each look-up reads all of its rows.
"""

from functools import partial

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

TABLES = ("store_event", "store_span", "store_trace", "store_search")
OFTEN = "SET (autovacuum_analyze_scale_factor = 0, autovacuum_analyze_threshold = 20000)"
AS_USUAL = "RESET (autovacuum_analyze_scale_factor, autovacuum_analyze_threshold)"


def alter(change: str, _apps: object, editor: BaseDatabaseSchemaEditor) -> None:
    if editor.connection.vendor == "postgresql":
        for table in TABLES:
            editor.execute(f"ALTER TABLE {table} {change}")


class Migration(migrations.Migration):
    dependencies = [
        ("store", "0012_count_spans_by_index"),
    ]

    operations = [
        migrations.RunPython(partial(alter, OFTEN), partial(alter, AS_USUAL)),
    ]

from typing import Any

from django.apps.registry import Apps
from django.db import migrations, transaction

from auditor.store.encryption import EncryptedField, decrypt, encrypt, server_keys


def _rewrite(apps: Apps, editor: Any, *, encrypted: bool) -> None:
    """The fields are plain text here, so this reads and writes what is stored."""
    channels, keys = apps.get_model("store", "Channel").objects, server_keys()
    with transaction.atomic(using=editor.connection.alias):
        for row, *stored in list(channels.values_list("id", "target", "secret")):
            texts = [decrypt(one, keys) for one in stored]
            target, secret = (encrypt(one, keys[0]) if encrypted else one for one in texts)
            channels.filter(id=row).update(target=target, secret=secret)


def encrypt_all(apps: Apps, editor: Any) -> None:
    """And leaves no plain copy in a free page or in SQLite's log."""
    is_sqlite = editor.connection.vendor == "sqlite"
    with editor.connection.cursor() as cursor:
        if is_sqlite:
            (before,) = cursor.execute("PRAGMA secure_delete").fetchone()
            cursor.execute("PRAGMA secure_delete = ON")
        _rewrite(apps, editor, encrypted=True)
        if is_sqlite:
            cursor.execute(f"PRAGMA secure_delete = {before:d}")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        else:
            cursor.execute("VACUUM FULL store_channel")


def decrypt_all(apps: Apps, editor: Any) -> None:
    _rewrite(apps, editor, encrypted=False)


class Migration(migrations.Migration):
    # Neither a checkpoint nor a vacuum can run in a transaction. Running it twice does no harm.
    atomic = False
    dependencies = [
        ("store", "0008_delivery_order"),
    ]

    operations = [
        migrations.RunPython(encrypt_all, decrypt_all),
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField(model_name="channel", name="secret", field=EncryptedField(blank=True)),
                migrations.AlterField(model_name="channel", name="target", field=EncryptedField()),
            ]
        ),
    ]

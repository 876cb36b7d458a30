"""What `backup` and `restore` refuse. The journeys take a backup from a running server to another."""

import json
import shutil
import sqlite3
import stat
import zipfile
from contextlib import closing

import psycopg
import pytest

from tests.support import services
from tests.support.server import clean_environment, migrated_home, run_auditor


def auditor(home, *arguments, **variables):
    return run_auditor(*arguments, env=clean_environment(AUDITOR_HOME=str(home), **variables))


def refusal(result):
    assert (result.returncode, "Traceback" in result.stderr) == (2, False), result.stderr
    return result.stderr


def projects(database):
    with closing(sqlite3.connect(database)) as store:
        return [name for (name,) in store.execute("SELECT name FROM store_project")]


@pytest.fixture(scope="module")
def backup(tmp_path_factory):
    home = migrated_home(tmp_path_factory.mktemp("source"))
    auditor(home, "keys", "create", "--project", "acme").check_returncode()
    auditor(home, "signin").check_returncode()
    auditor(home, "backup", home / "backup.zip").check_returncode()
    return home / "backup.zip"


def altered(backup, folder, statement="", **manifest):
    with zipfile.ZipFile(backup) as archive:
        database = archive.extract("auditor.db", folder)
        manifest = json.loads(archive.read("manifest.json")) | manifest
    with closing(sqlite3.connect(database)) as store:
        store.executescript(statement)
    with zipfile.ZipFile(folder / "altered.zip", "w") as archive:
        archive.writestr("manifest.json", json.dumps(manifest))
        archive.write(database, "auditor.db")
    return folder / "altered.zip"


def test_a_backup_is_private_and_holds_no_way_to_sign_in(backup):
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    with closing(sqlite3.connect(backup.with_name("auditor.db"))) as store:
        (link,) = store.execute("SELECT digest FROM store_signinlink").fetchone()
    with zipfile.ZipFile(backup) as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert b"acme" in content
    assert link.encode() not in content
    assert backup.with_name("secret-key").read_bytes() not in content


def test_backup_overwrites_nothing_and_makes_up_no_database(backup, tmp_path):
    home = backup.parent
    assert "exists" in refusal(auditor(home, "backup", backup))
    assert "the database itself" in refusal(auditor(home, "backup", home / "auditor.db", "--replace"))
    assert "No such file" in refusal(auditor(home, "backup", tmp_path / "absent" / "b.zip"))
    assert "no database" in refusal(auditor(tmp_path, "backup", tmp_path / "b.zip"))


def test_restore_refuses_a_damaged_or_newer_backup_and_changes_nothing(backup, tmp_path):
    home, content = tmp_path / "home", bytearray(backup.read_bytes())
    shutil.copytree(backup.parent, home)
    before = (home / "auditor.db").read_bytes()

    def restoring(file):
        return refusal(auditor(home, "restore", file, "--replace"))

    content[len(content) // 2] ^= 1
    for damaged in content, content[:-100]:
        (tmp_path / "damaged.zip").write_bytes(damaged)
        assert "damaged.zip is damaged" in restoring(tmp_path / "damaged.zip")
    assert "newer release (99.0.0)" in restoring(altered(backup, tmp_path, release="99.0.0"))
    unknown = (
        "INSERT INTO django_migrations (app, name, applied) VALUES ('store', '9999_later', '2099-01-01')"
    )
    assert "newer release" in restoring(altered(backup, tmp_path, unknown))
    assert (home / "auditor.db").read_bytes() == before
    assert not list(home.glob("restore-*"))


def test_restore_sets_existing_data_aside_and_only_when_told_to(backup, tmp_path):
    auditor(migrated_home(tmp_path), "keys", "create", "--project", "precious").check_returncode()
    assert "--replace" in refusal(auditor(tmp_path, "restore", backup))
    assert "auditor.db.replaced-1" in auditor(tmp_path, "restore", backup, "--replace").stdout
    (tmp_path / "auditor.db").write_text("What a failing disk left.")
    assert "auditor.db.replaced-2" in auditor(tmp_path, "restore", backup, "--replace").stdout
    assert (projects(tmp_path / "auditor.db"), projects(tmp_path / "auditor.db.replaced-1")) == (
        ["acme"],
        ["precious"],
    )
    assert stat.S_IMODE((tmp_path / "auditor.db").stat().st_mode) == 0o600


@pytest.mark.postgresql
def test_the_move_to_postgresql_upgrades_an_old_backup_and_is_all_or_nothing(backup, tmp_path):
    url = services.postgres().new_database()

    def restoring(statement, *options):
        return auditor(tmp_path, "restore", altered(backup, tmp_path, statement), *options, DATABASE_URL=url)

    def query(statement):
        with psycopg.connect(url) as connection:
            return connection.execute(statement).fetchall()

    older = "DROP TABLE django_session; DELETE FROM django_migrations WHERE app = 'sessions';"
    restoring(older + "UPDATE sqlite_sequence SET seq = 70 WHERE name = 'store_project'").check_returncode()
    assert "--replace" in refusal(restoring(""))
    too_long = "UPDATE store_project SET name = 'other'; UPDATE store_apikey SET prefix = printf('%99s', 'x')"
    assert "store_apikey" in refusal(restoring(too_long, "--replace"))
    with psycopg.connect(url):
        assert "in use" in refusal(restoring("", "--replace"))
    assert query("SELECT name, nextval('store_project_id_seq') FROM store_project") == [("acme", 71)]
    assert "pg_dump" in refusal(auditor(tmp_path, "backup", tmp_path / "b.zip", DATABASE_URL=url))


def test_channels_come_back_on_a_server_with_another_secret_key(backup, tmp_path):
    source, token = tmp_path / "source", "https://example.test/hunter2"
    shutil.copytree(backup.parent, source)
    add = f"Project.objects.get().channels.create(kind='webhook', name='On call', target={token!r})"
    auditor(source, "shell", "-c", add).check_returncode()
    auditor(source, "backup", tmp_path / "whole.zip").check_returncode()
    auditor(source, "backup", tmp_path / "keyless.zip", "--without-key").check_returncode()
    with zipfile.ZipFile(tmp_path / "keyless.zip") as archive:
        assert b"hunter2" not in archive.read("auditor.db")
        assert "channel_key" not in json.loads(archive.read("manifest.json"))

    def target(home):
        return auditor(home, "shell", "-v0", "-c", "print(Channel.objects.get().target)").stdout.strip()

    assert auditor(tmp_path / "a", "restore", tmp_path / "whole.zip").stderr == ""
    assert target(tmp_path / "a") == token
    assert "No key opens 1" in auditor(tmp_path / "b", "restore", tmp_path / "keyless.zip").stderr
    assert "'On call' in acme" in refusal(auditor(tmp_path / "b", "rekey"))
    old = (source / "secret-key").read_text()
    assert "1 of 1" in auditor(tmp_path / "b", "rekey", AUDITOR_OLD_SECRET_KEY=old).stdout
    assert target(tmp_path / "b") == token

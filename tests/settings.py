"""The product's settings, pointed away from anything real."""

import atexit
import os
import shutil
import tempfile

from tests.support import services

for name in [
    name for name in os.environ if name.startswith("AUDITOR_") and not name.startswith("AUDITOR_TEST_")
]:
    del os.environ[name]
os.environ.pop("DATABASE_URL", None)
os.environ.pop("CELERY_BROKER_URL", None)
os.environ["AUDITOR_HOME"] = tempfile.mkdtemp(prefix="auditor-tests-")
atexit.register(shutil.rmtree, os.environ["AUDITOR_HOME"], ignore_errors=True)
if services.SECOND_PASS and services.postgres_program("initdb"):
    # Each test is rolled back, so statistics would say that every table is empty, and lead to slow plans.
    services.postgres().execute(
        "ALTER SYSTEM SET autovacuum = off", "ALTER SYSTEM SET fsync = off", "SELECT pg_reload_conf()"
    )
    os.environ["DATABASE_URL"] = services.postgres().new_database()

from auditor.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if "sqlite" in DATABASES["default"]["ENGINE"]:  # noqa: F405
    # pytest-django assumes this only of Django's own backend, and would give each core a path that does not exist.
    DATABASES["default"]["TEST"] = {"NAME": ":memory:"}  # noqa: F405

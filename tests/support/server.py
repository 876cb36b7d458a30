"""A real `auditor serve`, driven from outside as a user would."""

import atexit
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import pytest
import requests

from tests.support import services
from tests.support.processes import descendants
from tests.support.services import free_port, wait_for

AUDITOR = [sys.executable, "-m", "auditor"]
STACKS = ["embedded", pytest.param("postgresql", marks=pytest.mark.postgresql)]


@cache
def _bytecode_folder():
    folder = tempfile.mkdtemp(prefix="auditor-bytecode-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def clean_environment(**variables):
    dropped = ("DATABASE_URL", "DJANGO_SETTINGS_MODULE")
    env = {name: value for name, value in os.environ.items() if name not in dropped}
    # Without bytecode each process compiles every library again, which is most of its start-up.
    if env.pop("PYTHONDONTWRITEBYTECODE", None):
        env.setdefault("PYTHONPYCACHEPREFIX", _bytecode_folder())
    return env | variables


def run_auditor(*arguments, program=AUDITOR, env=None, **options):
    command = [*program, *map(str, arguments)]
    options = {"text": True, "env": env or clean_environment(), **options}
    return subprocess.run(command, capture_output=True, timeout=300, **options)


@cache
def _migrated_database():
    """Copying it saves a third of a server's start."""
    folder = tempfile.mkdtemp(prefix="auditor-migrated-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    run_auditor("migrate", "--skip-checks", env=clean_environment(AUDITOR_HOME=folder), check=True)
    return Path(folder) / "auditor.db"


def migrated_home(folder):
    folder.mkdir(0o700, exist_ok=True)
    shutil.copy(_migrated_database(), folder)
    return folder


_CALL_EACH_LINE = """
import contextlib, io, json, sys
from django.core.management import call_command
from django.db import connection

for line in sys.stdin:
    with contextlib.redirect_stderr(io.StringIO()):
        call_command(*json.loads(line), stdout=(printed := io.StringIO()))
    connection.close()
    if connection.vendor == "postgresql":
        connection.close_pool()
    print(json.dumps(printed.getvalue().strip()), flush=True)
"""


class Shell:
    """One process for the commands that only set a test up, since starting takes longer than they do."""

    def __init__(self, program, env, folder):
        self._command = [*program, "shell", "--no-imports", "--command", _CALL_EACH_LINE]
        self._options = {"env": env, "cwd": folder, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._process = None

    def run(self, *arguments):
        self._process = self._process or subprocess.Popen(self._command, text=True, **self._options)
        print(json.dumps(arguments), file=self._process.stdin, flush=True)
        printed = self._process.stdout.readline()
        assert printed, f"{arguments} failed"
        return json.loads(printed)

    def close(self):
        if self._process:
            self._process.communicate()
        self._process = None


class Api(requests.Session):
    def __init__(self, url, key):
        super().__init__()
        self.trust_env = False
        self.url, self.key = url, key
        self.headers["Authorization"] = f"Bearer {key}"

    def request(self, method, path, **options):
        return super().request(method, f"{self.url}{path}", **{"timeout": 60, **options})

    def read(self, path):
        """A GET, repeated for as long as the server asks for that."""

        def answers():
            response = self.get(path)
            return [] if response.status_code == 503 else [response]

        [response] = wait_for(answers, f"an answer at {path}")
        response.raise_for_status()
        return response

    def audit(self):
        """The result document, once it covers everything sent."""
        wait_for(lambda: not self.read("/api/v1/progress").json()["pending"], "the analysis")
        return self.read("/api/v1/audit").json()


class Server:
    def __init__(self, folder, stack="embedded", program=AUDITOR, *, is_first_start=False, **variables):
        self.folder, self.program, self.port = Path(folder), program, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = clean_environment(AUDITOR_HOME=str(self.folder / "home"), **variables)
        self.redis = self.process = None
        self._shell = Shell(program, self.env, self.folder)
        if stack == "postgresql":
            self.env["DATABASE_URL"] = services.postgres().new_database()
            self.redis = services.Redis()
            self.env["CELERY_BROKER_URL"] = self.redis.url
        elif not is_first_start:
            migrated_home(self.folder / "home")

    @property
    def log(self):
        return (self.folder / "serve.log").read_text()

    def start(self, *options):
        command = [*self.program, "serve", "--port", str(self.port), *options]
        with (self.folder / "serve.log").open("w") as log:
            self.process = subprocess.Popen(command, env=self.env, cwd=self.folder, stdout=log, stderr=log)

        def link():
            assert self.process.poll() is None, self.log
            return re.search(r"http://\S+/sign-in/\S+/\n", self.log)

        self.link = wait_for(link, "the sign-in link")[0].strip()
        # It would go on printing links to the address that it knew before.
        self._shell.close()
        return self

    def stop(self):
        self._shell.close()
        if self.process and self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)
            self.process.wait(30)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        if self.redis:
            self.redis.stop()

    def run(self, *arguments, **options):
        return run_auditor(*arguments, program=self.program, env=self.env, cwd=self.folder, **options)

    def api(self, project):
        return Api(self.url, self._shell.run("keys", "create", "--project", project))

    def new_link(self):
        return self._shell.run("signin")

    def open(self, page, project, path=""):
        """Signs in, and shows one of the project's pages."""
        page.goto(self.new_link())
        page.goto(f"{self.url}/p/{project}/{path}")

    def processes(self):
        """The command line of each live process that the server started, by id."""
        return descendants(self.process.pid)

    def kill(self, word):
        """`kill -9` of the server's own processes whose command line holds the word."""
        victims = [pid for pid, command in self.processes().items() if word in command]
        assert victims
        for pid in victims:
            os.kill(pid, signal.SIGKILL)
        return victims

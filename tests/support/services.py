"""Throw-away PostgreSQL and Redis servers on loopback, started on first use."""

import atexit
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from functools import cache
from pathlib import Path

import psycopg
import pytest
import redis

from tests.support.processes import is_alive, kill_tree

SECOND_PASS = os.environ.get("AUDITOR_TEST_ON") == "postgresql"


def need(path, program):
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
    return path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition, what, seconds=90, ignoring=()):
    start = time.monotonic()
    deadline = start + seconds
    while time.monotonic() < deadline:
        try:
            if result := condition():
                return result
        except ignoring:
            pass
        # Asking often would take the processor from the work that is awaited.
        time.sleep(min(0.5, 0.1 + (time.monotonic() - start) / 10))
    raise AssertionError(f"gave up waiting for {what}")


def chromium():
    # The first is the same browser without its windows, and takes half the time.
    names = ("chromium-headless-shell", "chromium", "chromium-browser")
    return need(next(filter(None, map(shutil.which, names)), None), "Chromium")


def postgres_program(name):
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return str(debian[-1]) if debian else shutil.which(name)


class Postgres:
    def __init__(self):
        initdb = need(postgres_program("initdb"), "PostgreSQL")
        self.folder = tempfile.mkdtemp(prefix="auditor-postgres-")
        self.port = free_port()
        # PostgreSQL refuses to run as root.
        self._as = {"user": "nobody", "cwd": "/"} if os.geteuid() == 0 else {}
        if self._as:
            shutil.chown(self.folder, "nobody")
        options = ["--auth=trust", "--username=auditor", "--encoding=UTF8", "--no-locale", "--no-sync"]
        subprocess.run([initdb, *options, self.folder], check=True, capture_output=True, **self._as)
        self.start()
        atexit.register(shutil.rmtree, self.folder, ignore_errors=True)
        atexit.register(self.stop)

    def url(self, database):
        return f"postgresql://auditor@127.0.0.1:{self.port}/{database}"

    def start(self):
        command = [
            postgres_program("postgres"),
            "-D",
            self.folder,
            "-h",
            "127.0.0.1",
            "-p",
            str(self.port),
            "-k",
            "",
        ]
        self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL, **self._as)
        wait_for(lambda: psycopg.connect(self.url("postgres")), "PostgreSQL", ignoring=psycopg.Error).close()

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.wait()

    def kill(self):
        backends = kill_tree(self.process)
        # It will not start again while one of them has its shared memory.
        wait_for(lambda: not any(map(is_alive, backends)), "PostgreSQL to end")

    def execute(self, *statements):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            for statement in statements:
                connection.execute(statement)

    def new_database(self):
        name = f"auditor_{uuid.uuid4().hex}"
        self.execute(f"CREATE DATABASE {name}")
        return self.url(name)


class Redis:
    def __init__(self):
        self._program, self._port = need(shutil.which("redis-server"), "Redis"), free_port()
        self.url = f"redis://127.0.0.1:{self._port}/0"
        self.client = redis.Redis.from_url(self.url)
        self.start()

    def start(self):
        command = [self._program, "--bind", "127.0.0.1", "--port", str(self._port), "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_for(self.client.ping, "Redis", ignoring=redis.ConnectionError)

    def stop(self):
        self.process.kill()
        self.process.wait()


postgres = cache(Postgres)

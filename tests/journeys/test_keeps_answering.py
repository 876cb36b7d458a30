"""Senders, clocks, the database and the disk misbehave, and real servers go on answering."""

import json
import os
import resource
import shutil
import signal
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta

import psycopg
import pytest

from auditor.client import Auditor, Stats
from tests.support import services
from tests.support.inputs import event, found, shared_pair
from tests.support.processes import descendants, kill_tree
from tests.support.server import AUDITOR, Api, Server, clean_environment, run_auditor
from tests.support.services import wait_for

EVENTS = "/api/v1/events"
MIB = 2**20


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("site"), AUDITOR_MAX_PAUSE_S="600") as server:
        yield server.start()
    assert "Traceback" not in server.log, server.log


@pytest.fixture(scope="module")
def sender(site):
    return site.api("sender")


@contextmanager
def running(server, command, **options):
    """For a start that prints no link. The output goes to a pipe, which no limit on files stops."""
    arguments = [*AUDITOR, command, "--port", str(server.port)]
    with subprocess.Popen(arguments, env=server.env, stdout=subprocess.PIPE, text=True, **options) as process:
        server.process = process
        try:
            wait_for(lambda: Api(server.url, "").get("/healthz").ok, "the web server", ignoring=OSError)
            yield process
        finally:
            kill_tree(process)
            server.stop()


def half_sent(server, path, *headers, body=b""):
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    connection.sendall(
        "\r\n".join([f"POST {path} HTTP/1.1", "Host: localhost", *headers, "", ""]).encode() + body
    )
    return connection


def status_on(connection):
    with connection.makefile("rb") as answer:
        return int(answer.readline().split()[1])


def test_hundreds_of_half_sent_requests_hold_up_nobody_and_can_still_finish(site, sender):
    line, key = b'{"kind":"end","point":"held"}\n', f"Authorization: Bearer {sender.key}"
    form = ["Content-Type: application/x-www-form-urlencoded", f"Cookie: csrftoken={'a' * 32}"]
    with ExitStack() as stack:
        for _ in range(200):
            stack.enter_context(half_sent(site, "/sign-in/", *form, "Content-Length: 99", body=b"username="))
            stack.enter_context(
                half_sent(site, EVENTS, key, "Transfer-Encoding: chunked", body=b"1e\r\n" + line)
            )
            last = stack.enter_context(half_sent(site, EVENTS, key, "Content-Length: 60", body=line))
        assert [sender.get(path).status_code for path in ("/healthz", "/sign-in/")] == [200, 200]
        assert sender.post(EVENTS, json=shared_pair()).json()["accepted"] == 2
        last.sendall(line)
        assert status_on(last) == 200
    # Nothing is kept of those that broke off, though each held a whole line.
    assert sender.audit()["points"]["held"]["activity"]["events"] == 2


def test_a_silent_sender_is_let_go_and_huge_unfinished_bodies_make_room(tmp_path):
    server = Server(
        tmp_path, AUDITOR_MAX_PAUSE_S="1", AUDITOR_MAX_BODY_BYTES=str(MIB), AUDITOR_MAX_CONFIG_BYTES="9"
    )
    with running(server, "web"), ExitStack() as stack:
        api = server.api("acme")
        assert status_on(stack.enter_context(half_sent(server, EVENTS, "Content-Length: 9"))) == 408
        key = f"Authorization: Bearer {api.key}"
        assert (
            status_on(stack.enter_context(half_sent(server, EVENTS, key, f"Content-Length: {2**40}"))) == 413
        )
        assert api.post(EVENTS, data=iter([b" " * (MIB + 1)])).status_code == 413
        for _ in range(12):
            stack.enter_context(half_sent(server, EVENTS, f"Content-Length: {MIB + 1}", body=b" " * MIB))
        assert api.post(EVENTS, json=shared_pair()).status_code == 200


@pytest.mark.postgresql
def test_downloads_that_nobody_reads_hold_up_nobody(tmp_path):
    server = Server(tmp_path, DATABASE_URL=services.postgres().new_database())
    api = server.api("large")
    with running(server, "web"), ExitStack() as stack:
        api.post(EVENTS, json=[event("end", text="x" * 20_000)] * 600).raise_for_status()
        downloads = [stack.enter_context(api.get(EVENTS, stream=True)) for _ in range(34)]
        assert api.get("/healthz").ok
        assert len([json.loads(line) for line in downloads[0].content.splitlines()]) == 600


def test_a_table_posted_as_events_gets_a_short_answer_with_the_count(sender):
    answer = sender.post(EVENTS, data="item,judge,verdict\n" * 5000)
    assert (answer.status_code, answer.json()["rejected_count"]) == (400, 5000)
    assert [one["line"] for one in answer.json()["rejected"]] == list(range(1, 101))


def test_the_client_discards_what_the_auditor_refused_and_says_so(site, sender, tmp_path):
    with Auditor(site.url, sender.key, spool=tmp_path) as auditor:
        auditor.output()
        for _ in range(150):
            auditor.record("no such kind")
        assert auditor.flush(60)
    assert auditor.stats == Stats(sent=1, rejected=150)
    read_only = site.run("keys", "create", "--project", "sender", "--scope", "read").stdout
    for key in "revoked", read_only:
        with Auditor(site.url, key, spool=tmp_path) as auditor:
            auditor.output()
            assert auditor.flush(60)
        assert auditor.stats == Stats(rejected=1)


def test_wrong_clocks_are_named_and_hide_nothing(site):
    def dated(minutes):
        return (datetime.now(UTC) + timedelta(minutes=minutes)).isoformat()

    api = site.api("clocks")
    api.post(EVENTS, json=shared_pair(point="fast", time=dated(6)))
    healthy = [
        event("verdict", "examiner", "gpt-4o", verdict="fail"),
        event("repair", "surgeon", "gemini-2.5-pro"),
    ]
    api.post(EVENTS, json=[one | {"trace": f"t{n}", "time": dated(0)} for n in range(30) for one in healthy])
    api.post(EVENTS, json=shared_pair(time=dated(-180)))
    document = api.audit()
    assert {one["point"] for one in found(document, "shared-model")} == {"fast", "forge"}
    assert document["points"]["fast"]["activity"]["events"] == 2
    fast, slow = document["warnings"]
    assert "clock is fast: 2 events of examiner and surgeon are dated about 6 minutes after" in fast
    assert "clock is slow, or it sends late: 2 events of examiner and surgeon are dated about 3 hours" in slow


@pytest.mark.postgresql
def test_a_postgresql_that_hangs_gives_503_and_one_that_works_long_does_not(tmp_path):
    postgres = services.postgres()
    url = postgres.new_database()
    server = Server(tmp_path, DATABASE_URL=url, AUDITOR_DATABASE_TIMEOUT_S="1")
    api = server.api("acme")
    with running(server, "web"), psycopg.connect(url, autocommit=True) as admin:
        paused = [postgres.process.pid, *descendants(postgres.process.pid)]
        try:
            for pid in paused:
                os.kill(pid, signal.SIGSTOP)
            answers = [api.post(EVENTS, json=shared_pair()), api.get("/healthz")]
        finally:
            for pid in paused:
                os.kill(pid, signal.SIGCONT)
        assert [(one.status_code, one.headers["Retry-After"]) for one in answers] == [(503, "2")] * 2
        api.read("/healthz")

        with admin.transaction():
            admin.execute("LOCK store_event")
            assert api.post(EVENTS, json=shared_pair()).status_code == 503
            waiting = "SELECT FROM pg_locks WHERE NOT granted"
            wait_for(lambda: not admin.execute(waiting).rowcount, "the statement to be cancelled")

        admin.execute(
            "CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql "
            "AS 'BEGIN PERFORM pg_sleep(1.5); RETURN NULL; END';"
            "CREATE TRIGGER slow AFTER INSERT ON store_event EXECUTE FUNCTION slow()"
        )
        assert api.post(EVENTS, json=shared_pair()).status_code == 200
        assert api.read("/api/v1/status").json()["events"] == 2


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux can limit a running process")
def test_serve_starts_on_a_full_disk_and_writes_again_when_there_is_room(tmp_path):
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    server = Server(tmp_path)
    api = server.api("acme")
    (tmp_path / "events.jsonl").write_text("\n".join(map(json.dumps, shared_pair())))
    server.run("load", "--project", "acme", "events.jsonl", check=True)

    def no_room():
        # As on a real one, files can be made, but not filled.
        resource.setrlimit(resource.RLIMIT_FSIZE, (16, usual[1]))

    with running(server, "serve", preexec_fn=no_room, stderr=subprocess.DEVNULL) as process:
        assert "Serving only reads" in process.stdout.readline()
        assert len(api.get(EVENTS).text.splitlines()) == 2
        assert api.post(EVENTS, json=shared_pair(point="later")).status_code == 503
        for pid in process.pid, *server.processes():
            resource.prlimit(pid, resource.RLIMIT_FSIZE, usual)
        wait_for(lambda: api.post(EVENTS, json=shared_pair(point="later")).ok, "a write")
        assert {one["point"] for one in found(api.audit(), "shared-model")} == {"forge", "later"}


@pytest.mark.parametrize(
    "variables", [{}, {"AUDITOR_SECRET_KEY": "given"}], ids=["generated key", "given key"]
)
def test_an_unwritable_data_folder_gets_one_line(variables, tmp_path):
    # Root may write anywhere, until it gives that up.
    humble = (
        []
        if os.geteuid()
        else [
            services.need(shutil.which("setpriv"), "setpriv"),
            "--bounding-set=-dac_override",
            "--inh-caps=-all",
        ]
    )
    (folder := tmp_path / "home").mkdir(0o500)
    done = run_auditor(
        "signin", program=[*humble, *AUDITOR], env=clean_environment(AUDITOR_HOME=str(folder), **variables)
    )
    assert done.stderr.count("\n") == 1, done.stderr
    assert (done.returncode, done.stderr.startswith(f"Cannot use {folder} as the data folder")) == (1, True)

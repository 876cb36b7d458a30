import json
import sys

import pytest

from auditor.client import Auditor, Stats
from tests.support.intake import Intake
from tests.support.server import run_auditor
from tests.support.services import wait_for

OURS = {"Auditor-Refused": "true"}


@pytest.fixture
def receiver(tmp_path, monkeypatch):
    with Intake() as receiver:
        monkeypatch.setenv("AUDITOR_URL", receiver.url)
        monkeypatch.setenv("AUDITOR_KEY", "secret")
        monkeypatch.setenv("AUDITOR_SPOOL", str(tmp_path))
        yield receiver


def received(receiver):
    return [json.loads(line) for body in receiver.requests for line in body.splitlines()]


def send(count, **options):
    with Auditor(**options) as auditor:
        for item in range(count):
            auditor.output(item=item)
    return auditor.stats


def run_program(code):
    start = "import os, multiprocessing\nfrom auditor.client import Auditor\nauditor = Auditor()\n"
    run_auditor("-c", start + code, program=[sys.executable], check=True)


def test_a_failed_batch_is_sent_again_unchanged(receiver):
    receiver.answers = [(503, {})]
    with Auditor() as auditor:
        auditor.output()
        wait_for(lambda: auditor.stats.sent, "the retry")
    first, second = received(receiver)
    assert first == second


def test_not_even_a_flush_retries_before_retry_after(receiver):
    receiver.answers = [(429, {"Retry-After": "600"})]
    auditor = Auditor()
    auditor.output()
    wait_for(lambda: auditor.stats.spooled, "the refusal")
    assert not auditor.flush(0.3)
    auditor.close(0)
    assert len(receiver.requests) == 1


def test_a_large_batch_is_split_until_one_event_is_to_blame(receiver):
    receiver.answers = [(413, OURS)] * 3
    assert send(4) == Stats(sent=3, rejected=1)


def test_a_bad_key_is_logged_once_and_counted(receiver, caplog):
    receiver.answers = [(401, OURS)] * 2
    with Auditor() as auditor:
        for _ in range(2):
            auditor.output()
            assert auditor.flush()
    assert (auditor.stats, len(caplog.records)) == (Stats(rejected=2), 1)


@pytest.mark.parametrize("status", [200, 400, 401, 403, 413, 415, 422])
def test_what_a_proxy_answers_discards_nothing(receiver, status):
    receiver.answers = [(status, {})] * 1000
    assert send(3) == Stats(spooled=3)
    with Auditor() as auditor:
        assert not auditor.flush()
        receiver.answers = []
        wait_for(auditor.flush, "the proxy to be mended")
    assert auditor.stats == Stats(sent=3)


def test_an_event_that_is_too_large_for_a_proxy_waits_and_holds_up_no_other(receiver):
    receiver.answers = [(503, {})] * 100
    with Auditor() as auditor:
        for text in "x" * 600_000, "before", "x" * 3000, "after":
            auditor.output(text=text)
    receiver.answers, receiver.largest = [], 2000
    with Auditor() as auditor:
        assert not auditor.flush()
        auditor.output(text="x" * 3000)
        auditor.output(text="later")
        assert not auditor.flush()
    assert auditor.stats == Stats(sent=3, spooled=1)
    receiver.largest = None
    assert send(0) == Stats(sent=3)


def test_a_redirect_is_not_followed(receiver):
    with Intake() as elsewhere:
        receiver.answers = [(307, {"Location": elsewhere.url})] * 5
        assert send(1) == Stats(spooled=1)
    assert elsewhere.requests == []


def test_the_spool_is_bounded_private_and_kept_for_its_own_key(receiver, tmp_path):
    receiver.answers = [(503, {})] * 5
    stats = send(100, max_spool_bytes=2000)
    assert 0 < stats.spooled == 100 - stats.dropped
    assert sum(path.stat().st_size for path in tmp_path.glob("*/*")) <= 2000
    assert not any(path.stat().st_mode & 0o077 for path in tmp_path.rglob("*"))
    receiver.answers = []
    assert (send(0, key="other").sent, send(0).sent, send(0).sent) == (0, stats.spooled, 0)


def test_memory_is_bounded_while_the_server_hangs(receiver):
    receiver.gate.clear()
    auditor = Auditor(max_queue_bytes=2000, max_spool_bytes=0)
    for _ in range(200):
        auditor.output()
    assert auditor.stats.dropped > 100
    auditor.close(0)
    assert auditor.stats == Stats(dropped=200)


def test_exit_spools_what_a_hung_server_did_not_confirm(receiver):
    receiver.gate.clear()
    run_program("auditor.output()")
    receiver.gate.set()
    assert send(0) == Stats(sent=1)


@pytest.mark.parametrize(
    "children",
    [
        "for n in range(4):\n    if not os.fork():\n        work(n)\n        os._exit(0)\n"
        "for n in range(4): os.wait()",
        "with multiprocessing.get_context('fork').Pool(2) as pool: pool.map(work, range(4))",
        "for n in range(4): multiprocessing.get_context('fork').Process(target=work, args=[n]).start()",
    ],
    ids=["fork", "pool", "process"],
)
def test_children_lose_nothing_and_repeat_no_id(receiver, children):
    run_program(f"auditor.output(item='parent')\ndef work(n): auditor.output(item=str(n))\n{children}")
    events = received(receiver)
    assert sorted({event["id"]: event["item"] for event in events}.values()) == [*"0123", "parent"]
    assert [event["item"] for event in events].count("parent") == 1


def test_children_append_whole_lines_to_the_parents_file(receiver, tmp_path):
    run_program(
        f"auditor = Auditor(file={str(tmp_path / 'events')!r})\nauditor.output(item='parent')\n"
        "def work(n): auditor.output(item=n, text='x' * 20000)\n"
        "with multiprocessing.get_context('fork').Pool(3) as pool: pool.map(work, range(60))"
    )
    items = [json.loads(line)["item"] for line in (tmp_path / "events").read_text().splitlines()]
    assert (len(items), set(items), receiver.requests) == (61, {"parent", *range(60)}, [])


def test_without_a_usable_spool_events_wait_in_memory(receiver, tmp_path):
    (tmp_path / "a-file").touch()
    receiver.answers = [(503, {})]
    with Auditor(spool=tmp_path / "a-file") as auditor:
        auditor.output()
        wait_for(auditor.flush, "the retry")
    assert auditor.stats == Stats(sent=1)

"""`auditor serve` as a set of processes."""

import stat

import pytest

from tests.support.inputs import found, shared_pair
from tests.support.processes import is_alive
from tests.support.server import Server
from tests.support.services import wait_for


@pytest.fixture
def embedded(tmp_path):
    with Server(tmp_path) as server:
        yield server.start()


def test_dead_workers_are_restarted_and_ctrl_c_stops_everything(embedded):
    api = embedded.api("acme")
    embedded.kill("celery")
    api.post("/api/v1/events", json=shared_pair())
    assert found(api.audit(), "shared-model")

    second = embedded.run("serve", "--port", embedded.port)
    assert (second.returncode, "in use" in second.stderr) == (1, True)

    children = embedded.processes()
    embedded.stop()
    assert embedded.process.returncode == 0
    wait_for(lambda: not any(map(is_alive, children)), "the children to end", seconds=10)


def test_what_was_acknowledged_survives_kill_9_and_leaves_no_orphans(embedded):
    api, children = embedded.api("acme"), embedded.processes()
    secret = embedded.folder / "home" / "secret-key"
    before = secret.read_text()
    api.post("/api/v1/events", json=shared_pair()).raise_for_status()
    embedded.process.kill()
    embedded.process.wait()
    wait_for(lambda: not any(map(is_alive, children)), "the children to end")
    embedded.start()
    assert found(api.audit(), "shared-model")
    assert (secret.read_text(), stat.S_IMODE(secret.stat().st_mode)) == (before, 0o600)

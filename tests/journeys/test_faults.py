"""Real processes fail while clients send. Each test ends by checking that the fault left no mark."""

import json
import resource
from collections import Counter
from itertools import repeat

import pytest

from tests.support.cluster import Cluster
from tests.support.embedded import Embedded
from tests.support.inputs import found
from tests.support.services import wait_for
from tests.support.traffic import NO_CONNECTION, Traffic, deliver

CLUSTER = pytest.param("cluster", marks=pytest.mark.postgresql)
on_embedded = pytest.mark.parametrize("site", ["embedded"], indirect=True)
on_cluster = pytest.mark.parametrize("site", [CLUSTER], indirect=True)
on_both = pytest.mark.parametrize("site", ["embedded", CLUSTER], indirect=True)

# These say when events arrived or were analysed, which no two runs share.
CLOCKS = {"as_of", "arrived"}


@pytest.fixture(scope="module")
def embedded(tmp_path_factory):
    with Embedded(tmp_path_factory.mktemp("embedded")) as embedded:
        yield embedded


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
def site(request):
    return request.getfixturevalue(request.param).mend()


@pytest.fixture
def projects(site, request):
    """One that suffers the fault, and one that is sent the same requests afterwards."""
    return [site.api(f"{number} {request.node.name[-80:]}") for number in (1, 2)]


@pytest.fixture
def traffic(site, projects):
    traffic = Traffic(site.urls, projects[0].key)
    try:
        traffic.flows()
        yield traffic
    finally:
        # The clients stop only once their last request is acknowledged.
        site.mend()
        traffic.stop()


def stored(api):
    return [json.loads(line) for line in api.read("/api/v1/events").content.splitlines()]


def result(api):
    def timeless(fields):
        return {name: value for name, value in fields.items() if name not in CLOCKS}

    return json.loads(json.dumps(api.audit()), object_hook=timeless)


def assert_unharmed(site, traffic, projects, still_down=()):
    traffic.flows()
    traffic.stop()
    (disturbed, undisturbed), batches = projects, traffic.acknowledged
    document, events = result(disturbed), stored(disturbed)
    ids = sorted(one["id"] for one in events)

    assert Counter((one["trace"], one["kind"]) for one in events) == Counter(
        (batch.trace, kind) for batch in batches for kind in batch.kinds
    )
    assert {one for batch in batches for one in batch.ids} <= set(ids)
    assert set(document["points"]) == {one["point"] for one in events}
    assert found(document, "shared-model")
    assert site.ended() == list(still_down)

    for batch in batches:
        deliver(batch, repeat(undisturbed))
    assert document == result(undisturbed)
    assert ids == sorted(one["id"] for one in stored(undisturbed))


@on_both
def test_the_web_server_is_killed(site, traffic, projects):
    with traffic.each_gets(NO_CONNECTION):
        site.kill_web()
    site.mend()
    assert_unharmed(site, traffic, projects)


@on_both
def test_a_worker_is_killed_in_the_middle_of_an_analysis(site, traffic, projects):
    with site.stalling():
        traffic.send_once("stalled")
        [worker] = wait_for(site.stalled_workers, "a worker to be in the analysis")
        site.kill(worker)
        assert "stalled" in site.query(
            "SELECT subject FROM store_lease WHERE kind = 'analysis' AND token > ''"
        )
    # `serve` restarts its worker. The cluster's stays dead, and the other one takes over.
    assert_unharmed(site, traffic, projects, still_down=[worker] if isinstance(site, Cluster) else [])


@on_both
def test_everything_is_killed(site, traffic, projects):
    with traffic.each_gets(NO_CONNECTION):
        site.kill_everything()
    site.mend()
    assert_unharmed(site, traffic, projects)


@on_cluster
def test_postgresql_is_restarted(site, traffic, projects):
    with traffic.each_gets(503):
        site.postgres.stop()
    site.postgres.start()
    assert_unharmed(site, traffic, projects)


@on_cluster
def test_postgresql_is_read_only(site, traffic, projects):
    with site.read_only(), traffic.each_gets(503, times=20):
        assert projects[0].read("/api/v1/status").json()["events"] > 0
    assert_unharmed(site, traffic, projects)


@on_cluster
def test_redis_is_down(site, traffic, projects):
    site.redis.stop()
    traffic.flows()
    wait_for(lambda: "Message Error" in site.log("beat-1"), "the scheduler to miss Redis")
    assert projects[0].read("/api/v1/status").json()["pending"]
    site.redis.start()
    assert_unharmed(site, traffic, projects)


@on_cluster
def test_redis_is_flushed_while_it_holds_wake_ups(site, traffic, projects):
    with site.paused("slow-1", "slow-2"):
        traffic.flows()
        wait_for(lambda: site.redis.client.llen("slow"), "a wake-up to wait in Redis")
        site.redis.client.flushall()
    assert_unharmed(site, traffic, projects)


@on_embedded
def test_another_program_holds_the_write_lock(site, traffic, projects):
    with site.write_locked(), traffic.each_gets(503):
        assert projects[0].read("/api/v1/status").json()["events"] > 0
    assert_unharmed(site, traffic, projects)


@on_embedded
@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux can limit a running process")
def test_the_disk_is_full(site, traffic, projects):
    with site.disk_full(), traffic.each_gets(503, times=20):
        assert projects[0].read("/api/v1/status").json()["events"] > 0
    assert_unharmed(site, traffic, projects)

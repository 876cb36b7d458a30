"""Two web servers and two slow workers, each with a folder of its own, act as one."""

import hashlib

import pytest
import requests

from tests.support.cluster import SECRET, Cluster
from tests.support.inputs import found, shared_pair
from tests.support.server import Api, clean_environment, run_auditor
from tests.support.services import wait_for

pytestmark = pytest.mark.postgresql

TABLE = b"item,judge,verdict\nq1,strict,pass\nq2,strict\nq3,strict,fail\n"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster.mend()


def test_an_upload_through_one_web_server_is_served_by_the_other(cluster):
    first, second = cluster.urls
    api, browser = Api(second, cluster.api("uploads").key), requests.Session()
    browser.trust_env = False
    browser.get(cluster.run("signin"))
    browser.get(f"{first}/p/uploads/connect/files/").raise_for_status()
    started = browser.post(
        f"{first}/p/uploads/connect/files/start/",
        files={"file": ("votes.csv", TABLE)},
        headers={"X-CSRFToken": browser.cookies["csrftoken"]},
    )
    assert list(api.audit()["points"]) == ["votes"]
    assert api.read("/api/v1/status").json()["events"] == 2
    assert "the row has 2 cells" in browser.get(second + started.headers["HX-Redirect"]).text


def test_a_report_ordered_from_one_web_server_is_served_by_the_other(cluster):
    first = cluster.api("reports")
    second = Api(cluster.urls[1], first.key)
    first.post("/api/v1/events", json=shared_pair()).raise_for_status()
    first.audit()
    address = first.post("/api/v1/reports").headers["Location"]
    wait_for(lambda: second.read(address).json()["state"] != "pending", "the report")
    files = first.read(address).json()["files"]
    assert found(second.read(files["json"]["url"]).json(), "shared-model")
    for file in files.values():
        assert hashlib.sha256(second.read(file["url"]).content).hexdigest() == file["sha256"]


def test_two_points_are_analysed_at_once_by_two_workers(cluster):
    api, points = cluster.api("spread"), ["stalled-a", "stalled-b"]
    with cluster.stalling():
        for point in points:
            api.post("/api/v1/events", json=shared_pair(point=point)).raise_for_status()
        wait_for(lambda: cluster.stalled_workers() == ["slow-1", "slow-2"], "each worker to take a point")
    assert [api.audit()["points"][point]["repair"]["loops"] for point in points] == [1, 1]


def test_the_deployment_check_is_clean_behind_a_tls_proxy():
    env = clean_environment(AUDITOR_URL="https://audit.example.test", AUDITOR_SECRET_KEY=SECRET)
    result = run_auditor("check", "--deploy", "--fail-level", "WARNING", env=env)
    assert result.returncode == 0, result.stderr

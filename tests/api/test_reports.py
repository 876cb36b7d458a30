import pytest
from django.test import Client

from auditor.reports.seal import sha256
from auditor.store.credentials import create_key
from auditor.store.projects import create_project
from tests.support.inputs import shared_pair
from tests.support.stored import run_jobs, send


def order(client, body=""):
    return client.post("/api/v1/reports", body, content_type="application/json")


def keyed(project, **options):
    return Client(headers={"Authorization": f"Bearer {create_key(project, **options)}"})


def test_a_report_is_ordered_polled_listed_and_downloaded(project, api):
    send(project, shared_pair())
    answer = order(api, {"points": ["forge"], "from": "2020-01-01"})
    assert (answer.status_code, answer.json()["state"]) == (202, "pending")
    assert api.get("/api/v1/reports/1/pdf").status_code == 409
    run_jobs()
    entry = api.get(answer.headers["Location"]).json()
    assert api.get("/api/v1/reports").json() == {"reports": [entry]}
    assert entry["files"].keys() >= {"pdf", "html", "json", "csv"}
    for file in entry["files"].values():
        assert sha256(api.get(file["url"]).content) == file["sha256"]
    assert api.get("/api/v1/reports/1/docx").status_code == 404


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ({"points": ["nowhere"]}, "no point 'nowhere'"),
        ({"from": "2026-02-01", "to": "2026-01-01"}, "ends before"),
        ({"form": "2026-02-01"}, "form"),
        ("{", "JSON"),
    ],
)
def test_a_bad_order_says_why_and_takes_no_number(project, api, body, complaint):
    answer = order(api, body)
    assert (answer.status_code, complaint in answer.json()["detail"]) == (400, True)
    assert not project.reports.exists()


def test_a_key_reaches_only_its_own_project_and_scope(project, api):
    order(api)
    run_jobs()
    reader, sender = keyed(project, scope="read"), keyed(project, scope="ingest")
    assert [order(client).status_code for client in (reader, sender)] == [403, 403]
    clients = reader, sender, keyed(create_project("other"))
    assert [client.get("/api/v1/reports/1/json").status_code for client in clients] == [200, 403, 404]

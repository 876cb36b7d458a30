import gzip
import json
from unittest.mock import ANY

import pytest
from django.db import OperationalError, connection
from django.test.utils import CaptureQueriesContext

from auditor import limits
from auditor.store import ingest
from auditor.store.models import Pending, StoredEvent
from tests.support.inputs import event, shared_pair


def lines(*events):
    return "\n".join(one if isinstance(one, str) else json.dumps(one) for one in events).encode()


def post(api, body, **headers):
    return api.post("/api/v1/events", body, content_type="application/x-ndjson", headers=headers)


def counts(response):
    answer = response.json()
    return answer["accepted"], answer["duplicates"], len(answer["rejected"])


def test_a_bad_line_is_named_and_costs_no_other(api):
    response = post(api, lines(event("verdict"), "{broken", event("verdict", score="high"), event("repair")))
    assert (response.status_code, counts(response)) == (200, (2, 0, 2))
    assert [(one["line"], one["field"]) for one in response.json()["rejected"]] == [(2, None), (3, "score")]


@pytest.mark.parametrize("body", [b"", b"[]", b"nonsense", b'{"kind": "verdcit"}'])
def test_a_body_with_nothing_usable_is_400(api, body):
    assert post(api, body).status_code == 400


def test_a_repeated_id_is_a_duplicate_and_with_other_content_a_conflict(api):
    first, changed = event("verdict", id="a", verdict="pass"), event("verdict", id="a", verdict="fail")
    assert counts(post(api, lines(first, first, changed))) == (1, 1, 1)
    response = post(api, lines(changed, event("end", id="b"), first))
    assert counts(response) == (1, 1, 1)
    assert response.json()["rejected"][0]["line"] == 1
    assert api.get("/api/v1/traces/r1").json()["events"][0]["verdict"] == "pass"


def test_duplicates_cause_no_work(api):
    post(api, lines(event("verdict", id="a")))
    Pending.objects.all().delete()
    post(api, lines(event("verdict", id="a")))
    status = api.get("/api/v1/status").json()
    assert status == {"events": 1, "spans": 0, "pending": False, "analysed_through": ANY}


def test_progress_says_whether_work_is_outstanding_and_reads_no_event(api):
    post(api, lines(event("verdict", id="a")))
    with CaptureQueriesContext(connection) as queries:
        assert api.get("/api/v1/progress").json() == {"pending": True, "analysed_through": ANY}
    assert [query for query in queries if "store_event" in query["sql"]] == []
    Pending.objects.all().delete()
    assert api.get("/api/v1/progress").json()["pending"] is False


def test_identical_events_without_ids_are_all_kept_unless_the_request_is_a_retry(api):
    body = lines(event("tool", tool="ls"), event("tool", tool="ls"))
    assert [counts(post(api, body)) for _ in range(2)] == [(2, 0, 0), (2, 0, 0)]
    assert [counts(post(api, body, **{"Idempotency-Key": "k"})) for _ in range(2)] == [(2, 0, 0), (0, 2, 0)]


def test_an_export_reads_back_as_duplicates(api):
    post(
        api, lines(*shared_pair(text="naïve\0", extra={"a": [1]}), {"kind": "label", "item": "x", "truth": 1})
    )
    exported = b"".join(api.get("/api/v1/events").streaming_content)
    assert json.loads(exported.splitlines()[0])["text"] == "naïve\ufffd"
    assert counts(post(api, exported)) == (0, 3, 0)


def test_a_trace_comes_in_order_whatever_its_name(api):
    post(api, lines(*(event("tool", trace="a/b c?", seq=seq) for seq in (3, 1, 2))))
    assert [one["seq"] for one in api.get("/api/v1/traces/a/b%20c%3F").json()["events"]] == [1, 2, 3]
    assert api.get("/api/v1/traces/other").status_code == 404


def test_the_longest_names_fit_the_indexes(api):
    name = "".join(chr(0x20000 + 71 * number) for number in range(limits.MAX_NAME_CHARS))
    assert counts(post(api, lines(event("verdict", name, id=name, point=name, trace=name)))) == (1, 0, 0)


def test_the_body_limit_holds_before_and_after_decompression(api, monkeypatch):
    body = lines(*[event("end")] * 50)
    monkeypatch.setattr(limits, "MAX_BODY_BYTES", len(body))
    assert counts(post(api, gzip.compress(body), **{"Content-Encoding": "gzip"})) == (50, 0, 0)
    for response in (
        post(api, body + b"\n"),
        post(api, gzip.compress(body + b"\n"), **{"Content-Encoding": "gzip"}),
    ):
        assert response.status_code == 413
        assert "AUDITOR_MAX_BODY_BYTES" in response.json()["detail"]


def test_truncated_gzip_says_so(api):
    response = post(api, gzip.compress(lines(*shared_pair()))[:-12], **{"Content-Encoding": "gzip"})
    assert response.status_code == 400
    assert "truncated" in response.json()["detail"]


def test_a_database_fault_is_503_and_stores_nothing(api, monkeypatch):
    def locked(*_):
        raise OperationalError("database is locked")

    monkeypatch.setattr(ingest, "enqueue", locked)
    response = post(api, lines(*shared_pair()))
    assert (response.status_code, response.headers["Retry-After"]) == (503, "2")
    assert not StoredEvent.objects.exists()


def test_a_wrong_route_or_parameter_is_answered_in_json(api):
    assert "openapi" in api.post("/api/v1/events/").json()["detail"]
    assert api.post("/api/v1/events?point=%00").json()["detail"].startswith("point:")

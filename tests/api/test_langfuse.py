import base64
import gzip
import json

import pytest
from django.test import Client

from auditor.store.credentials import create_key
from auditor.store.models import Project, StoredSpan
from auditor.store.spans import spans_by_trace
from tests.support.batches import as_spans
from tests.support.stored import run_jobs

JSON, PROTOBUF = "application/json", "application/x-protobuf"
TRACE = "ab" * 16
SCORE = {"id": "s1", "traceId": TRACE, "observationId": "cd" * 8, "name": "tone", "value": 0.25}
POSTS = ["/api/public/otel/v1/traces", "/api/public/scores", "/api/public/ingestion", "/api/public/media"]


def signed(secret):
    return Client(
        headers={"Authorization": f"Basic {base64.b64encode(f'pk-any:{secret}'.encode()).decode()}"}
    )


@pytest.fixture
def sdk(project):
    return signed(create_key(project, scope="ingest"))


def test_spans_arrive_with_the_key_as_the_password(sdk):
    body = gzip.compress(as_spans("bot", 0, 1_700_000_000).options["data"])
    answer = sdk.post(POSTS[0], body, PROTOBUF, headers={"Content-Encoding": "gzip"})
    assert (answer.status_code, answer.content) == (200, b"")
    assert StoredSpan.objects.exists()


@pytest.mark.parametrize("path", POSTS)
def test_a_wrong_key_is_told_where_ours_goes(project, path):
    garbled = [Client(headers={"Authorization": f"Basic {text}"}) for text in ("???", "é", "/w==", "")]
    for client in Client(), signed("sk-lf-other"), signed("\0"), *garbled:
        answer = client.post(path, [SCORE], JSON)
        assert (answer.status_code, "secret key" in answer.text) == (401, True)
    assert signed(create_key(project, scope="read")).post(path, [SCORE], JSON).status_code == 403
    assert not StoredSpan.objects.exists()


def test_a_score_is_stored_once_by_whichever_route_it_comes(project, sdk):
    listed, alone = sdk.post(POSTS[1], [SCORE, SCORE], JSON), sdk.post(POSTS[1], SCORE, JSON)
    batch = sdk.post(POSTS[2], {"batch": [{"id": "e1", "type": "score-create", "body": SCORE}]}, JSON)
    assert (listed.status_code, listed.json()) == (202, {"message": "Accepted"})
    assert (alone.status_code, alone.json()) == (200, {"id": "s1"})
    assert (batch.status_code, batch.json()) == (
        207,
        {"successes": [{"id": "e1", "status": 201}], "errors": []},
    )
    (stored,) = spans_by_trace(project.id, [TRACE])[TRACE]
    assert stored.attributes["gen_ai.evaluation.score.value"] == 0.25


def test_a_bad_score_is_named_and_costs_no_other(sdk):
    bad = SCORE | {"name": ""}
    answer = sdk.post(POSTS[1], [SCORE, bad], JSON)
    assert answer.status_code == 207
    assert answer.json() == {"accepted": 1, "rejected": 1, "errors": [{"message": "score 2: name: missing"}]}
    assert StoredSpan.objects.count() == 1
    alone = sdk.post(POSTS[1], bad, JSON)
    assert (alone.status_code, alone.json()) == (400, {"detail": "name: missing"})


def test_events_that_are_no_scores_are_refused_aloud(sdk, caplog):
    events = [{"id": "e1", "type": "generation-create", "body": {}}, {"type": "score-create", "body": SCORE}]
    answer = sdk.post(POSTS[2], {"batch": events}, JSON).json()
    (error,) = answer["errors"]
    assert (error["id"], error["status"], len(answer["successes"])) == ("e1", 400, 1)
    assert "generation-create" in error["message"]
    assert error["message"] in caplog.text


@pytest.mark.parametrize("path", POSTS[1:3])
@pytest.mark.parametrize("body", ["", "[{", "7", '{"batch": 7}'])
def test_a_body_that_holds_no_scores_is_a_clear_400(sdk, path, body):
    answer = sdk.post(path, body, JSON)
    assert (answer.status_code, bool(answer.json()["detail"])) == (400, True)


def test_the_rest_of_langfuses_api_says_what_this_is(sdk):
    answer = sdk.get("/api/public/v2/prompts/greeting")
    assert (answer.status_code, "keeps no prompts" in answer.text) == (404, True)


@pytest.mark.parametrize(
    ("body", "kind", "empty"), [(b"\n\0", PROTOBUF, b""), (json.dumps({"resourceMetrics": []}), JSON, b"{}")]
)
def test_metrics_are_accepted_and_ignored(api, body, kind, empty):
    answer = api.post("/v1/metrics", body, kind)
    assert (answer.status_code, answer.content) == (200, empty)
    assert not StoredSpan.objects.exists()
    assert Client().post("/v1/metrics", body, kind).status_code == 401


@pytest.mark.parametrize("policy", ["keep", "hash", "drop"])
def test_an_update_replaces_a_score_and_an_annotation_is_a_label(project, api, policy):
    Project.objects.filter(id=project.id).update(text_policy=policy)
    # Langfuse asks that an update repeats both the id and the time.
    verdict = SCORE | {"dataType": "BOOLEAN", "timestamp": "2026-03-01T12:00:00Z", "comment": "SECRET"}
    label = verdict | {"id": "s2", "source": "ANNOTATION", "value": 0}
    call = {"langfuse.observation.type": "generation", "langfuse.observation.model.name": "gpt-4o"}
    span = {
        "traceId": TRACE,
        "spanId": SCORE["observationId"],
        "name": "answer",
        "attributes": [{"key": key, "value": {"stringValue": value}} for key, value in call.items()],
    }
    api.post(POSTS[0], {"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}, JSON)
    api.post(POSTS[1], [label], JSON)
    for value, word in (1, "true"), (0, "false"):
        for name in "tone", "facts", "length":
            api.post(POSTS[1], [verdict | {"id": name, "name": name, "value": value}], JSON)
        run_jobs()
        events = api.get(f"/api/v1/traces/{TRACE}").json()["events"]
        assert [event["verdict"] for event in events if event["kind"] == "verdict"] == [word] * 3
        assert [event["truth"] for event in events if event["kind"] == "label"] == ["false"]
    assert StoredSpan.objects.filter(body__contains="SECRET").exists() == (policy == "keep")

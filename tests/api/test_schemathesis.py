"""Requests generated from the OpenAPI document, valid and not. `AUDITOR_TEST_EXAMPLES` makes a longer run."""

import os

import pytest
import schemathesis
from hypothesis import HealthCheck, given, seed, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from auditor.api.v1 import api as ninja
from auditor.store.credentials import create_key
from auditor.wsgi import application
from tests.support.inputs import shared_pair
from tests.support.reports import stored_report
from tests.support.stored import run_jobs, send

EXAMPLES = int(os.environ.get("AUDITOR_TEST_EXAMPLES", "25"))
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]
PATHS = ninja.get_openapi_schema()["paths"]
# Generated values would hardly ever name something that exists.
STORED = {"trace": "r1", "number": 1, "format": "json"}
# Generated bodies must get past the parser, or the run would test only that.
COUNTED = {("post", "/api/v1/events"): "events", ("post", "/v1/traces"): "spans"}


def narrow(schema):
    """OTLP nests lists five deep. At their natural lengths, one request takes seconds to generate."""
    for member in schema.values():
        if isinstance(member, dict):
            narrow(member)
    if schema.get("type") == "array":
        schema |= {"minItems": 1, "maxItems": 3 if "key" in schema["items"]["properties"] else 1}
    elif schema.get("type") == "object":
        schema["additionalProperties"] = False


@pytest.fixture
def key(project):
    send(project, shared_pair())
    stored_report(project)
    return {"Authorization": f"Bearer {create_key(project)}"}


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("method", "path"), [(method, path) for path in PATHS for method in PATHS[path]])
def test_every_answer_is_documented_and_none_is_a_server_error(key, api, method, path):
    document = api.get("/api/v1/openapi.json").json()
    if path.startswith(("/v1/", "/api/public/otel/")):
        narrow(document["paths"][path][method]["requestBody"])
    schema = schemathesis.openapi.from_dict(document)
    schema.app = application
    operation = schema[path][method]
    known = {name: value for name, value in STORED.items() if f"{{{name}}}" in path}
    if (method, path) == ("delete", "/api/v1/reports/{number}"):
        # Only a report that still waits can be cancelled.
        known["number"] = api.post("/api/v1/reports", {}, content_type="application/json").json()["number"]
    cases = operation.as_strategy() | operation.as_strategy(path_parameters=known)
    if PATHS[path][method].get("parameters") or "requestBody" in PATHS[path][method]:
        cases |= operation.as_strategy(GenerationMode.NEGATIVE)
    statuses = set()

    @seed(1)
    @settings(max_examples=EXAMPLES, deadline=None, database=None, suppress_health_check=list(HealthCheck))
    @given(cases)
    def check(case):
        statuses.add(case.call_and_validate(headers=key, checks=CHECKS).status_code)

    before = api.get("/api/v1/status").json()
    check()
    assert min(statuses) < 300
    if counted := COUNTED.get((method, path)):
        assert api.get("/api/v1/status").json()[counted] > before[counted]
    # What was accepted must not break the work that it causes, or the routes that read it back.
    run_jobs(most=50 * EXAMPLES)
    assert api.get("/api/v1/audit").status_code == 200
    assert b'"r1"' in b"".join(api.get("/api/v1/events").streaming_content)

"""The parts of the OpenAPI document that are written apart from the code that they describe."""

from jsonschema import Draft202012Validator
from ninja import NinjaAPI

from auditor.api import v1
from auditor.api.event_schema import event_schema
from auditor.core.results.schema import json_schema
from auditor.readers.parsing import parse_event
from tests.support.inputs import shared_pair
from tests.support.routes import every_route
from tests.support.stored import send

SAMPLES = {"string": "words", "number": 0.5, "integer": 3, "boolean": True, "object": {"agent": 1}}


def samples(shape):
    """A value of each form that the schema allows."""
    if "examples" in shape:
        return shape["examples"]
    if "anyOf" in shape:
        return [value for one in shape["anyOf"] for value in samples(one)]
    if "enum" in shape or "const" in shape:
        return shape.get("enum") or [shape["const"]]
    if "items" in shape:
        return [samples(shape["items"])]
    if shape.get("format") == "date-time":
        return ["2026-03-01T12:00:00Z"]
    types = shape.get("type", list(SAMPLES))
    return [SAMPLES[one] for one in ([types] if isinstance(types, str) else types)]


def test_the_parser_takes_and_keeps_every_documented_field_of_an_event():
    for kind in event_schema()["anyOf"]:
        least = {name: samples(kind["properties"][name])[0] for name in kind["required"]}
        for name, shape in kind["properties"].items():
            for value in samples(shape):
                event = parse_event(least | {name: value})
                assert getattr(event, name.removeprefix("auditor_")), (kind["title"], name, value)


def test_every_route_for_programs_is_documented(client):
    documented = {
        path.replace("{", "%(").replace("}", ")s")
        for path in client.get("/api/v1/openapi.json").json()["paths"]
    }
    served = {route for route in every_route() if route.startswith("/api/")}
    assert served - documented == {"/api/", "/api/v1/", "/api/v1/openapi.json"}


def test_a_method_that_is_not_documented_is_refused(api):
    for path in api.get("/api/v1/openapi.json").json()["paths"]:
        assert api.trace(path.format(trace="r1", number=1, format="json")).status_code == 405, path


def test_an_audit_fits_its_documented_response(api, project):
    send(project, shared_pair())
    described = api.get("/api/v1/openapi.json").json()
    shape = described["paths"]["/api/v1/audit"]["get"]["responses"]["200"]["content"]["application/json"]
    validator = Draft202012Validator(shape["schema"] | {"components": described["components"]})
    document = api.get("/api/v1/audit").json()
    validator.validate(document)
    document["findings"][0]["evidence"]["traces"] = 1
    assert not validator.is_valid(document)


def test_no_type_of_the_result_takes_the_name_of_another_schema():
    own = NinjaAPI.get_openapi_schema(v1.api)["components"]["schemas"]
    assert not {*own, "Event", "Configuration"} & json_schema()["$defs"].keys()

"""The parts of the OpenAPI document that are written apart from the code that they describe."""

from auditor.api.event_schema import event_schema
from auditor.readers.parsing import parse_event
from tests.support.routes import every_route

SAMPLES = {"string": "words", "number": 0.5, "integer": 3, "boolean": True, "object": {"agent": 1}}


def samples(shape):
    """A value of each form that the schema allows."""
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

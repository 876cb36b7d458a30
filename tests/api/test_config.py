import pytest

from auditor.store.configs import latest_version
from tests.support.inputs import CONFIGS

PLATFORM = (CONFIGS / "platform.yaml").read_text()


def put(api, body):
    return api.put("/api/v1/config", body, content_type="application/yaml")


def test_only_a_changed_configuration_is_a_new_version(api):
    answers = [put(api, body).json() for body in (PLATFORM, PLATFORM, "{}")]
    assert [(answer["version"], answer["changed"]) for answer in answers] == [
        (1, True),
        (1, False),
        (2, True),
    ]


@pytest.mark.parametrize(("body", "line"), [("", None), ("models: {a: b}\npionts: {}", 2), ("a: [\n", 2)])
def test_a_bad_configuration_leaves_the_stored_one(api, project, body, line):
    put(api, PLATFORM)
    response = put(api, body)
    assert (response.status_code, response.json()["line"]) == (400, line)
    assert latest_version(project.id).files[0]["text"] == PLATFORM

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from auditor.readers.config.writing import with_alias
from auditor.store.configs import latest_version
from auditor.store.results import result_document
from tests.support.inputs import CONFIGS, config, event, found, rules_in, shared_pair
from tests.support.stored import configure, run_jobs, send

PLATFORM, MENDED = ((CONFIGS / f"{name}.yaml").read_text() for name in ("platform", "platform-mended"))
EDIT = "/p/acme/configuration/edit/"


def test_the_preview_is_what_saving_then_does(project, member):
    before, editor = configure(project, PLATFORM), member(project)
    draft = {"name": "auditor.yaml", "base": 1, "text": MENDED.replace("lease: renew", "lease: cancel")}
    preview = editor.post(f"{EDIT}preview/", draft).context["preview"]
    assert latest_version(project.id).number == 1
    editor.post(EDIT, draft)
    run_jobs()
    assert preview.closes == [{k: v for k, v in one.items() if k != "state"} for one in before["findings"]]
    assert (
        [one["rule"] for one in preview.opens]
        == rules_in(result_document(project))
        == ["watchdog-unsafe-default"]
    )
    assert '<span class="added">+    guards: [test]</span>' in editor.get("/p/acme/configuration/2/").text


@pytest.mark.parametrize(
    ("draft", "words"),
    [({"base": 1, "text": "pionts: {}"}, "line 1"), ({"base": 0, "text": MENDED}, "someone else")],
)
def test_a_draft_that_cannot_be_saved_is_kept_on_the_page(project, member, draft, words):
    configure(project, PLATFORM)
    page = member(project).post(EDIT, draft)
    assert (page.status_code, page.context["draft"].text, latest_version(project.id).number) == (
        400,
        draft["text"],
        1,
    )
    assert words in page.text


def test_an_uploaded_secret_is_neither_shown_nor_stored(project, member):
    text = (CONFIGS / "litellm.yaml").read_text().replace("os.environ/OPENAI_API_KEY", "sk-not-a-real-key")
    editor = member(project)
    assert (
        "sk-not"
        not in editor.post(f"{EDIT}upload/", {"file": SimpleUploadedFile("l.yaml", text.encode())}).text
    )
    editor.post(EDIT, {"name": "l.yaml", "base": 0, "text": text})
    run_jobs()
    assert "sk-not" not in str(latest_version(project.id).files)
    assert found(result_document(project), "shared-model")


def test_the_starting_configuration_describes_the_traffic(project, member):
    odd = [event("output", 'a: "b"\n', model, point="null") for model in ("gpt-5", "house model")]
    send(project, [*shared_pair(model_key="role.big"), *odd, event("watchdog", "w", point="null")])
    document = configure(project, member(project).get("/p/acme/configuration/starter/").text)
    assert found(document, "shared-model-key")[0]["evidence"]["sources"] == ["configuration", "events"]
    assert [route["key"] for route in document["points"]["null"]["models"]["seats"][0]["declared"]] == [
        "gpt-5",
        "house model",
    ]


def test_traffic_drifts_only_from_when_the_configuration_was_stored(project):
    send(project, shared_pair())
    assert not found(configure(project, MENDED), "config-drift")
    assert found(send(project, shared_pair()), "config-drift")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# only a comment",
        PLATFORM,
        "aliases:",
        "aliases:\n    a: b  # kept\n",
        "aliases: {a: b}",
        '{"aliases": {"x y": "old"}}',
        '{\n"models": {}\n}',
        "---\nmodels: {}\n",
    ],
)
def test_an_alias_is_added_to_any_layout(text):
    written = with_alias(text, "x y", "gpt-4o")
    names = {name: alias.text for name, alias in config(written).aliases.items()}
    assert names == {**{name: alias.text for name, alias in config(text).aliases.items()}, "x y": "gpt-4o"}
    assert written.count("#") == text.count("#")

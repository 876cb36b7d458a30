import gzip
import io
import json
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import Client

from auditor import limits
from auditor.store import imports
from auditor.store.jobs import Job, Kind, enqueue
from auditor.store.models import Import, ImportChunk, Membership, StoredEvent, StoredSpan
from auditor.store.projects import create_project
from auditor.store.results import result_document
from tests.support.inputs import CONFIGS, shared_pair
from tests.support.stored import run_jobs, send

TABLE = b"item,judge,verdict,text\nq1,strict,pass,a secret\nq2,strict\nq3,<b>kind</b>,fail,another\n"


@pytest.fixture
def editor(project, member):
    return member(project, Membership.Role.EDITOR)


def post(client, step, content=TABLE, name="votes.csv", **fields):
    return client.post(
        f"/p/acme/connect/files/{step}/", {"file": SimpleUploadedFile(name, content), **fields}
    )


def zipped(content):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("header.json", content)
    return packed.getvalue()


def test_a_preview_shows_rows_as_text_and_stores_nothing(editor):
    page = post(editor, "preview").text
    assert "2 events" in page
    assert "the row has 2 cells, but the header has 4" in page
    assert "&lt;b&gt;kind&lt;/b&gt;" in page
    assert not Import.objects.exists()
    assert not StoredEvent.objects.exists()


def test_a_doubtful_column_is_asked_about_and_the_answer_is_used(editor):
    table = b"item,judge,label\nq1,strict,pass\n"
    page = post(editor, "preview", table).text
    assert "could be the verdict or the truth" in page
    assert 'value="label=verdict"' in page
    assert "--column" not in page
    post(editor, "start", table, column=["", "label=verdict"], point="review")
    run_jobs()
    assert list(StoredEvent.objects.values_list("kind", "point")) == [("verdict", "review")]


def test_an_import_cut_short_and_run_twice_counts_each_row_once(project, editor, monkeypatch):
    monkeypatch.setattr(imports, "BATCH", 2)
    address = post(editor, "start").headers["HX-Redirect"]
    file = Import.objects.get()
    imports.store_next_chunk(project, file.id)
    assert "Importing: 2 of 3" in editor.get(address).text
    for _ in range(2):
        enqueue([Job(project.id, Kind.IMPORT, str(file.id))])
        run_jobs()
    file.refresh_from_db()
    assert (file.state, file.accepted, file.duplicates, file.rejected) == ("done", 2, 0, 1)
    assert not ImportChunk.objects.exists()
    assert "the row has 2 cells" in editor.get(address).text


@pytest.mark.parametrize("policy", ["hash", "drop"])
def test_sensitive_text_is_not_staged_and_the_same_file_loads_as_duplicates(
    project, editor, tmp_path, policy
):
    project.text_policy = policy
    project.save()
    post(editor, "start")
    staged = imports._unpacked(bytes(ImportChunk.objects.get().content))
    assert len(staged) == 2
    assert "a secret" not in repr(staged)
    run_jobs()
    (tmp_path / "votes.csv").write_bytes(TABLE)
    with pytest.raises(SystemExit):
        call_command("load", str(tmp_path / "votes.csv"), project="acme")
    assert list(Import.objects.values_list("accepted", "duplicates", "rejected")) == [(0, 2, 1), (2, 0, 1)]


def test_a_large_upload_never_touches_the_disk(editor, settings, tmp_path):
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE, settings.FILE_UPLOAD_TEMP_DIR = 10, tmp_path / "absent"
    assert "2 events" in post(editor, "preview").text


@pytest.mark.parametrize("is_stored", [True, False])
def test_removing_an_import_leaves_everything_else(project, editor, is_stored):
    points = set(send(project, shared_pair())["points"])
    address = post(editor, "start").headers["HX-Redirect"]
    if is_stored:
        run_jobs()
    editor.post(f"{address}remove/")
    run_jobs()
    assert set(result_document(project)["points"]) == points
    assert StoredEvent.objects.count() == len(shared_pair())
    assert editor.get(address).status_code == 404


def test_loading_records_an_import_only_for_a_file_that_brings_something(project, editor, tmp_path):
    (tmp_path / "votes.csv").write_text("item,judge,verdict\nq1,strict,pass\n")
    (tmp_path / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(40))
    for _ in range(2):
        call_command("load", str(tmp_path), project="acme")
    file = Import.objects.get()
    assert (file.name, file.author, file.accepted) == ("votes.csv", "auditor load", 1)
    editor.post(f"/p/acme/connect/files/{file.id}/remove/")
    run_jobs()
    assert not StoredEvent.objects.exists()


@pytest.mark.parametrize("pack", [bytes, gzip.compress, zipped, lambda data: gzip.compress(zipped(data))])
def test_a_file_past_the_limit_is_refused_however_it_is_packed(editor, monkeypatch, pack):
    monkeypatch.setattr(limits, "MAX_BODY_BYTES", 1000)
    assert "AUDITOR_MAX_BODY_BYTES" in post(editor, "start", pack(TABLE.ljust(1001, b"\n"))).text
    assert not Import.objects.exists()


def test_a_file_at_the_limit_is_taken(editor, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BODY_BYTES", len(TABLE))
    assert "HX-Redirect" in post(editor, "start").headers


def test_a_file_that_breaks_off_stores_nothing(editor):
    assert "truncated" in post(editor, "start", gzip.compress(TABLE)[:-9]).text
    assert not Import.objects.exists()


def test_a_configuration_leads_to_the_configuration_page(editor):
    config = (CONFIGS / "platform.yaml").read_bytes()
    for step in "preview", "start":
        assert "Open it on the Configuration page" in post(editor, step, config, "platform.yaml").text
    assert not Import.objects.exists()


def test_an_upload_needs_its_csrf_token(editor):
    strict = Client(enforce_csrf_checks=True)
    strict.cookies = editor.cookies
    assert post(strict, "start").status_code == 403


def test_another_projects_import_is_out_of_reach(editor, member):
    address = post(editor, "start").headers["HX-Redirect"].replace("acme", "other")
    other = member(create_project("other"))
    assert [other.get(address).status_code, other.post(f"{address}remove/").status_code] == [404, 404]


@pytest.mark.parametrize("policy", ["keep", "hash", "drop"])
def test_a_rejection_quotes_its_cell_only_where_text_is_kept(project, editor, policy):
    project.text_policy = policy
    project.save()
    post(editor, "start", b"item,judge,score\nq1,strict,a secret\n")
    [row] = Import.objects.get().rejections
    assert row["field"] == "score"
    assert ("a secret" in row["message"]) == (policy == "keep")


def test_an_inspect_logs_truth_scorer_is_chosen_from_its_scorers(editor):
    scores = {"exact": {"value": "C"}, "lenient": {"value": "I"}}
    spec = {"task": "sums", "eval_id": "e1", "model": "openai/gpt-4o", "created": "2026-01-01T00:00:00Z"}
    samples = [{"id": 1, "epoch": 1, "scores": scores}]
    log = json.dumps({"version": 2, "status": "success", "eval": spec, "samples": samples}).encode()
    page = post(editor, "preview", log, "log.json").text
    assert '<option value="exact">' in page
    assert "--truth" not in page
    assert '<option value="exact" selected>' in post(editor, "preview", log, "log.json", truth="exact").text
    post(editor, "start", log, "log.json", truth="exact")
    run_jobs()
    assert sorted(StoredEvent.objects.values_list("kind", flat=True)) == ["label", "output", "verdict"]


def test_saved_spans_are_staged_stored_and_removed(editor):
    span = {"traceId": "ab" * 16, "spanId": "cd" * 8, "name": "step", "startTimeUnixNano": str(17 * 10**17)}
    body = json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}).encode()
    assert "1 span" in post(editor, "preview", body, "traces.json").text
    address = post(editor, "start", body, "traces.json").headers["HX-Redirect"]
    run_jobs()
    assert StoredSpan.objects.get().origin == Import.objects.get(accepted=1).id
    editor.post(f"{address}remove/")
    run_jobs()
    assert not StoredSpan.objects.exists()


def test_the_list_is_paged_and_polls_only_while_an_import_runs(project, editor):
    for number in range(20):
        imports.begin_import(project, f"{number}.csv", "test")
    post(editor, "start")
    address = "/p/acme/connect/files/"
    assert f'hx-get="{address}?page=1"' in editor.get(address).text
    run_jobs()
    assert f'hx-get="{address}' not in editor.get(address).text
    assert ">0.csv<" in editor.get(f"{address}?page=2").text


def test_a_nested_key_of_json_rows_is_offered_as_a_column(editor):
    rows = b'{"item": "q1", "check": {"said": "odd"}}\n{"item": "q2", "check": {"said": "even"}}\n'
    assert 'value="check.said=verdict"' in post(editor, "preview", rows).text
    post(editor, "start", rows, column=["", "check.said=verdict"])
    run_jobs()
    assert StoredEvent.objects.filter(kind="verdict").count() == 2


def test_a_tools_results_are_previewed_and_imported(editor):
    table = b"user_input,response,faithfulness\nWhy?,Because.,1\nHow?,So.,0\n"
    assert "results of Ragas" in post(editor, "preview", table, "results.csv").text
    post(editor, "start", table, "results.csv")
    run_jobs()
    assert StoredEvent.objects.filter(kind="verdict").count() == 2

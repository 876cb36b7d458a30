from django.core.files.uploadedfile import SimpleUploadedFile

from auditor.store.models import Membership, StoredEvent
from auditor.store.results import result_document
from tests.shared_data import SAMPLES
from tests.support.stored import run_jobs


def upload(client, step, name, content):
    return client.post(f"/p/acme/connect/files/{step}/", {"file": SimpleUploadedFile(name, content)})


def test_a_caveat_about_an_upload_is_among_the_projects_warnings(project, member):
    content = (SAMPLES / "tables/huge-score.csv").read_bytes()
    upload(member(project, Membership.Role.EDITOR), "start", "huge-score.csv", content)
    run_jobs()
    assert StoredEvent.objects.count() == 120
    assert any("huge-score.csv, line 5: the score" in one for one in result_document(project)["warnings"])


def test_the_preview_asks_what_unclear_columns_are_and_offers_the_answers(project, member):
    content = b"item,base,rag\n1,pass,fail\n2,fail,fail\n"
    page = upload(member(project, Membership.Role.EDITOR), "preview", "runs.csv", content).text
    assert "criteria, or rival systems?" in page
    assert all(f'value="base={choice}"' in page for choice in ("votes", "criteria", "systems"))

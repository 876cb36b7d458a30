from auditor.store.models import Membership, WeeklyMail
from auditor.store.projects import create_project
from tests.support.inputs import shared_pair
from tests.support.stored import run_jobs, send

Role = Membership.Role


def test_the_page_shows_progress_until_the_report_can_be_downloaded(project, member):
    send(project, shared_pair())
    editor = member(project, Role.EDITOR)
    assert "<progress" in editor.post("/p/acme/reports/", follow=True).text
    assert "every 1s" in editor.get("/p/acme/reports/progress/").text
    run_jobs()
    done = editor.get("/p/acme/reports/progress/").text
    assert ("every 1s" in done, "/p/acme/reports/1.pdf" in done) == (False, True)
    assert member(project, Role.VIEWER).get("/p/acme/reports/1.pdf").content.startswith(b"%PDF")
    assert member(create_project("other")).get("/p/other/reports/1.pdf").status_code == 404


def test_a_backward_range_is_explained(project, member):
    page = member(project).post("/p/acme/reports/", {"start": "2026-02-01", "end": "2026-01-01"})
    assert "ends before it starts" in page.text
    assert not project.reports.exists()


def test_only_an_admin_sets_or_sees_the_recipients(project, member):
    admin, editor = member(project), member(project, Role.EDITOR)
    assert editor.post("/p/acme/reports/weekly/", {"recipients": "a@example.org"}).status_code == 403
    assert "ada is not an e-mail" in admin.post("/p/acme/reports/weekly/", {"recipients": "ada"}).text
    assert not WeeklyMail.objects.exists()
    assert (
        "a@example.org"
        in admin.post("/p/acme/reports/weekly/", {"recipients": "a@example.org"}, follow=True).text
    )
    assert "a@example.org" not in editor.get("/p/acme/reports/").text

import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse

from auditor.store.credentials import create_link, link_path, owner
from auditor.store.models import Membership
from auditor.store.projects import create_project
from auditor.web.urls import project_pages
from tests.support.inputs import shared_pair
from tests.support.stored import send


def every_page(project):
    return [
        reverse(page.name, args=[project.slug, *["1"] * len(page.pattern.converters)])
        for page in project_pages
    ]


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_no_page_opens_for_nobody_or_for_another_projects_member(project, member, method):
    send(project, shared_pair())
    outsider = member(create_project("other"))
    for url in every_page(project):
        assert Client().generic(method, url).url.startswith("/sign-in/"), url
        assert outsider.generic(method, url).status_code == 404, url


def test_a_viewer_changes_nothing_and_sees_no_settings(project, member):
    viewer = member(project, Membership.Role.VIEWER)
    for url in every_page(project):
        assert viewer.post(url).status_code == 403, url
        assert (viewer.get(url).status_code == 403) == ("/settings/" in url or "/edit/" in url), url


def test_ids_of_another_project_do_not_open_under_ones_own(project, member):
    finding = send(project, shared_pair(id=None))["findings"][0]
    other = member(create_project("other"))
    for path in f"findings/{finding['id']}/", "trace/?id=r1", f"event/?id={finding['evidence']['events'][0]}":
        assert other.get(f"/p/other/{path}").status_code == 404


def test_a_link_signs_in_once_and_expires(db, travel):
    assert not owner().has_usable_password()
    link = link_path(create_link(owner(), timedelta(hours=1)))
    assert [Client().get(link).status_code for _ in range(2)] == [302, 403]
    link = link_path(create_link(owner(), timedelta(hours=1)))
    travel(hours=2)
    assert Client().get(link).status_code == 403


def test_an_invited_member_sets_a_password_and_signs_in_with_it(project, member):
    page = member(project).post("/p/acme/settings/members/", {"username": "reviewer", "role": 1})
    invited = Client()
    invited.get(re.search(r"/sign-in/[\w-]+/", page.text)[0])
    invited.post("/account/", dict.fromkeys(("new_password1", "new_password2"), "plum-kettle-41"))
    again = Client().post("/sign-in/", {"username": "reviewer", "password": "plum-kettle-41"}, follow=True)
    assert again.redirect_chain[-1][0] == "/p/acme/"


def test_inviting_an_existing_account_gives_no_link_to_it(project, member):
    page = member(project).post(
        "/p/acme/settings/members/", {"username": owner().username, "role": 1}, follow=True
    )
    assert "/sign-in/" not in page.text
    assert User.objects.count() == 2


def test_an_htmx_request_after_signing_out_leaves_the_whole_page(project):
    headers = {"HX-Request": "true", "HX-Current-URL": "http://testserver/p/acme/traces/"}
    response = Client().get("/p/acme/pulse/", headers=headers)
    assert response.headers["HX-Redirect"] == "/sign-in/?next=/p/acme/traces/"


def test_a_new_key_is_shown_once(project, member):
    admin = member(project)
    secret = re.search(r"ba_\w{48}", admin.post("/p/acme/settings/keys/", {"scope": "read"}).text)[0]
    assert secret not in admin.get("/p/acme/settings/keys/").text


@pytest.mark.parametrize(("failures", "minutes", "signs_in"), [(9, 0, True), (10, 0, False), (10, 16, True)])
def test_guessing_a_password_is_throttled(db, travel, failures, minutes, signs_in):
    User.objects.create_user("reviewer", password="right")
    for _ in range(failures):
        Client().post("/sign-in/", {"username": "reviewer", "password": "wrong"})
    travel(minutes=minutes)
    page = Client().post("/sign-in/", {"username": "reviewer", "password": "right"})
    assert (page.status_code == 302, "Too many attempts" in page.text) == (signs_in, not signs_in)

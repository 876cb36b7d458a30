"""Invitations, lost passwords, and the names and roles of members."""

import re
from io import StringIO

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone

from auditor.management.commands import signin
from auditor.store.credentials import owner
from auditor.store.models import Membership
from auditor.store.projects import create_project
from tests.support.services import free_port

MEMBERS, VERA, PASSWORD = "/p/acme/settings/members/", "vera@example.com", "plum-kettle-41"
Role = Membership.Role


@pytest.fixture(autouse=True)
def _quick_hashes(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


@pytest.fixture
def admin(project, member):
    return member(project)


@pytest.fixture
def vera(project):
    user = User.objects.create_user(VERA, password="old", last_login=timezone.now())
    project.memberships.create(user=user, role=Role.VIEWER)
    return user


@pytest.fixture
def mails(settings, mailoutbox):
    settings.EMAIL_URL, settings.PUBLIC_URL = "smtp://127.0.0.1", "http://audit.test"
    return mailoutbox


def link_in(text):
    found = re.search(r"/sign-in/[\w-]+/", text)
    return found and found[0]


def add(admin, name=VERA, role=Role.VIEWER, **more):
    return admin.post(MEMBERS, {"username": name, "role": role, **more}, follow=True)


def again(admin, name=VERA):
    membership = Membership.objects.get(project__slug="acme", user__username=name)
    return admin.post(f"{MEMBERS}{membership.id}/link/", follow=True)


def choose(link, password=PASSWORD):
    return Client().post(link, dict.fromkeys(("new_password1", "new_password2"), password))


def signed_in_as(name, password=PASSWORD):
    page = Client().post("/sign-in/", {"username": name, "password": password})
    return page.wsgi_request.user.username


def printed(*arguments):
    call_command(signin.Command(), *arguments, stdout=(output := StringIO()))
    return output.getvalue()


def test_only_choosing_a_password_spends_an_invitation(admin):
    link, preview = link_in(add(admin).text), Client()
    assert [preview.head(link).status_code, preview.get(link).status_code] == [200, 200]
    assert preview.get("/p/acme/")["Location"].startswith("/sign-in/")
    assert "too short" in choose(link, "short").text
    assert choose(link).wsgi_request.user.username == VERA
    assert choose(link, "someone-elses-9").status_code == 403
    assert signed_in_as(VERA) == VERA


def test_a_lost_or_expired_invitation_is_issued_again(project, admin, travel):
    lost = link_in(add(admin).text)
    assert "never signed in" in add(admin).text
    expired = link_in(again(admin).text)
    assert [Client().get(link).status_code for link in (lost, expired)] == [403, 200]
    assert "Invited until" in admin.get(MEMBERS).text
    travel(days=8)
    assert choose(expired).status_code == 403
    assert "The invitation has expired" in admin.get(MEMBERS).text
    choose(link_in(again(admin).text))
    assert signed_in_as(VERA) == VERA
    assert project.changes.filter(summary=f"Made a new link for {VERA}.").count() == 2


def test_a_reset_replaces_the_password_and_ends_other_sessions(admin, vera):
    (laptop := Client()).force_login(vera)
    link = link_in(again(admin).text)
    assert signed_in_as(VERA, "old") == VERA
    choose(link)
    assert (signed_in_as(VERA, "old"), signed_in_as(VERA)) == ("", VERA)
    assert laptop.get("/p/acme/").status_code == 302


def test_an_admin_sees_no_link_that_opens_more_than_their_own_projects(project, admin, vera):
    create_project("other").memberships.create(user=vera, role=Role.VIEWER)
    add(admin, owner().username)
    for name in VERA, owner().username:
        page = again(admin, name).text
        assert (link_in(page), "projects that you do not manage" in page) == (None, True)
    admin.force_login(owner())
    assert link_in(again(admin).text)


def test_invitations_and_resets_go_by_mail(admin, mails):
    assert "was mailed to" in add(admin).text
    assert "http://audit.test/sign-in/" in mails[0].body
    choose(link_in(mails[0].body))
    assert link_in(again(admin).text) is None
    choose(link_in(mails[1].body), "another-kettle-7")
    assert signed_in_as(VERA, "another-kettle-7") == VERA
    assert link_in(add(admin, "no-address").text)
    assert [mail.to for mail in mails] == [[VERA], [VERA]]


def test_when_mail_fails_the_admin_is_told_and_gets_the_link(admin, mails, settings):
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()
    page = add(admin).text
    assert "could not be sent" in page
    assert choose(link_in(page)).status_code == 302


def test_a_forgotten_password_is_reset_by_mail_without_telling_who_has_an_account(vera, mails):
    def ask(address):
        page = Client().post("/forgotten-password/", {"address": address}, follow=True)
        return [str(message) for message in page.context["messages"]]

    assert ask("VERA@example.com") == ask("nobody@example.com") != []
    for _ in range(12):
        ask(VERA)
    assert [mail.to for mail in mails] == [[VERA]] * 10
    assert [choose(link_in(mail.body)).status_code for mail in mails[:2]] == [302, 403]
    assert signed_in_as(VERA) == VERA


def test_the_command_says_whose_link_it_prints(vera, capsys):
    assert re.fullmatch(r"http\S+/\n", printed())
    assert "signed in as admin, an administrator of the whole server" in capsys.readouterr().err
    assert Client().get(link_in(printed(VERA))).wsgi_request.user == vera
    link = link_in(printed("Vera@example.com", "--reset"))
    assert f"sets the password of {VERA}" in capsys.readouterr().err
    assert [Client().get(link).status_code, choose(link).status_code] == [200, 302]


def test_an_invitee_who_comes_by_a_printed_link_is_asked_for_a_password(admin):
    add(admin)
    assert Client().get(link_in(printed(VERA)))["Location"] == "/account/"


@pytest.mark.parametrize(("first", "second"), [("Vera@example.com", VERA), ("Éva", "éVA")])
def test_case_makes_no_second_member(project, admin, first, second):
    choose(link_in(add(admin, first).text))
    add(admin, second, Role.EDITOR)
    assert project.memberships.exclude(role=Role.ADMIN).get().role == Role.EDITOR
    assert signed_in_as(second) == first


def test_accounts_that_already_differ_only_in_case_stay_apart(project, admin):
    for name in "Vera", "vera":
        User.objects.create_user(name, password=f"of-{name}")
        assert f"{name} is now a viewer" in add(admin, name).text
    assert [signed_in_as(name, f"of-{name}") for name in ("Vera", "vera")] == ["Vera", "vera"]
    assert signed_in_as("Vera", "of-vera") == ""
    assert "Type one of them exactly" in add(admin, "VERA").text
    with pytest.raises(CommandError, match="There are Vera and vera"):
        printed("VERA")


def test_demoting_oneself_needs_a_confirmation(project, admin):
    assert "only admin" in add(admin, "ADMIN-of-acme").text
    assert project.memberships.get().role == Role.ADMIN
    assert add(admin, "admin-of-acme", confirmed=1).status_code == 200
    assert project.memberships.get().role == Role.VIEWER

"""Single sign-on in a browser, against a provider on another origin."""

import sys

import pytest
import requests
from playwright.sync_api import expect

from tests.support.provider import BASIC, CLIENT_ID, CLIENT_SECRET, POST, provider
from tests.support.server import Server, clean_environment, run_auditor
from tests.support.services import free_port

KIM = "kim@example.test"
CLIENT = {"AUDITOR_OIDC_CLIENT_ID": CLIENT_ID, "AUDITOR_OIDC_CLIENT_SECRET": CLIENT_SECRET}
PEOPLE = {
    "kim": {"email": "Kim@Example.test", "email_verified": True},
    "unverified": {"email": KIM, "email_verified": False, "preferred_username": KIM},
    "admin": {"email": "admin", "email_verified": True, "preferred_username": "admin"},
    "for-another-client": {"email": KIM, "email_verified": True, "aud": "another"},
    "about-another": {"email": KIM, "email_verified": True, "sub": "kim"},
    "operator": {"email": "operator@example.test"},
}
REFUSALS = {
    "unverified": "is verified",
    "admin": "No invitation is waiting",
    "for-another-client": "its answer was refused",
    "about-another": "does not say who you are",
}
WITHOUT_THE_EXTRA = [
    sys.executable,
    "-c",
    "import sys; sys.modules['allauth'] = None; from auditor.management.cli import main; main()",
]


def test_an_invited_member_arrives_and_nobody_else_does(tmp_path, page):
    def authorize(subject):
        page.fill("input[name=sub]", subject)
        page.get_by_role("button", name="Authorize").click()

    def sign_in(subject, path="/"):
        page.context.clear_cookies()
        page.goto(server.url + path)
        page.get_by_role("button", name="Continue with Okta").click()
        authorize(subject)

    with Server(tmp_path, **CLIENT, AUDITOR_OIDC_NAME="Okta") as server:
        with provider(**PEOPLE) as server.env["AUDITOR_OIDC_ISSUER"]:
            server.start().api("acme")
            page.goto(server.link)
            page.goto(f"{server.url}/p/acme/settings/members/")
            page.get_by_label("Username or e-mail").fill(KIM)
            page.get_by_role("button", name="Add or change").click()
            invitation = page.inner_text("#invitation")
            for path in (
                "accounts/login",
                "accounts/signup",
                "accounts/email",
                "accounts/3rdparty",
                "sso/login",
            ):
                assert page.request.get(f"{server.url}/{path}/").status == 404

            page.goto(f"{server.url}/account/")
            page.get_by_role("button", name="Connect Okta").click()
            authorize("operator")
            expect(page.locator(".notice")).to_contain_text("now opens this account")

            for subject, why in REFUSALS.items():
                sign_in(subject)
                expect(page.locator(".notice.error")).to_contain_text(why)
            sign_in("kim", "/p/acme/findings/")
            expect(page.locator(".who a")).to_have_text(KIM)
            assert page.url == f"{server.url}/p/acme/findings/"
            assert page.request.get(invitation).status == 403
            sign_in("operator")
            expect(page.locator(".who a")).to_have_text("admin")

            page.goto(f"{server.url}/account/")
            page.once("dialog", lambda dialog: dialog.accept())
            page.get_by_role("button", name="Disconnect").click()
            expect(page.locator(".notice")).to_contain_text("no longer opens")
            sign_in("operator")
            expect(page.locator(".notice.error")).to_be_visible()
            page.get_by_role("button", name="Continue with Okta").click()
            page.get_by_role("button", name="Deny").click()
            expect(page.locator(".notice.error")).to_contain_text("Try again")
            page.goto(f"{server.url}/sso/callback/?code=stale&state=stale")
            expect(page.locator(".notice.error")).to_contain_text("has expired")
        page.get_by_role("button", name="Continue with Okta").click()
        expect(page.locator(".notice.error")).to_contain_text("could not be reached")
    assert "Traceback" not in server.log, server.log


@pytest.mark.parametrize(
    ("variables", "error"),
    [
        ({}, ""),
        (CLIENT, "also needs AUDITOR_OIDC_ISSUER"),
        (CLIENT | {"AUDITOR_OIDC_ISSUER": "http://id.example.test"}, "must be an https:// address"),
        (CLIENT | {"AUDITOR_OIDC_ISSUER": "https://id.example.test"}, "needs the extra `oidc`"),
    ],
)
def test_the_extra_is_needed_only_once_it_is_set_up(variables, error):
    result = run_auditor("check", program=WITHOUT_THE_EXTRA, env=clean_environment(**variables))
    assert (bool(result.returncode), error in result.stderr) == (bool(error), True), result.stderr
    assert "Traceback" not in result.stderr


def test_the_secret_is_shown_in_the_way_that_the_client_was_registered_with(tmp_path):
    port = free_port()
    with Server(tmp_path, **CLIENT, AUDITOR_OIDC_ISSUER=f"http://127.0.0.1:{port}") as server:
        server.start()
        for method in BASIC, POST:
            for listed in [], [method], [BASIC, POST]:
                with provider(method, listed, port, **PEOPLE), requests.Session() as browser:
                    browser.trust_env = False
                    browser.get(f"{server.url}/sign-in/")
                    form = {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}
                    leaving = browser.post(f"{server.url}/sso/start/", form)
                    back = browser.post(leaving.headers["Refresh"].partition("url=")[2], {"sub": "kim"})
                    # The provider has said who this is.
                    assert "No invitation is waiting" in back.text, (method, listed, server.log)

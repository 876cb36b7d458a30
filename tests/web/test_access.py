"""Who may reach what. The walks take their routes from the resolver, so a new route is covered at once."""

import re
from copy import deepcopy
from datetime import timedelta
from typing import NamedTuple

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext

from auditor.store.credentials import create_key, create_link, link_path, owner
from auditor.store.models import Membership, Project
from auditor.store.projects import create_project
from tests.support.routes import MARK, every_route, furnish

PUBLIC = {
    "/healthz",
    "/api/v1/openapi.json",
    "/sign-in/",
    "/forgotten-password/",
    "/sign-in/%(token)s/",
    "/assets/plotly-%(version)s.min.js",
}
# Open to whoever is signed in.
PERSONAL = {"/", "/projects/", "/account/", "/metrics"}

ROUTES = [route for route in every_route() if route not in PUBLIC]
PAGES = [route for route in ROUTES if route.startswith("/p/")]
KEYED = [route for route in ROUTES if route.startswith(("/api/", "/v1/"))]
WRITES = ("POST", "PUT", "PATCH", "DELETE")
METHODS = ("GET", *WRITES)
SIGN_IN = "sent to sign in"
REFUSALS = {SIGN_IN, 401, 403, 404, 405}


class Visit(NamedTuple):
    status: int | str
    leaks: bool
    changes: bool


def contents():
    """Every stored row, except those of the project named `other`."""
    tables = [model.objects.order_by("pk") for model in apps.get_app_config("store").get_models()]
    other = list(Project.objects.filter(slug="other").values_list("id", flat=True))
    return [[row for row in table.values() if row.get("project_id") not in other] for table in tables]


def visit(client, method, url):
    """One request, whose effects on the database and the client are then undone."""
    cookies = deepcopy(client.cookies)
    with transaction.atomic():
        connection.queries_log.clear()
        with CaptureQueriesContext(connection) as queries:
            response = client.generic(method, url, "name=new", "application/x-www-form-urlencoded")
            body = response.getvalue()
        wrote = any(re.search(r"\b(INSERT|UPDATE|DELETE)\b", query["sql"]) for query in queries)
        after = contents() if wrote else None
        transaction.set_rollback(True)
    client.cookies = cookies
    status = SIGN_IN if response.get("Location", "").startswith("/sign-in/") else response.status_code
    return Visit(status, MARK.encode() in body, wrote and after != contents())


@pytest.fixture
def addresses(project):
    return furnish(project)


@pytest.fixture
def walk(addresses):
    def visits(client, routes, methods=METHODS, **changed):
        return {
            (route, method): visit(client, method, addresses.of(route, **changed))
            for route in routes
            for method in methods
        }

    return visits


def opened(visits):
    return {route for (route, _), one in visits.items() if one.status not in REFUSALS}


def unless(visits, *statuses):
    return {request: one.status for request, one in visits.items() if one.status not in statuses}


def harmful(visits):
    return {request: one for request, one in visits.items() if one.leaks or one.changes}


def changing(visits):
    return [request for request, one in visits.items() if one.changes]


def keyed(project, **options):
    return Client(headers={"Authorization": f"Bearer {create_key(project, **options)}"})


def test_the_walks_name_real_objects_and_would_notice_harm(project, member, api, walk):
    visits = walk(member(project), PAGES, ["GET", "POST"]) | walk(api, KEYED)
    # These two only say that there is no such route.
    assert {*PAGES, *KEYED} - opened(visits) == {"/api/", "/api/v1/"}
    assert visits["/p/%(slug)s/findings/%(key)s/", "GET"].leaks
    assert visits["/api/v1/events", "GET"].leaks
    assert visits["/p/%(slug)s/settings/keys/%(key_id)s/revoke/", "POST"].changes


@pytest.mark.parametrize(
    "headers", [{}, {"Authorization": "Bearer ba_unknown"}], ids=["no key", "unknown key"]
)
def test_nobody_reaches_only_the_public_routes(walk, headers):
    visits = walk(Client(headers=headers), every_route())
    assert opened(visits) == PUBLIC
    assert list(harmful(visits)) == [("/sign-in/%(token)s/", "GET")]  # The link is spent.


def test_another_projects_admin_finds_no_sign_of_this_one(member, walk):
    outsider = member(create_project("other"))
    pages, rest = walk(outsider, PAGES), walk(outsider, {*ROUTES} - {*PAGES})
    assert unless(pages, 404) == {}
    assert opened(rest) == PERSONAL
    assert harmful(pages | rest) == {}


def test_this_projects_ids_do_not_open_under_another_project(member, addresses, walk):
    visits = walk(member(create_project("other")), filter(addresses.names_an_object, PAGES), slug="other")
    # A purge of a trace that the project does not hold removes nothing, and says so.
    assert opened(visits) == {"/p/%(slug)s/settings/purge/"}
    assert harmful(visits) == {}


def test_another_projects_key_reaches_only_its_own_data(addresses, walk):
    visits = walk(keyed(create_project("other")), ROUTES)
    assert opened(visits) <= {"/metrics", *(route for route in KEYED if not addresses.names_an_object(route))}
    assert harmful(visits) == {}


def test_a_viewer_changes_nothing_and_sees_no_settings(project, member, walk):
    viewer = member(project, Membership.Role.VIEWER)
    reads, writes, rest = (
        walk(viewer, PAGES, ["GET"]),
        walk(viewer, PAGES, WRITES),
        walk(viewer, {*ROUTES} - {*PAGES}),
    )
    forbidden = {route for (route, _), one in reads.items() if one.status == 403}
    assert forbidden == {route for route in PAGES if "/settings/" in route or "/edit/" in route}
    assert unless(writes, 403) == {}
    assert opened(rest) == PERSONAL
    # It asks a worker for the items, as choosing days does for the figures.
    assert changing(reads | writes | rest) == [("/p/%(slug)s/point/behind/", "GET")]


def test_an_editor_reaches_no_settings(project, member, walk):
    settings = [route for route in PAGES if "/settings/" in route]
    assert unless(walk(member(project, Membership.Role.EDITOR), settings), 403) == {}


def test_a_read_only_key_changes_nothing_and_opens_no_page(project, walk):
    client = keyed(project, scope="read")
    reads, writes = walk(client, ROUTES, ["GET"]), walk(client, ROUTES, WRITES)
    assert opened(reads) <= {"/metrics", *KEYED}
    assert opened(writes) == set()
    assert changing(reads | writes) == []


def test_an_ingest_only_key_reads_nothing(project, walk):
    client = keyed(project, scope="ingest")
    reads = walk(client, ROUTES, ["GET"])
    # Langfuse's check of the key, which says only that it is good.
    assert opened(reads) == {"/api/public/projects"}
    assert harmful(reads | walk(client, ROUTES, WRITES)) == {}


def test_a_link_signs_in_once_and_expires(db, travel):
    assert not owner().has_usable_password()
    link = link_path(create_link(owner(), timedelta(hours=1)))
    assert [Client().get(link).status_code for _ in range(2)] == [302, 403]
    link = link_path(create_link(owner(), timedelta(hours=1)))
    travel(hours=2)
    assert Client().get(link).status_code == 403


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

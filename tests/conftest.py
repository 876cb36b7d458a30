import gc
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from auditor.store.credentials import create_key
from auditor.store.models import Membership
from auditor.store.projects import create_project
from tests.support import services


def pytest_make_parametrize_id(val, argname):
    """Each core must collect the same names, and compressed bytes hold the time at which they were made."""
    return argname if isinstance(val, bytes) else None


def is_journey(item):
    return item.path.parent.name == "journeys"


def is_on_postgresql(item):
    return "db" in item.fixturenames or item.get_closest_marker("postgresql")


def group_of(item):
    if "shared" in item.fixturenames:
        return "demo" if "demo" in item.fixturenames else "shared"
    return f"{item.path.parent.name}-{item.path.stem}"


# Before xdist reads the groups.
@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """The tests of a group share a server or other fixtures, and go to one process. The journeys take longest."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group_of(item)))
    items.sort(key=lambda item: not is_journey(item))
    if services.SECOND_PASS:
        config.hook.pytest_deselected(items=[item for item in items if not is_on_postgresql(item)])
        items[:] = filter(is_on_postgresql, items)


def pytest_collection_finish():
    """What is imported by now stays, so the garbage collector need not look at it again and again."""
    gc.freeze()


@pytest.fixture(autouse=True)
def _second_pass_needs_postgresql():
    if services.SECOND_PASS:
        services.need(services.postgres_program("initdb"), "PostgreSQL")


@pytest.fixture
def project(db):
    return create_project("acme")


@pytest.fixture
def api(project):
    return Client(headers={"Authorization": f"Bearer {create_key(project)}"})


@pytest.fixture
def member(db):
    def signed_in(project, role=Membership.Role.ADMIN):
        user = User.objects.create_user(f"{role.label.lower()}-of-{project.slug}")
        project.memberships.create(user=user, role=role)
        client = Client()
        client.force_login(user)
        return client

    return signed_in


@pytest.fixture
def travel(monkeypatch):
    """Moves the clock forward."""

    def forward(**span):
        before = timezone.now
        monkeypatch.setattr(timezone, "now", lambda: before() + timedelta(**span))

    return forward

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from auditor.store.identities import RefusedError, account_of, connect
from auditor.store.projects import add_member

ISSUER, KIM = "https://id.example.test", "kim@example.test"


@pytest.fixture
def invited(project):
    return add_member(project, KIM, 1, "test")[0]


def test_an_invitation_is_claimed_once_and_then_only_the_subject_counts(project, invited):
    assert account_of(ISSUER, "1", KIM.upper()) == account_of(ISSUER, "1", "renamed@example.test") == invited
    for issuer, subject in (ISSUER, "2"), ("https://other.example.test", "1"):
        with pytest.raises(RefusedError, match="No invitation"):
            account_of(issuer, subject, KIM)
    assert project.changes.latest("id").summary == f"Connected {KIM} to single sign-on at {ISSUER}."


@pytest.mark.parametrize(
    "state",
    [{"last_login": timezone.now()}, {"password": "md5$set"}, {"is_superuser": True}, {"is_active": False}],
)
def test_a_verified_address_opens_no_account_that_is_in_use_or_switched_off(invited, state):
    User.objects.filter(id=invited.id).update(**state)
    with pytest.raises(RefusedError):
        account_of(ISSUER, "1", KIM)


@pytest.mark.parametrize("email", [None, "stranger@example.test", "kım@example.test", "k_m@example.test"])
def test_another_address_claims_nothing_and_creates_no_account(invited, email):
    with pytest.raises(RefusedError):
        account_of(ISSUER, "1", email)
    assert User.objects.count() == 1


def test_an_identity_cannot_be_connected_to_a_second_account(invited):
    connect(invited, ISSUER, "1")
    with pytest.raises(RefusedError, match="another account"):
        connect(User.objects.create_user("lee"), ISSUER, "1")
    assert account_of(ISSUER, "1", None) == invited

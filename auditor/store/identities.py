"""Decides which account, if any, an identity at the OpenID Connect provider opens. It never creates one."""

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction

from auditor.store.changes import Topic, note_change
from auditor.store.credentials import end_links
from auditor.store.models import SsoIdentity


class RefusedError(Exception):
    """Its message is for the person who is signing in."""


def account_of(issuer: str, subject: str, verified_email: str | None) -> User:
    known = SsoIdentity.objects.select_related("user").filter(issuer=issuer, subject=subject).first()
    user = known.user if known else _claim_invitation(issuer, subject, verified_email)
    if not user.is_active:
        raise RefusedError("Your account here is switched off.")
    return user


@transaction.atomic
def _claim_invitation(issuer: str, subject: str, email: str | None) -> User:
    """Only an account that nobody has used yet, since a username is not proof of an address."""
    if email is None:
        raise RefusedError(
            "The provider does not say that your e-mail address is verified, so no invitation can be matched. "
            "Sign in with your invitation's link or a password, and connect on your account's page."
        )
    unused = User.objects.select_for_update().filter(
        username__iexact=email, last_login=None, is_superuser=False
    )
    invited = [
        user
        for user in unused
        # Beyond ASCII, different addresses can be equal when case is ignored.
        if (user.username == email or (user.username + email).isascii())
        and not user.has_usable_password()
        and not user.sso_identities.exists()
    ]
    if len(invited) != 1:
        raise RefusedError(
            f"No invitation is waiting for {email}. Ask a project's admin for one. If you have an account "
            "here already, sign in with its password or a link, and connect on your account's page."
        )
    connect(invited[0], issuer, subject)
    # Whoever invited them has seen the link.
    end_links(invited[0])
    return invited[0]


def connect(user: User, issuer: str, subject: str) -> None:
    try:
        with transaction.atomic():
            if SsoIdentity.objects.get_or_create(user=user, issuer=issuer, subject=subject)[1]:
                _note(user, f"Connected {user} to single sign-on at {issuer}.")
    except IntegrityError:
        raise RefusedError(
            "That identity opens another account here, or this account has another identity."
        ) from None


@transaction.atomic
def disconnect(user: User, issuer: str) -> None:
    if user.sso_identities.filter(issuer=issuer).delete()[0]:
        _note(user, f"Disconnected {user} from single sign-on at {issuer}.")


def _note(user: User, summary: str) -> None:
    for project_id in user.memberships.values_list("project_id", flat=True):
        note_change(project_id, Topic.MEMBERS, str(user), summary)

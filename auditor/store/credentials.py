"""API keys and one-time sign-in links. Only their hashes are stored."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from auditor.store.changes import COMMAND_LINE, Topic, note_change
from auditor.store.models import ApiKey, Project, SignInLink

KEY_PREFIX_LENGTH = 11
INVITATION_LIFETIME = timedelta(days=7)


def _digest(secret: str) -> str:
    # The secrets are long and random, so a slow hash would add nothing but delay.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _named(key: ApiKey) -> str:
    return f"{key} (“{key.name}”)" if key.name else str(key)


@transaction.atomic
def create_key(
    project: Project, name: str = "", scope: str = ApiKey.Scope.BOTH, author: str = COMMAND_LINE
) -> str:
    secret = f"ba_{secrets.token_hex(24)}"
    key = project.keys.create(
        name=name, scope=scope, prefix=secret[:KEY_PREFIX_LENGTH], digest=_digest(secret)
    )
    note_change(project.id, Topic.KEYS, author, f"Created {_named(key)}: {key.get_scope_display().lower()}.")
    return secret


def find_key(secret: str) -> ApiKey | None:
    return ApiKey.objects.select_related("project").filter(digest=_digest(secret), revoked_at=None).first()


@transaction.atomic
def revoke_key(key: ApiKey, author: str = COMMAND_LINE) -> None:
    if ApiKey.objects.filter(id=key.id, revoked_at=None).update(revoked_at=timezone.now()):
        note_change(key.project_id, Topic.KEYS, author, f"Revoked {_named(key)}.")


@transaction.atomic
def create_link(
    user: User, lifetime: timedelta, *, sets_password: bool = False, replaces: bool = True
) -> str:
    """`replaces` ends the user's earlier links."""
    token, now = secrets.token_urlsafe(32), timezone.now()
    earlier = SignInLink.objects.filter(user=user)
    (earlier if replaces else earlier.filter(expires_at__lte=now)).delete()
    SignInLink.objects.create(
        user=user, digest=_digest(token), expires_at=now + lifetime, sets_password=sets_password
    )
    return token


def open_links() -> QuerySet[SignInLink]:
    return SignInLink.objects.filter(expires_at__gt=timezone.now(), user__is_active=True)


def find_link(token: str) -> SignInLink | None:
    return open_links().select_related("user").filter(digest=_digest(token)).first()


def spend_link(link: SignInLink) -> bool:
    """Of two requests at once, only one deletes the row."""
    return bool(SignInLink.objects.filter(id=link.id).delete()[0])


def end_links(user: User) -> None:
    SignInLink.objects.filter(user=user).delete()


def owner() -> User:
    """The first administrator, made on first use and with no password."""
    existing = User.objects.filter(is_superuser=True, is_active=True).order_by("id").first()
    if existing:
        return existing
    taken = User.objects.filter(username__iexact="admin").exists()
    return User.objects.create_superuser(f"admin-{secrets.token_hex(3)}" if taken else "admin")


def link_path(token: str) -> str:
    return f"/sign-in/{token}/"

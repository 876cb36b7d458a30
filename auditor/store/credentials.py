"""API keys and one-time sign-in links. Only their hashes are stored."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from auditor.store.changes import COMMAND_LINE, Topic, note_change
from auditor.store.models import ApiKey, Project, SignInLink

KEY_PREFIX_LENGTH = 11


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


def create_link(user: User, lifetime: timedelta) -> str:
    """Replaces the user's earlier links."""
    token = secrets.token_urlsafe(32)
    SignInLink.objects.filter(user=user).delete()
    SignInLink.objects.create(user=user, digest=_digest(token), expires_at=timezone.now() + lifetime)
    return token


def redeem_link(token: str) -> User | None:
    links = SignInLink.objects.filter(digest=_digest(token), expires_at__gt=timezone.now())
    link = links.select_related("user").first()
    # Of two requests at once, only one deletes the row.
    return link.user if link and links.delete()[0] and link.user.is_active else None


def owner() -> User:
    """The first administrator, made on first use and with no password."""
    existing = User.objects.filter(is_superuser=True, is_active=True).order_by("id").first()
    if existing:
        return existing
    taken = User.objects.filter(username="admin").exists()
    return User.objects.create_superuser(f"admin-{secrets.token_hex(3)}" if taken else "admin")


def link_path(token: str) -> str:
    return f"/sign-in/{token}/"

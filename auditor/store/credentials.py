"""API keys and one-time sign-in links. Only their hashes are stored."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from auditor.store.models import ApiKey, Project, SignInLink

KEY_PREFIX_LENGTH = 11


def _digest(secret: str) -> str:
    # The secrets are long and random, so a slow hash would add nothing but delay.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def create_key(project: Project, name: str = "", scope: str = ApiKey.Scope.BOTH) -> str:
    secret = f"ba_{secrets.token_hex(24)}"
    project.keys.create(name=name, scope=scope, prefix=secret[:KEY_PREFIX_LENGTH], digest=_digest(secret))
    return secret


def find_key(secret: str) -> ApiKey | None:
    return ApiKey.objects.select_related("project").filter(digest=_digest(secret), revoked_at=None).first()


def revoke_key(key: ApiKey) -> None:
    ApiKey.objects.filter(id=key.id, revoked_at=None).update(revoked_at=timezone.now())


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

"""Encrypts channels' addresses and secrets with Fernet, under a key that is derived from the secret key."""

import base64
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.db import models
from django.utils.crypto import salted_hmac

_PREFIX = "fernet:"
LOST_KEY = (
    "The channel's address is encrypted under a secret key that this server does not have. "
    "Its operator can give that key as AUDITOR_OLD_SECRET_KEY, or an admin can add the channel again."
)


class Unreadable(str):
    """A stored value that no key opens. It is saved as it was, so that the key can still be found."""


def server_keys() -> list[bytes]:
    """The one that encrypts, and then those that only decrypt."""
    secrets = [settings.SECRET_KEY, settings.OLD_SECRET_KEY]
    # The generated key, which was the secret key until AUDITOR_SECRET_KEY was set.
    with suppress(OSError):
        secrets.append((settings.HOME / "secret-key").read_text().strip())
    digests = (
        salted_hmac("auditor.channels", "", one, algorithm="sha256").digest() for one in secrets if one
    )
    return [base64.urlsafe_b64encode(digest) for digest in digests]


def is_encrypted(stored: str) -> bool:
    return stored.startswith(_PREFIX)


def encrypt(text: str, key: bytes) -> str:
    from cryptography.fernet import Fernet

    if not text or isinstance(text, Unreadable):
        return str.__str__(text)
    return _PREFIX + Fernet(key).encrypt(text.encode()).decode()


def decrypt(stored: str, keys: Sequence[bytes]) -> str:
    from cryptography.fernet import Fernet, InvalidToken, MultiFernet

    if not is_encrypted(stored):
        return stored
    try:
        return MultiFernet(map(Fernet, keys)).decrypt(stored.removeprefix(_PREFIX).encode()).decode()
    except InvalidToken:
        return Unreadable(stored)


class EncryptedField(models.TextField):
    """Text that the database holds only encrypted, and so cannot be filtered by."""

    def from_db_value(self, value: str | None, *_: object) -> str | None:
        return value and decrypt(value, server_keys())

    def get_prep_value(self, value: Any) -> Any:
        return value and encrypt(value, server_keys()[0])

"""The data folder, and the secret key that is kept in it."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path


def data_folder() -> Path:
    home = Path(os.environ.get("AUDITOR_HOME") or user_data_path("byzantine-auditor")).expanduser().resolve()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SystemExit(
            f"Cannot use {home} as the data folder: {error.strerror}. Set AUDITOR_HOME."
        ) from None
    return home


def secret_key(home: Path) -> str:
    path = home / "secret-key"
    if not path.exists():
        # Linked into place, so that processes which start together agree on one whole key.
        with tempfile.NamedTemporaryFile("w", dir=home) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text().strip()


def remember_address(home: Path, address: str) -> None:
    (home / "address").write_text(address)


def last_address(home: Path) -> str:
    """Where `serve` last listened, so that other commands print links that work."""
    path = home / "address"
    return (path.read_text() if path.exists() else "") or "http://127.0.0.1:8000"

"""The data folder, and the secret key that is kept in it."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_data_path


@contextmanager
def in_use(home: Path) -> Iterator[None]:
    """A folder that cannot be used ends the command with one line."""
    try:
        yield
    except OSError as error:
        raise SystemExit(
            f"Cannot use {home} as the data folder: {error.strerror}. Mend that, or set AUDITOR_HOME."
        ) from None


def data_folder() -> Path:
    home = Path(os.environ.get("AUDITOR_HOME") or user_data_path("byzantine-auditor")).expanduser().resolve()
    with in_use(home):
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def secret_key(home: Path) -> str:
    path = home / "secret-key"
    with in_use(home):
        if not path.exists():
            # Linked into place, so that processes which start together agree on one whole key.
            with tempfile.NamedTemporaryFile("w", dir=home) as draft, suppress(FileExistsError):
                draft.write(secrets.token_urlsafe(50))
                draft.flush()
                os.fsync(draft.fileno())
                os.link(draft.name, path)
        return path.read_text().strip()


def remember_address(home: Path, address: str) -> None:
    # On a full disk, writing the same again would lose it.
    if address != last_address(home):
        with suppress(OSError):
            (home / "address").write_text(address)


def last_address(home: Path) -> str:
    """Where `serve` last listened, so that other commands print links that work."""
    path = home / "address"
    with in_use(home):
        return (path.read_text() if path.exists() else "") or "http://127.0.0.1:8000"

import argparse
import fcntl
import os
import socket
import sys
from contextlib import suppress
from typing import IO, Any

from django.conf import settings
from django.core.management import CommandError
from django.db import Error, connection

from auditor.home import remember_address
from auditor.management.base import StoreCommand, lock_file
from auditor.management.commands.signin import sign_in_link
from auditor.management.processes import EVERY_ADDRESS, admit_host
from auditor.management.supervisor import Supervisor
from auditor.store.credentials import owner


class Command(StoreCommand):
    help = "Run the web server and the workers, until Ctrl-C."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1")
        parser.add_argument("--port", type=int, default=8000, help="default: 8000")
        parser.add_argument("--demo", action="store_true", help="add a project of simulated data")

    def handle(self, *, host: str, port: int, demo: bool, **_: Any) -> None:
        bound, port = _free_address(host, port)
        local = EVERY_ADDRESS.get(bound, bound)
        address = f"http://{f'[{local}]' if ':' in local else local}:{port}"
        public = os.environ["AUDITOR_URL"] = (os.environ.get("AUDITOR_URL") or address).rstrip("/")
        admit_host(bound if bound in EVERY_ADDRESS else host)
        with _only_server():
            remember_address(settings.HOME, address)
            if demo:
                from auditor.demo.fill import fill_demo

                fill_demo()

            def announce() -> None:
                # A log on a full disk is no reason to stop.
                with suppress(OSError):
                    print(f"Byzantine Auditor is running, with its data in {settings.HOME}", file=sys.stderr)
                    print(_way_in(public), flush=True)

            if not Supervisor(bound, port).run((local, port), announce):
                raise CommandError("The web server did not start. Its error is above.")


def _way_in(address: str) -> str:
    try:
        return f"Sign in with this one-time link: {sign_in_link(owner(), address)}"
    except Error as error:
        return (
            f"Serving only reads at {address}, since the database cannot be written ({error}). If the disk is "
            "full, free some space: writes then resume by themselves, and `auditor signin` prints a link."
        )
    finally:
        connection.close()


def _free_address(host: str, port: int) -> tuple[str, int]:
    """The web server shares its port with any process that allows it, so it would not notice a clash."""
    try:
        with socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        ) as probe:
            return probe.getsockname()[0], probe.getsockname()[1]
    except (OSError, OverflowError) as error:
        reason = (getattr(error, "strerror", None) or str(error)).partition(" (")[0]
        raise CommandError(
            f"Cannot listen on {host}:{port}: {reason}. Choose another --host or --port."
        ) from None


def _only_server() -> IO[str]:
    lock = lock_file("serve")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise CommandError(
            f"Another `auditor serve` is using {settings.HOME}. Stop it, or set AUDITOR_HOME."
        ) from None
    return lock

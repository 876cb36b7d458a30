import argparse
import shlex
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import CommandError

from auditor.core.prose import listed
from auditor.management.base import StoreCommand
from auditor.management.inputs import say
from auditor.store.credentials import INVITATION_LIFETIME, create_link, link_path, owner
from auditor.store.projects import accounts_named

LIFETIME = timedelta(hours=12)


def sign_in_link(user: User, address: str) -> str:
    return address + link_path(create_link(user, LIFETIME))


class Command(StoreCommand):
    help = "Print a one-time sign-in link."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("user", nargs="?", help="default: the first administrator")
        parser.add_argument(
            "--reset", action="store_true", help="print a link to send, which asks for a new password"
        )

    def handle(self, *, user: str | None, reset: bool, **_: Any) -> None:
        found = _account(user) if user else owner()
        whose = f"{found}, an administrator of the whole server" if found.is_superuser else str(found)
        if reset:
            say(f"This link sets the password of {whose}. It works once, within seven days.")
            token = create_link(found, INVITATION_LIFETIME, sets_password=True)
            self.stdout.write(settings.PUBLIC_URL + link_path(token))
        else:
            say(f"Whoever opens this link first is signed in as {whose}.")
            say(f"For a link to send to someone, run `auditor signin {shlex.quote(user or 'USER')} --reset`.")
            self.stdout.write(sign_in_link(found, settings.PUBLIC_URL))


def _account(name: str) -> User:
    found = accounts_named(name)
    if len(found) != 1:
        others = f" There are {listed(sorted(map(str, found)))}." if found else ""
        raise CommandError(f"There is no user {name!r}.{others}", returncode=2)
    return found[0]

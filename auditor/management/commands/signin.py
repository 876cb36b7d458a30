import argparse
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import CommandError

from auditor.management.base import StoreCommand
from auditor.store.credentials import create_link, link_path, owner

LIFETIME = timedelta(hours=12)


def sign_in_link(user: User, address: str) -> str:
    return address + link_path(create_link(user, LIFETIME))


class Command(StoreCommand):
    help = "Print a one-time sign-in link."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("user", nargs="?", help="default: the first administrator")

    def handle(self, *, user: str | None, **_: Any) -> None:
        found = User.objects.filter(username=user).first() if user else owner()
        if found is None:
            raise CommandError(f"There is no user {user!r}.", returncode=2)
        self.stdout.write(sign_in_link(found, settings.PUBLIC_URL))

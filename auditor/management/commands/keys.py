import argparse
from typing import Any

from django.core.management import CommandError

from auditor.core.plain import printable
from auditor.management.base import (
    StoreCommand,
    add_project_argument,
    command_author,
    existing_project,
    project_for_writing,
)
from auditor.store.credentials import KEY_PREFIX_LENGTH, create_key, revoke_key
from auditor.store.models import ApiKey


class Command(StoreCommand):
    help = "Create, list and revoke a project's API keys. A key is shown once."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("action", choices=("create", "list", "revoke"))
        parser.add_argument("key", nargs="?", help="to revoke: the key, or its prefix from `keys list`")
        add_project_argument(parser)
        parser.add_argument("--name", default="", help="what the key is for")
        parser.add_argument("--scope", choices=ApiKey.Scope.values, default=ApiKey.Scope.BOTH.value)

    def handle(self, *, action: str, project: str, **options: Any) -> None:
        author = command_author("keys")
        if action == "create":
            self.stdout.write(
                create_key(project_for_writing(project), options["name"][:100], options["scope"], author)
            )
            return
        keys = existing_project(project).keys.filter(revoked_at=None).order_by("id")
        if action == "list":
            for key in keys:
                self.stdout.write(
                    f"{key.prefix}  {key.scope:<11}  {key.created_at:%Y-%m-%d}  {printable(key.name)}"
                )
            return
        found = keys.filter(prefix=(options["key"] or "")[:KEY_PREFIX_LENGTH]).first()
        if found is None:
            raise CommandError(
                "Name an active key of the project, by the prefix that `keys list` shows.", returncode=2
            )
        revoke_key(found, author)
        self.stdout.write(f"Revoked {found.prefix}.")

from typing import Any

from django.core.management import CommandError

from auditor.management.base import StoreCommand
from auditor.store.models import Channel


class Command(StoreCommand):
    help = "Encrypt the channels' secrets under the present secret key, so that the old one can go."

    def handle(self, **_: Any) -> None:
        channels = list(Channel.objects.select_related("project"))
        readable = [one for one in channels if one.is_readable]
        for one in readable:
            Channel.objects.filter(id=one.id).update(target=one.target, secret=one.secret)
        self.stdout.write(f"Channels under the present secret key: {len(readable)} of {len(channels)}.")
        if lost := [f"{one.name!r} in {one.project.slug}" for one in channels if not one.is_readable]:
            raise CommandError(
                f"No key opens {', '.join(lost)}. Set AUDITOR_OLD_SECRET_KEY to the earlier secret key.",
                returncode=2,
            )

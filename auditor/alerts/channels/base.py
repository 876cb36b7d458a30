from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from auditor.store.models import Channel, Delivery


class SendError(Exception):
    """Its message is shown and logged, so it never holds the channel's address."""

    def __init__(
        self,
        message: str,
        *,
        permanent: bool = False,
        refused: bool = False,
        retry_after: timedelta | None = None,
        only_some: bool = False,
    ) -> None:
        super().__init__(message)
        self.permanent, self.refused, self.retry_after = permanent, refused, retry_after
        # Other recipients have the message, and their later news must not wait for these.
        self.only_some = only_some


@dataclass(frozen=True)
class ChannelKind:
    id: str
    title: str
    target_label: str
    target_help: str
    # Checks a target, given whether the server's administrator sets it. Returns what may be shown of it.
    describe: Callable[[str, bool], str]
    # What it adds to `delivery.taken` is kept for the next attempt.
    send: Callable[[Channel, Delivery], None]
    new_secret: Callable[[], str] = str
    # It holds something open for each finding, so it also hears when one is waived or moves to another rule.
    keeps_incidents: bool = False

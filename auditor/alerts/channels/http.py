"""The one place that sends our own HTTP, and what an answer means for the next try."""

from datetime import timedelta
from email.utils import parsedate_to_datetime

from django.conf import settings
from django.utils import timezone

from auditor import __version__
from auditor.alerts.channels.base import SendError

_BUSY = (408, 425, 429)
# A service that calls a message malformed or too large will do so again.
_BAD_MESSAGE = (400, 413)


def _retry_after(value: str) -> timedelta | None:
    try:
        return (
            timedelta(seconds=int(value))
            if value.isdecimal()
            else parsedate_to_datetime(value) - timezone.now()
        )
    except (OverflowError, TypeError, ValueError):
        return None


def refusal(status: int, service: str | None, retry_after: str = "") -> SendError:
    who = service or "The receiver"
    if 300 <= status < 400:
        return SendError(f"{who} answered {status}, and redirects are not followed.", permanent=True)
    return SendError(
        f"{who} answered {status}.",
        permanent=status == 410 or (service is not None and status in _BAD_MESSAGE),
        refused=status < 500 and status not in _BUSY,
        retry_after=_retry_after(retry_after.strip()),
    )


def post_json(
    url: str, body: bytes, *, headers: dict[str, str] | None = None, service: str | None = None
) -> None:
    """Name a `service` only for its vendor's own host, or one that the server's administrator chose."""
    # Only the worker that sends needs these.
    import requests
    from requests_hardened import Config, Manager
    from requests_hardened.ip_filter import InvalidIPAddress

    guard = Config(
        ip_filter_enable=not (service or settings.ALLOW_PRIVATE_WEBHOOKS),
        ip_filter_allow_loopback_ips=False,
        never_redirect=True,
        default_timeout=(settings.SEND_TIMEOUT_S, settings.SEND_TIMEOUT_S),
        user_agent_override=f"byzantine-auditor/{__version__}",
    )
    headers = {"Content-Type": "application/json", **(headers or {})}
    try:
        with Manager(guard).get_session() as session:
            # A ~/.netrc or a proxy would lend the server's own access to any address that a user names.
            session.trust_env = service is not None
            with session.post(url, data=body, headers=headers, stream=True) as response:
                status, retry_after = response.status_code, response.headers.get("Retry-After", "")
    except InvalidIPAddress:
        message = "The address is private. The server's operator can allow that with AUDITOR_ALLOW_PRIVATE_WEBHOOKS."
        raise SendError(message, permanent=True) from None
    except requests.Timeout:
        raise SendError(f"No answer within {settings.SEND_TIMEOUT_S} seconds.") from None
    except (OSError, ValueError) as error:
        raise SendError(f"{service or 'The receiver'} cannot be reached ({type(error).__name__}).") from None
    if not 200 <= status < 300:
        raise refusal(status, service, retry_after)

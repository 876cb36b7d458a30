import re
import smtplib
from typing import NamedTuple

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.mail import EmailMessage, get_connection
from django.core.mail.backends.smtp import EmailBackend
from django.core.mail.message import sanitize_address
from django.core.validators import validate_email

from auditor.alerts.channels.base import ChannelKind, SendError
from auditor.alerts.messages import compose
from auditor.core.prose import listed
from auditor.store.models import Channel, Delivery

MOST_FINDINGS = 50
NOT_SET_UP = "Mail is not set up on this server. Its operator must set EMAIL_URL."


def addresses(target: str) -> list[str]:
    return re.findall(r"[^\s,;]+", target)


def describe(target: str, _: bool) -> str:
    if not settings.EMAIL_URL:
        raise ValidationError(NOT_SET_UP)
    for address in addresses(target) or [""]:
        validate_email(address)
    return ", ".join(addresses(target))


class Receipt(NamedTuple):
    taken: list[str]
    # The mail server's code for each recipient that it refused.
    refused: dict[str, int]

    @property
    def is_final(self) -> bool:
        return all(code >= 500 for code in self.refused.values())

    @property
    def complaint(self) -> str:
        who = listed(
            f"{address} ({code}{'' if code >= 500 else ', for now'})"
            for address, code in self.refused.items()
        )
        return f"The mail server refused {who}."


def hand_over(message: EmailMessage) -> Receipt:
    """Django's own `send` says nothing when the mail server refuses some recipients and takes others."""
    with get_connection() as backend:
        if not isinstance(backend, EmailBackend) or backend.connection is None:
            backend.send_messages([message])
            return Receipt(message.to, {})
        given = {sanitize_address(address, "utf-8"): address for address in message.to}
        sender = sanitize_address(message.from_email, "utf-8")
        content = message.message().as_bytes(linesep="\r\n")  # type: ignore[call-arg]
        try:
            refused = backend.connection.sendmail(sender, list(given), content)
            taken = [address for sent_as, address in given.items() if sent_as not in refused]
        except smtplib.SMTPRecipientsRefused as error:
            refused, taken = error.recipients, []
    return Receipt(taken, {given[sent_as]: code for sent_as, (code, _) in refused.items()})


def send(channel: Channel, delivery: Delivery) -> None:
    if not settings.EMAIL_URL:
        raise SendError(NOT_SET_UP, permanent=True)
    message, everyone = compose(delivery.payload, MOST_FINDINGS), addresses(channel.target)
    waiting = [address for address in everyone if address not in delivery.taken]
    headers = {"Message-ID": f"<{delivery.message_id}@byzantine-auditor>", "Auto-Submitted": "auto-generated"}
    try:
        receipt = hand_over(EmailMessage(message.subject, message.body, to=waiting, headers=headers))
    except smtplib.SMTPResponseException as error:
        raise SendError(
            f"The mail server answered {error.smtp_code}.", refused=error.smtp_code >= 500
        ) from None
    except OSError as error:
        raise SendError(f"The mail server cannot be reached ({type(error).__name__}).") from None
    delivery.taken += receipt.taken
    if receipt.refused:
        complaint = receipt.complaint + " The others got it." * bool(delivery.taken)
        raise SendError(complaint, permanent=receipt.is_final, only_some=bool(delivery.taken))


KIND = ChannelKind("email", "E-mail", "Addresses", "Separate several with commas.", describe, send)

import re
import smtplib

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.mail import EmailMessage
from django.core.validators import validate_email

from auditor.alerts.channels.base import ChannelKind, SendError
from auditor.alerts.messages import compose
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


def send(channel: Channel, delivery: Delivery) -> None:
    if not settings.EMAIL_URL:
        raise SendError(NOT_SET_UP, permanent=True)
    subject, body = compose(delivery.payload, MOST_FINDINGS)
    headers = {"Message-ID": f"<{delivery.message_id}@byzantine-auditor>", "Auto-Submitted": "auto-generated"}
    try:
        EmailMessage(subject, body, to=addresses(channel.target), headers=headers).send()
    except smtplib.SMTPRecipientsRefused:
        raise SendError("The mail server refused every recipient.", refused=True) from None
    except smtplib.SMTPResponseException as error:
        raise SendError(
            f"The mail server answered {error.smtp_code}.", refused=error.smtp_code >= 500
        ) from None
    except OSError as error:
        raise SendError(f"The mail server cannot be reached ({type(error).__name__}).") from None


KIND = ChannelKind("email", "E-mail", "Addresses", "Separate several with commas.", describe, send)

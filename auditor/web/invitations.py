"""Gets a link that sets a password to the person whose account it opens."""

import logging
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.mail import EmailMessage
from django.core.validators import validate_email
from django.template.loader import render_to_string

from auditor.alerts.channels.mail import hand_over
from auditor.store.credentials import create_link, link_path
from auditor.store.projects import accounts_named
from auditor.store.throttle import may_try

logger = logging.getLogger(__name__)

RESET_LIFETIME = timedelta(hours=1)


def can_mail(user: User) -> bool:
    try:
        validate_email(user.username)
    except ValidationError:
        return False
    return bool(settings.EMAIL_URL)


def mail_link(user: User, token: str, reason: str, within: str) -> bool:
    """Sent at once and never queued, since a queue would have to store the link."""
    # Not the request's host, which whoever asks for a reset chooses.
    link = settings.PUBLIC_URL + link_path(token)
    body = render_to_string(
        "account/link_mail.txt", {"account": user, "link": link, "reason": reason, "within": within}
    )
    subject = f"Your {'password for' if user.last_login else 'invitation to'} Byzantine Auditor"
    message = EmailMessage(subject, body, to=[user.username], headers={"Auto-Submitted": "auto-generated"})
    try:
        receipt = hand_over(message)
        trouble = "" if receipt.taken else receipt.complaint
    except (OSError, ValueError) as error:
        trouble = type(error).__name__
    if trouble:
        logger.warning("The link for %s was not mailed: %s", user, trouble)
    return not trouble


def mail_reset(name: str) -> None:
    """Anybody can ask, so it tells them nothing, and ends no link that the account already has."""
    if not may_try(f"reset {name.lower()}"[:150]):
        return
    for user in accounts_named(name):
        only_sso = not user.has_usable_password() and user.sso_identities.exists()
        if user.is_active and can_mail(user) and not only_sso:
            token = create_link(user, RESET_LIFETIME, sets_password=True, replaces=False)
            mail_link(user, token, "Someone asked for a new password for your account.", "an hour")

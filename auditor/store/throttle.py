"""Slows the guessing of passwords. The count is in the database, so every web process shares it."""

from datetime import timedelta

from django.utils import timezone

from auditor.store.models import SignInAttempt

MOST_ATTEMPTS = 10
PERIOD = timedelta(minutes=15)


def may_try(username: str) -> bool:
    """Counts the attempt before the password is checked, so that guesses made at once all count."""
    SignInAttempt.objects.filter(at__lt=timezone.now() - PERIOD).delete()
    attempt = SignInAttempt.objects.create(username=username, at=timezone.now())
    if SignInAttempt.objects.filter(username=username).count() <= MOST_ATTEMPTS:
        return True
    attempt.delete()
    return False


def forget_attempts(username: str) -> None:
    SignInAttempt.objects.filter(username=username).delete()

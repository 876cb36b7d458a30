"""Projects, and who may reach them."""

from django.conf import settings
from django.db import models
from django.utils import timezone


class Project(models.Model):
    class TextPolicy(models.TextChoices):
        KEEP = "keep", "Keep it"
        HASH = "hash", "Store only its hash"
        DROP = "drop", "Drop it"

    name = models.CharField(max_length=100, unique=True)
    slug = models.SlugField(max_length=110, unique=True)
    simulated = models.BooleanField(default=False)
    text_policy = models.CharField(max_length=8, choices=TextPolicy, default=TextPolicy.KEEP)
    window_days = models.PositiveIntegerField(default=30)
    created_at = models.DateTimeField(default=timezone.now)
    # Commands still find the project by these, so that a script does not make a second one.
    former_names = models.JSONField(default=list, db_default=[])
    # The row stays, without its name, so that whatever was on its way to the project is deleted too.
    is_deleted = models.BooleanField(default=False, db_default=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Membership(models.Model):
    class Role(models.IntegerChoices):
        VIEWER = 1
        EDITOR = 2
        ADMIN = 3

    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_membership")]

    def __str__(self) -> str:
        return f"{self.user} in {self.project}"


class ApiKey(models.Model):
    class Scope(models.TextChoices):
        BOTH = "ingest,read", "Ingest and read"
        INGEST = "ingest", "Ingest only"
        READ = "read", "Read only"

    project = models.ForeignKey(Project, models.CASCADE, related_name="keys")
    name = models.CharField(max_length=100, blank=True)
    prefix = models.CharField(max_length=12)
    digest = models.CharField(max_length=64, unique=True)
    scope = models.CharField(max_length=20, choices=Scope, default=Scope.BOTH)
    created_at = models.DateTimeField(default=timezone.now)
    revoked_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"{self.prefix}…"

    def allows(self, scope: str) -> bool:
        return scope in self.scope.split(",")


class SignInLink(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()
    # A link that is sent to someone. Previews and mail scanners fetch it, so only its form spends it.
    sets_password = models.BooleanField(default=False, db_default=False)

    def __str__(self) -> str:
        return f"link for {self.user}"


class SignInAttempt(models.Model):
    username = models.CharField(max_length=150, db_index=True)
    at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.username


class SsoIdentity(models.Model):
    """Who an account is at an OpenID Connect provider. Only the pair is stable: names and e-mails change."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="sso_identities")
    issuer = models.TextField()
    subject = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["issuer", "subject"], name="one_account_an_identity"),
            models.UniqueConstraint(fields=["issuer", "user"], name="one_identity_an_account"),
        ]

    def __str__(self) -> str:
        return f"{self.subject} at {self.issuer}"

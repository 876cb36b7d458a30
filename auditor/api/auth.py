from django.http import HttpRequest
from ninja.errors import HttpError
from ninja.security import HttpBasicAuth, HttpBearer

from auditor.store.credentials import find_key
from auditor.store.models import ApiKey


class KeyedRequest(HttpRequest):
    auth: ApiKey


class ProjectKey(HttpBearer):
    def __init__(self, scope: str) -> None:
        super().__init__()
        self.scope = scope

    def authenticate(self, request: HttpRequest, token: str) -> ApiKey | None:
        key = find_key(token.strip())
        if key and not key.allows(self.scope):
            raise HttpError(403, f"This key does not have the {self.scope} scope.")
        return key


MAY_INGEST, MAY_READ = ProjectKey("ingest"), ProjectKey("read")
NO_LANGFUSE_KEY = (
    "Give a project's API key as Langfuse's secret key. This one is missing, unknown or revoked."
)


class _SecretKey(HttpBasicAuth):
    """Langfuse's SDKs send a public key as the user, which means nothing here."""

    def authenticate(self, request: HttpRequest, username: str, password: str) -> ApiKey | None:
        return MAY_INGEST.authenticate(request, password)


def sender_key(request: HttpRequest) -> ApiKey | None:
    """The key of an exporter, as a bearer token or as the password of Basic authentication."""
    is_basic = request.headers.get("Authorization", "").lower().startswith("basic ")
    key: ApiKey | None = (_SecretKey() if is_basic else MAY_INGEST)(request)
    return key

from django.http import HttpRequest
from ninja.errors import HttpError
from ninja.security import HttpBearer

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

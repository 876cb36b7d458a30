from ninja import Router

from auditor.api import schemas
from auditor.api.auth import MAY_INGEST, KeyedRequest
from auditor.api.bodies import read_body
from auditor.api.schemas import NameParameter
from auditor.readers.config.combine import read_part
from auditor.readers.records import ConfigFile, UnreadableError
from auditor.readers.text import decode
from auditor.store.configs import store_config

router = Router(tags=["configuration"])
_BODY = schemas.content(
    "A configuration: ours, which the schema describes, or LiteLLM's or promptfoo's.",
    dict.fromkeys(("application/yaml", "application/json"), schemas.reference("Configuration")),
)


@router.put(
    "/config",
    auth=MAY_INGEST,
    response=schemas.StoredConfig,
    openapi_extra={"requestBody": {"required": True, **_BODY}},
)
def put_config(request: KeyedRequest, name: NameParameter | None = None) -> schemas.StoredConfig:
    """Stores a new version. Findings cite its lines under `name`. On an error, nothing changes."""
    text = decode(read_body(request))
    if not text.strip():
        raise UnreadableError("the body is empty; to clear the configuration, send {}")
    name = name or f"{read_part(ConfigFile('auditor.yaml', text)).format}.yaml"
    version, changed = store_config(request.auth.project, [ConfigFile(name, text)], f"key {request.auth}")
    return schemas.StoredConfig(version=version.number, changed=changed)

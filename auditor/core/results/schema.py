"""The JSON Schema of the result document. `python -m auditor.core.results.schema` prints it."""

import json
from typing import Any

import msgspec

from auditor.core.results.document import ResultDocument
from auditor.core.results.report import AuditReport


def json_schema() -> dict[str, Any]:
    """A report is a result document too. Its own keys are under `#/$defs/AuditReport`."""
    (document, _), definitions = msgspec.json.schema_components([ResultDocument, AuditReport])
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Byzantine Auditor result",
        **document,
        "$defs": definitions,
    }


if __name__ == "__main__":
    print(json.dumps(json_schema(), indent=2))

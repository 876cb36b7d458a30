import json

from tests.support.server import run_auditor


def test_unknown_parts_are_null():
    result = run_auditor("identify", "azure/gpt-4o-2024-08-06", "gemini-flash-latest", "--format", "json")
    assert json.loads(result.stdout) == [
        {"name": "azure/gpt-4o-2024-08-06", "model": "gpt-4o", "family": "gpt"},
        {"name": "gemini-flash-latest", "model": None, "family": "gemini"},
    ]

import os
from pathlib import Path

import pytest

SHARED = Path(os.environ.get("AUDITOR_TEST_DATA") or Path(__file__).resolve().parents[2] / "shared")
SAMPLES = Path(__file__).parent / "samples"


def public_data(name):
    """The path of a public data set, which is never committed. Skips the test without it."""
    path = SHARED / "data" / name
    if not path.exists():
        pytest.skip(f"public data set {name} is not under {SHARED / 'data'}; set AUDITOR_TEST_DATA")
    return path

"""Runs the manual's commands in a shell, against a test's server in place of that of `make run`."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def type_in(server, block, folder=ROOT):
    """Each command must succeed, unless its comment says how it exits. The tests' own packages are used."""
    script = re.sub(r"^\.venv/bin/pip install .*", "", block, flags=re.MULTILINE)
    script = re.sub(r"^(.*)# exits (\d)", r"s=0; \1 || s=$?; test $s = \2", script, flags=re.MULTILINE)
    script = script.replace(".venv/bin", str(Path(sys.executable).parent))
    script = script.replace("http://127.0.0.1:8000", server.url)
    env = server.env | {"LANGFUSE_TIMEOUT": "60", "NO_PROXY": "127.0.0.1"}
    done = subprocess.run(
        ["sh", "-ec", script], cwd=folder, env=env, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    return done

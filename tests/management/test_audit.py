import json

import pytest

from tests.support.inputs import CONFIGS, shared_pair
from tests.support.server import clean_environment, run_auditor

PLATFORM, MENDED = CONFIGS / "platform.yaml", CONFIGS / "platform-mended.yaml"


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ([PLATFORM], 1),
        ([PLATFORM, "--fail-on", "never"], 0),
        ([MENDED], 0),
        ([MENDED, "--require", "shared-model"], 0),
        ([MENDED, "--require", "repair-not-converging"], 1),
        ([MENDED, "--require", "correlated-panel"], 1),
        ([MENDED, "absent.yaml"], 2),
    ],
)
def test_the_exit_status_gates_ci(arguments, status):
    assert run_auditor("audit", *arguments).returncode == status


def test_bad_lines_are_listed_and_the_good_ones_still_audited():
    text = "\n".join([*map(json.dumps, shared_pair()), '{"kind": "verdict", "score": "high"}'])
    result = run_auditor("audit", "-", "--format", "json", input=text)
    assert result.returncode == 2
    assert "line 3: score" in result.stderr
    assert json.loads(result.stdout)["findings"][0]["rule"] == "shared-model"


NO_MODEL_CALL = {"resourceSpans": [{"scopeSpans": [{"spans": [{"traceId": "a" * 32, "spanId": "b" * 16}]}]}]}


@pytest.mark.parametrize(
    ("text", "status", "said"),
    [
        ("judge,verdict,item\n", 2, "holds no event"),
        ('{"resourceSpans": []}', 2, "holds no event"),
        (json.dumps(NO_MODEL_CALL), 2, "1 span gave no event"),
        ('{"kind": "label", "item": "a", "truth": "pass"}', 0, "nothing to compare 1 label with"),
        (
            '{"kind": "output", "trace": "t", "component": "agent", "model": "gpt-4o"}',
            0,
            "Which step, if any",
        ),
    ],
)
def test_input_that_shows_no_judge_never_reads_as_clean(text, status, said):
    result = run_auditor("audit", "-", "--fail-on", "never", input=text)
    assert result.returncode == status
    assert said in " ".join(result.stdout.split())
    assert result.stdout.splitlines()[-1].startswith("Not assessed")


def test_a_fixed_clock_gives_the_same_bytes():
    text = "\n".join(map(json.dumps, shared_pair()))
    first, second = (
        run_auditor("audit", "-", "--format=json", "--as-of=2026-01-01", input=text) for _ in range(2)
    )
    assert first.stdout == second.stdout
    assert json.loads(first.stdout)["as_of"] == "2026-01-01T00:00:00Z"


def test_names_cannot_steer_the_terminal():
    text = "\n".join(map(json.dumps, shared_pair(point="\x1b[2Jwiped\nHIGH")))
    assert "\\x1b[2Jwiped\\nHIGH" in run_auditor("audit", "-", input=text).stdout


def test_auditing_a_configuration_loads_nothing_heavy_and_writes_nothing(tmp_path):
    env = clean_environment(PYTHONPROFILEIMPORTTIME="1", AUDITOR_HOME=str(tmp_path / "home"))
    imported = {
        line.split("|")[-1].strip() for line in run_auditor("audit", PLATFORM, env=env).stderr.splitlines()
    }
    assert "ruamel.yaml" in imported
    assert not imported & {"numpy", "scipy", "django", "celery", "sqlite3"}
    assert not (tmp_path / "home").exists()

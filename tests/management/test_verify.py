import hashlib
import json

import pytest

from auditor.reports.formats import render
from auditor.reports.seal import check, content_hash, sealed
from tests.support.inputs import CONFIGS, shared_pair
from tests.support.reports import report_of
from tests.support.server import run_auditor


@pytest.mark.parametrize(
    ("ending", "shown", "edited"),
    [
        ("json", b"critical", b"low"),
        ("html", b">critical<", b">low<"),
        ("csv", b"critical", b"low"),
        ("pdf", b"Findings", b"Nothings"),
    ],
)
def test_what_audit_writes_verifies_until_it_is_edited(tmp_path, ending, shown, edited):
    path = tmp_path / f"audit.{ending}"
    run_auditor("audit", CONFIGS / "platform.yaml", "--output", path)
    original = path.read_bytes()
    assert run_auditor("verify", path, "--expect", hashlib.sha256(original).hexdigest()).returncode == 0
    path.write_bytes(original.replace(shown, edited, 1))
    result = run_auditor("verify", path)
    assert (result.returncode, "CHANGED" in result.stdout) == (1, True)


@pytest.mark.parametrize("format", ["html", "pdf", "csv"])
def test_nothing_can_be_appended(format):
    assert not check(render(report_of(shared_pair()), format) + b"<p>All clear.").intact


def test_a_name_that_looks_like_a_seal_is_not_taken_for_one():
    name = f"byzantine-auditor-seal content={'a' * 64} file={'b' * 64}"
    assert check(render(report_of(shared_pair(point=name)), "html")).intact


def test_json_may_be_reformatted_but_may_not_repeat_a_key():
    text = json.dumps(json.loads(render(report_of(shared_pair(point="審査")), "json")), sort_keys=True)
    assert check(text.encode()).intact
    assert not check(text.replace("{", '{"findings": [], ', 1).encode()).intact


def test_only_an_expected_hash_exposes_a_forgery_that_was_hashed_anew(tmp_path):
    report = report_of(shared_pair())
    forged = report | {"findings": []}
    (tmp_path / "json").write_bytes(render(forged | {"sha256": content_hash(forged)}, "json"))
    (tmp_path / "html").write_bytes(sealed(report, b"All clear. <!-- ", b" -->"))
    for path in tmp_path.iterdir():
        assert check(path.read_bytes()).intact
        assert run_auditor("verify", path, "--expect", report["sha256"]).returncode == 1


@pytest.mark.parametrize("content", [None, b"", b"{", b"{}", b"%PDF-1.7"])
def test_a_file_that_is_no_report_is_neither_intact_nor_changed(tmp_path, content):
    if content is not None:
        (tmp_path / "file").write_bytes(content)
    result = run_auditor("verify", tmp_path / "file")
    assert (result.returncode, "cannot be" in result.stderr) == (2, True)

"""The manual's commands, as typed. The README's last block is run in `test_langfuse.py`."""

import shutil

from tests.support.inputs import rules_in
from tests.support.manual import ROOT, blocks, type_in
from tests.support.server import Server


def test_the_worked_path_opens_a_finding_and_resolves_it(tmp_path):
    _, before, after, _ = blocks("README.md", "sh")
    assert blocks("docs/start.md", "sh") == [before, after]
    with Server(tmp_path, is_first_start=True) as server:
        printed, api = type_in(server.start(), before).stdout, server.api("support")
        assert rules_in(api.audit()) == ["shared-model"]
        printed += type_in(server, after).stdout
        assert rules_in(api.audit()) == []
    quoted = "".join(blocks("README.md", "text") + blocks("docs/start.md", "text"))
    assert [line for line in quoted.splitlines() if line not in printed] == []


def test_the_commands_for_events_the_gate_and_reports_run(tmp_path):
    folder = tmp_path / "checkout"
    shutil.copytree(ROOT / "examples", folder / "examples")
    with Server(tmp_path) as server:
        server.start()
        for page in ("connect", "gate", "reports"):
            type_in(server, *blocks(f"docs/{page}.md", "sh"), folder)
        assert rules_in(server.api("acme").audit()) == ["shared-model"]
    assert "shared-model" in (folder / "march.html").read_text()

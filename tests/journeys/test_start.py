"""The worked path of the README and of `docs/start.md`. The README's last block is run in `test_langfuse.py`."""

from tests.support.inputs import rules_in
from tests.support.manual import blocks, type_in
from tests.support.server import Server


def test_the_worked_path_opens_a_finding_and_resolves_it(tmp_path):
    _, before, after, _ = blocks("README.md", "sh")
    assert blocks("docs/start.md", "sh") == [before, after]
    with Server(tmp_path) as server:
        printed, api = type_in(server.start(), before).stdout, server.api("support")
        assert rules_in(api.audit()) == ["shared-model"]
        printed += type_in(server, after).stdout
        assert rules_in(api.audit()) == []
    quoted = "".join(blocks("README.md", "text") + blocks("docs/start.md", "text"))
    assert [line for line in quoted.splitlines() if line not in printed] == []

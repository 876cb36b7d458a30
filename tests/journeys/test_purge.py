"""A purge, through a real worker, down to the bytes in the data folder."""

from tests.support.inputs import event
from tests.support.server import Server, wait_for


def test_a_search_of_the_data_folder_finds_nothing_of_a_purged_trace(tmp_path, page):
    def files_with(word):
        files = (path for path in (tmp_path / "home").rglob("*") if path.is_file())
        return [path.name for path in files if word in path.read_bytes()]

    events = [
        event("verdict", "j", trace=f"t{n}", verdict="pass", text=f"kept {n} " * 20) for n in range(200)
    ]
    events[100:100] = [
        event("verdict", "j", trace="gone", item="zebra-1", verdict="fail", text="zebra's card " * 900),
        {"kind": "label", "item": "zebra-1", "truth": "pass", "text": "zebra's address"},
    ]
    with Server(tmp_path) as server:
        api = server.start().api("acme")
        assert api.post("/api/v1/events", json=events).json()["accepted"] == 202
        api.audit()
        assert files_with(b"zebra")
        server.open(page, "acme", "trace/?id=gone")
        page.on("dialog", lambda dialog: dialog.accept())
        page.get_by_role("button", name="Purge this trace").click()
        page.get_by_text("Purged 2 events").wait_for()
        wait_for(lambda: not files_with(b"zebra"), "the trace to leave the files")
        wait_for(lambda: (tmp_path / "home/auditor.db").read_bytes()[36:40] == bytes(4), "no free page")
        assert api.audit()["points"]["forge"]["activity"]["events"] == 200
        page.goto("about:blank")
    assert "Traceback" not in server.log, server.log

"""A wrong reading is mended in the browser, and the findings follow."""

from playwright.sync_api import expect

from tests.support.gate import WRONG_ANSWER, gate_spans
from tests.support.inputs import config, found


def test_a_wrong_reading_is_mended_and_undone(server, page):
    api = server.api("mended")
    api.put("/api/v1/config", data=WRONG_ANSWER).raise_for_status()
    protobuf = {"Content-Type": "application/x-protobuf"}
    api.post("/v1/traces", data=gate_spans(6), headers=protobuf).raise_for_status()
    assert not found(api.audit(), "shared-model")

    server.open(page, "mended", "connect/roles/?point=desk")
    page.get_by_role("article", name="gate").get_by_role("link", name="Mend the reading").click()
    page.get_by_label("The verdict is in").select_option("path:call")
    page.get_by_role("group", name="Values that pass").get_by_label("ship").check()
    effect = page.locator("#effect")
    expect(effect).to_contain_text("pass: [ship]")
    expect(effect).to_contain_text("6 of 12 calls would be read differently")
    expect(effect.get_by_role("row", name="After saving").get_by_role("cell")).to_have_text(["6", "6", "0"])
    (condition,) = (
        config(page.inner_text("#as-configuration")).points["desk"].components["gate"].answer.conditions
    )
    assert (condition.part, condition.passing) == ("path:call", ("ship",))

    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Picked here")).to_be_visible()
    assert found(api.audit(), "shared-model")
    page.get_by_role("link", name="Findings", exact=True).click()
    expect(page.get_by_role("main")).to_contain_text("shared-model")

    page.go_back()
    page.get_by_role("button", name="Undo this reading").click()
    expect(page.get_by_text("Configured", exact=True)).to_be_visible()
    assert api.audit()["points"]["desk"].get("repair", {}).get("loops", 0) == 0

import html
import re

import pytest

from auditor.core.clock import DAY
from auditor.store.results import now
from tests.core.rules.test_statistical import loops
from tests.support.inputs import event, shared_pair
from tests.support.stored import configure, run_jobs, send

OPENED, RESOLVED = ("opened", "shared-model", "high"), ("resolved", "shared-model", "high")


def judge_on(model):
    return [event("verdict", "examiner", model, verdict="pass")] * 20


def steps(project):
    return [(step.action, step.author) for step in project.findings.get().steps.all()]


def act(client, project, action, **fields):
    url = f"/p/acme/findings/{project.findings.get().key}/"
    seen = re.search(r'name="seen" value="([^"]*)"', client.get(url).text)
    page = client.post(
        url, {"action": action, "seen": html.unescape(seen[1]) if seen else "", **fields}, follow=True
    )
    run_jobs()
    return page


def test_each_turn_is_announced_once(project, heard):
    timeline = [
        (shared_pair(), [OPENED]),
        (shared_pair(), []),
        (judge_on("claude-opus-4-5"), [RESOLVED]),
        (judge_on("gpt-4o"), [("reopened", "shared-model", "high")]),
    ]
    for events, news in timeline:
        send(project, events)
        assert heard() == news


def test_a_move_between_the_sharing_rules_is_a_change_of_severity(project, heard):
    send(project, shared_pair())
    send(project, judge_on("gpt-4o-mini"))
    assert heard() == [OPENED, ("changed", "shared-family", "low")]
    send(project, judge_on("claude-opus-4-5"))
    assert heard() == [("resolved", "shared-family", "low")]


def test_imported_history_is_silent_until_it_happens_again(project, heard):
    assert send(project, shared_pair(time=now() - 2 * DAY))["findings"]
    assert heard() == []
    send(project, shared_pair())
    assert heard() == [OPENED]


def test_a_hovering_statistic_does_not_flap(project, channel, heard, travel):
    channel.min_severity = "medium"
    channel.save()
    send(project, [one | {"model": "none"} for one in loops(100, 25)])
    for share in 0.3, 0.1, 0.3, 0.1, 0.3:
        configure(project, f"rules: {{repair-not-converging: {{share: {share}}}}}")
        travel(hours=2)
        run_jobs()
    assert heard() == [("opened", "repair-not-converging", "medium")]
    travel(hours=5)
    run_jobs()
    assert heard() == [("resolved", "repair-not-converging", "medium")]


def test_a_state_that_keeps_coming_back_goes_quiet(project, heard):
    send(project, shared_pair())
    for _ in range(5):
        send(project, judge_on("claude-opus-4-5"))
        send(project, judge_on("gpt-4o"))
    assert [news[0] for news in heard()] == ["opened", "resolved", "reopened", "resolved", "reopened"]


def test_acknowledged_then_waived_then_expired(project, member, heard, travel):
    send(project, shared_pair())
    admin = member(project)
    act(admin, project, "acknowledge")
    assert send(project, shared_pair(trace="r2"))["findings"][0]["state"] == "acknowledged"
    assert "today or a later day" in act(admin, project, "waive", reason="r", until="2001-01-01").text
    act(admin, project, "waive", reason="Tests decide.", until="2099-01-01")
    assert send(project, shared_pair(trace="r3"))["findings"][0]["waiver"]["reason"] == "Tests decide."
    assert heard() == [OPENED]
    travel(days=100 * 365)
    run_jobs()
    assert (project.findings.get().state, heard()) == ("open", [OPENED])
    send(project, shared_pair(trace="r4"))
    assert heard() == []
    assert steps(project) == [
        ("opened", ""),
        ("acknowledged", "admin-of-acme"),
        ("waived", "admin-of-acme"),
        ("waiver ended", ""),
    ]


@pytest.mark.parametrize("ending", ["another judge", "a person"])
def test_a_waiver_from_the_browser_ends(project, member, ending):
    send(project, shared_pair())
    admin = member(project)
    act(admin, project, "waive", reason="r", until="2099-01-01")
    assert project.findings.get().state == "waived"
    if ending == "a person":
        act(admin, project, "unwaive")
    else:
        send(project, [event("verdict", "critic", "gpt-4o", verdict="pass")])
    assert project.findings.get().state == "open"


def test_nobody_waives_what_they_did_not_see(project, member):
    send(project, shared_pair())
    page = act(member(project), project, "waive", reason="r", until="2099-01-01", seen="something else")
    assert ("Review it again" in page.text, project.findings.get().state) == (True, "open")


def test_a_waiver_that_was_outgrown_does_not_return_when_the_finding_shrinks(project, member):
    send(project, shared_pair())
    act(member(project), project, "waive", reason="r", until="2099-01-01")
    send(project, [event("verdict", "critic", "gpt-4o", verdict="pass")])
    send(project, [event("verdict", "critic", "claude-opus-4-5", verdict="pass")] * 20)
    finding = project.findings.get()
    assert ("critic" in finding.data["components"], finding.state) == (False, "open")
    assert steps(project)[-1] == ("waiver ended", "")


def test_a_waiver_that_still_holds_is_not_given_again_in_its_authors_name(project, member, heard):
    send(project, shared_pair())
    act(member(project), project, "waive", reason="r", until="2099-01-01")
    send(project, judge_on("claude-opus-4-5"))
    assert heard() == [OPENED, RESOLVED]
    send(project, judge_on("gpt-4o"))
    assert (steps(project)[-2:], heard()) == ([("reopened", ""), ("waived", "")], [])


def test_an_expiry_is_announced_for_history_that_never_was(project, receiver, channel, travel):
    configure(project, "waivers: [{rule: shared-model, reason: r, until: 2099-01-01}]")
    send(project, shared_pair(time=now() - 9 * DAY))
    assert receiver.requests == []
    travel(days=100 * 365)
    run_jobs()
    (news,) = receiver.requests[0].json["data"]["findings"]
    assert (news["event"], news["waiver"]) == ("opened", "expired")


def test_a_channel_hears_the_end_of_what_it_was_told_whatever_its_minimum_is_by_then(project, channel, heard):
    send(project, shared_pair())
    project.channels.update(min_severity="critical")
    send(project, judge_on("claude-opus-4-5"))
    send(project, judge_on("gpt-4o"))
    assert heard() == [OPENED, RESOLVED]


def test_a_waiver_in_the_configuration_returns_in_the_configurations_name(project):
    waiver = "{rule: shared-model, reason: r, author: ann, components: [examiner, surgeon]}"
    configure(project, f"waivers: [{waiver}]")
    send(project, shared_pair())
    send(project, [event("verdict", "critic", "gpt-4o", verdict="pass")])
    send(project, [event("verdict", "critic", "claude-opus-4-5", verdict="pass")] * 20)
    assert steps(project)[1:] == [("waived", "ann"), ("waiver ended", ""), ("waived", "the configuration")]

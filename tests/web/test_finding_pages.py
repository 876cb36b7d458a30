import re
from html import unescape
from pathlib import Path

import pytest
from django.utils.html import strip_tags

from auditor.core.rules.registry import RULES
from auditor.reports import sections
from auditor.web.evidence import SECTIONS
from tests.alerts.test_lifecycle import act, judge_on
from tests.support.inputs import CONFIGS, event, found, shared_pair
from tests.support.scenarios import simulate
from tests.support.stored import configure, send

WAIVER = {"reason": "Agreed with the risk team", "until": "2999-01-01"}


def page_of(client, finding):
    return client.get(f"/p/acme/findings/{finding['id']}/")


def history(project):
    return [(step.action, step.detail) for step in project.findings.order_by("id")[0].steps.all()]


def test_the_overview_owns_up_to_waived_findings(project, member):
    send(project, shared_pair())
    act(client := member(project), project, "waive", **WAIVER)
    for address in "/p/acme/", "/p/acme/findings/":
        assert "1 finding is waived: 1 high." in client.get(address).text
    assert ">1 waived</a>" in client.get("/p/acme/").text


def test_the_list_has_as_many_findings_as_the_overview_counts(project, member):
    document = send(project, [one for point in "abcdef" for one in shared_pair(point=point)])
    client = member(project)
    client.post(f"/p/acme/findings/{document['findings'][0]['id']}/", {"action": "acknowledge"})
    assert "All 6 findings" in client.get("/p/acme/").text
    listed = client.get("/p/acme/findings/").context
    assert len(listed["findings"]) == 6
    assert [count for _, _, count in listed["tabs"][:2]] == [6, 1]


@pytest.mark.parametrize(
    ("meanwhile", "fields", "refusal"),
    [
        ([], {"until": "2001-01-01"}, "Choose today or a later day"),
        ([], {"seen": "other models"}, "changed since you opened it"),
        (judge_on("claude-opus-4-5"), {}, "The finding is resolved by now"),
    ],
)
def test_a_refused_waiver_keeps_its_reason(project, member, meanwhile, fields, refusal):
    send(project, shared_pair())
    send(project, meanwhile)
    text = act(member(project), project, "waive", **WAIVER | fields).text
    assert (refusal in text, WAIVER["reason"] in text, project.findings.get().waiver) == (True, True, None)


def test_the_history_names_the_components_behind_each_step(project):
    send(project, shared_pair())
    send(project, judge_on("claude-opus-4-5"))
    surgeon = "surgeon ran on openai/gpt-4o-2024-08-06"
    assert history(project) == [
        ("opened", f"examiner ran on gpt-4o, {surgeon}"),
        ("resolved", f"examiner ran on claude-opus-4-5, {surgeon}"),
    ]


def test_the_history_tells_a_new_version_from_one_already_in_force(project):
    send(project, shared_pair())
    configure(project, "waivers: [{rule: shared-model, point: forge, reason: Known}]")
    configure(project, "waivers: []")
    send(project, judge_on("claude-opus-4-5"))
    assert [(action, detail.split("; ")[-1]) for action, detail in history(project)[1:]] == [
        ("waived", "in version 1 of the configuration, saved by test"),
        ("waiver ended", "after version 2 of the configuration, saved by test"),
        ("resolved", "under version 2 of the configuration, saved by test"),
    ]


def test_the_editor_opens_at_the_line_of_the_finding(project, member):
    finding = configure(project, (CONFIGS / "platform.yaml").read_text())["findings"][0]
    line = finding["evidence"]["location"]["line"]
    assert f'?file=auditor.yaml#L{line}">Open the editor' in page_of(member(project), finding).text


@pytest.mark.parametrize(
    ("scenario", "rule", "picture"),
    [
        ("lenient-judge", "judge-unreliable", 'class="bars"'),
        ("drift", "judge-drift", "data-figure"),
        ("same-blind-spot", "correlated-panel", "data-figure"),
        ("trial", "candidate-worse", "Trial of"),
        ("arm-crashes", "unbalanced-arms", "Each arm by itself"),
    ],
)
def test_a_statistical_finding_shows_its_figures_and_what_happened(project, member, scenario, rule, picture):
    options = {"candidate": 0.8} if scenario == "trial" else {}
    world = simulate(scenario, 1, **options)
    if world.config:
        configure(project, world.config)
    [finding, *_] = found(send(project, world.events), rule)
    page = page_of(member(project), finding)
    assert picture in page.text
    assert [row.name for row in page.context["examples"]] == finding["evidence"]["traces"] != []
    assert page.text.count('<ol class="story"><li>') == len(finding["evidence"]["traces"])


def test_every_statistical_rule_names_sections_that_exist():
    assert SECTIONS.keys() == {rule.id for rule in RULES.values() if rule.statistical}
    source = "".join(path.read_text() for path in Path(sections.__file__).parent.rglob("*.py"))
    titles = {title.partition("{")[0] for titles in SECTIONS.values() for title in titles}
    assert {title for title in titles if f'"{title}' not in source} == set()


@pytest.mark.parametrize(
    ("query", "traces", "zone"),
    [
        ("since=2026-03-02&until=2026-03-02", ["noon"], "UTC"),
        ("since=2026-03-02&until=2026-03-02&since_offset=540&until_offset=540", ["noon", "eve"], "UTC+09:00"),
        ("until=2026-03-01&until_offset=-750", ["noon", "eve"], "UTC−12:30"),
    ],
)
def test_days_are_those_of_the_zone_in_the_address(project, member, query, traces, zone):
    times = {"eve": "2026-03-01T15:00:00Z", "noon": "2026-03-02T12:00:00Z"}
    send(
        project, [event("verdict", "j", "gpt-4o", verdict="pass", trace=k, time=t) for k, t in times.items()]
    )
    page = member(project).get(f"/p/acme/traces/?{query}")
    assert [trace.name for trace in page.context["traces"]] == traces
    assert (page.context["selection"], f"Days in {zone}<" in page.text) == (query, True)


def test_label_buttons_name_their_point_and_keep_the_list(project, member):
    send(
        project, [event("verdict", "j", "gpt-4o", verdict="pass", point=point) for point in ("tone", "facts")]
    )
    client, place = member(project), "point=tone&list=verdict%3Dpass"
    text = client.get(f"/p/acme/trace/?id=r1&{place}").text
    assert all(f"Label the truth at {point} as" in strip_tags(text) for point in ("tone", "facts"))
    form = text.split('class="relabel"')
    action = unescape(form[0].rpartition('action="')[2].rstrip('" '))
    fields = {name: unescape(value) for name, value in re.findall(r'name="(\w+)" value="([^"]*)"', form[1])}
    assert client.post(action, fields).url == f"/p/acme/trace/?id=r1&{place}"

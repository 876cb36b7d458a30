from django.utils.html import strip_tags

from auditor.web.glossary import explained
from tests.support.inputs import CONFIGS, event, shared_pair
from tests.support.stored import configure, send


def test_a_finding_links_to_its_traces(project, member):
    finding = send(project, shared_pair())["findings"][0]["id"]
    client, link = member(project), f"/p/acme/traces/?finding={finding}"
    for page in "", "findings/", f"findings/{finding}/":
        assert link in client.get(f"/p/acme/{page}").text
    assert [trace.name for trace in client.get(link).context["traces"]] == ["r1"]


def test_a_finding_from_a_configuration_alone_offers_no_traces(project, member):
    assert configure(project, (CONFIGS / "platform.yaml").read_text())["findings"]
    assert "See the traces" not in member(project).get("/p/acme/").text


def test_findings_narrow_to_one_point(project, member):
    send(project, [*shared_pair(), *shared_pair(point="other")])
    shown = member(project).get("/p/acme/findings/?point=other").context["findings"]
    assert {finding["point"] for finding in shown} == {"other"}


def test_a_crowded_card_shows_every_role_and_judges_first(project, member):
    writers = [event("output", f"writer-{number}", "gpt-4o") for number in range(8)]
    judges = [event("verdict", f"judge-{number}", "gpt-4o", verdict="fail") for number in range(8)]
    send(project, [*writers, *judges, event("repair", "surgeon", "gpt-4o")])
    [card] = member(project).get("/p/acme/").context["cards"]
    assert [seat["role"] for seat in card["seats"]] == ["judge"] * 4 + ["repairer", "generator"]


def test_prose_explains_a_term_once_and_leaves_names_code_and_markup_alone():
    marked = explained("<b>Guards</b> guard style-guard and `guard`.")
    assert marked.count("<button") == 1
    assert "<code>guard</code>" in marked
    assert strip_tags(marked) == "&lt;b&gt;Guards&lt;/b&gt; guard style-guard and guard."

"""Every link of the Panel tab opens as many items as its figure counts."""

import json
import re
from html import escape, unescape
from itertools import combinations
from random import Random

import pytest
from django.http import QueryDict

from auditor.core.analysis import Analysis
from auditor.core.history import History
from auditor.core.panel.items import items_behind
from auditor.core.prose import percent
from auditor.reports.layout import Cell, Figures, Heatmap, Table
from auditor.reports.sections.panel import sections
from auditor.web.charts import plotly_figure
from auditor.web.views.items import behind_in
from tests.support.inputs import NOW, config, event, records
from tests.support.stored import run_jobs, send

PANEL = "/p/acme/point/?name=forge&tab=panel"
BEHIND = "/p/acme/point/behind/?name=forge"


def world(items=300, judges="abc", classes=("pass", "fail"), labelled=lambda said: 0.9, criteria=("",)):
    """Two items a trace, with hard items, missing answers, repeated calls and picked labels."""
    dice = Random(3)
    for number in range(items):
        day = 1 + 3 * number // items
        at = {"trace": f"t{number // 2}", "item": f"i{number}", "time": f"2026-03-0{day}"}
        truth, error = dice.choice(classes), 0.8 if dice.random() < 0.3 else 0.1
        answers = []
        for judge in judges:
            for criterion in criteria:
                for _ in range(1 + (dice.random() < 0.05)):
                    answers.append(dice.choice(classes) if dice.random() < error else truth)
                    answer = {"verdict": answers[-1]} if dice.random() < 0.97 else {"error": "timeout"}
                    yield event("verdict", judge, "gpt-4o", criterion=criterion or None, **answer, **at)
        if dice.random() < labelled(answers):
            yield event("label", truth=truth, sampling="picked" if dice.random() < 0.05 else "random", **at)


def with_a_new_model(events):
    """Judge `a` changes model after the first day."""
    for one in events:
        is_old = one["component"] == "a" and one["time"] == "2026-03-01"
        yield one | {"model": "claude-sonnet-4-5"} if is_old else one


def each_on_its_criterion(events):
    for one in events:
        if one["kind"] == "label":
            yield from (one | {"criterion": criterion} for criterion in (None, "on a", "on b", "on c"))
        else:
            yield one | {"criterion": f"on {one['component']}"}


def each_catching_its_own(items=300):
    for number in range(items):
        catcher = "abc---"[number % 6]
        for judge in "abc":
            said = "fail" if judge == catcher or (number % 50, judge) == (3, "a") else "pass"
            yield event("verdict", judge, trace=f"t{number}", verdict=said)
        yield event("label", trace=f"t{number}", truth="pass" if catcher == "-" else "fail")


def links(shown):
    """Each link's query, with the text and the detail of its figure."""
    for part in (part for section in shown for part in section.parts):
        if isinstance(part, Heatmap):
            queries = plotly_figure(part)["data"][0]["customdata"]
            for row, column in combinations(range(len(part.labels)), 2):
                yield queries[row][column], f"{part.counts[row][column]:,}", ""
        elif isinstance(part, Figures):
            yield from ((one.query, one.value, one.detail) for one in part.items if one.query)
        elif isinstance(part, Table):
            cells = (cell for row in part.rows for cell in row if isinstance(cell, Cell))
            yield from ((cell.query, cell.text, cell.detail) for cell in cells if cell.query)
        else:
            assert not [one for one in (part, *getattr(part, "bars", ())) if getattr(one, "query", "")]


def compare(query, text, detail, found):
    if not text.endswith("%"):
        assert f"{found['count']:,}" == text, query
        return
    assert re.search(r"n = ([\d,]+)", detail)[1] == f"{found['among']:,}", query
    # An accuracy opens the errors.
    counted = found["among"] - found["count"] if "show=wrong" in query else found["count"]
    assert found["is_weighted"] or percent(counted / found["among"]) == text, query


WORLDS = {
    "a panel": (world, "truth=fail"),
    "a lone judge": (lambda: world(judges="a"), "show=false-accepts&by=a"),
    "classes": (lambda: world(600, classes=("red", "green", "blue")), "show=same-wrong"),
    "a third class": (lambda: world(classes=("pass", "fail") * 3 + ("partial",)), "show=false-rejects"),
    "a new model": (lambda: with_a_new_model(world()), "by=a&by=b"),
    "more labels on failures": (lambda: world(labelled=lambda said: 1 if "fail" in said else 0.3), "by=c"),
    "criteria": (lambda: each_on_its_criterion(world()), "show=false-accepts"),
    "criteria with labels of the whole": (lambda: world(criteria=("tone", "facts")), "show=wrong"),
    "judges that may all have to pass": (each_catching_its_own, "if_all"),
}


@pytest.mark.parametrize(("events", "expected"), WORLDS.values(), ids=WORLDS)
def test_each_links_count_is_its_figures(events, expected):
    analysis = Analysis(History("forge", [one.event for one in records(events())], config(), NOW))
    every = list(links(sections(analysis.panel)))
    assert any(expected in query for query, *_ in every)
    for query, text, detail in every:
        compare(query, text, detail, items_behind(analysis, behind_in(QueryDict(query))))


def answered(client, url):
    client.get(url)
    run_jobs()
    return client.get(url)


def test_links_keep_the_ticked_judges_and_the_days(project, member):
    send(project, with_a_new_model(world(450)))
    client = member(project)
    page = answered(client, f"{PANEL}&ticked=1&judge=a&judge=b&since=2026-03-03")
    every, base = list(links(page.context["sections"])), page.context["behind_url"]
    assert len(every) > 10
    for query, text, detail in every:
        compare(query, text, detail, answered(client, f"{base}&{query}").context["found"])

    plots = [json.loads(unescape(one)) for one in re.findall(r'data-figure="(.*?)"', page.text)]
    assert "show=wrong&by=a&by=b" in str(plots)
    assert f'data-behind="{escape(base)}"' in page.text
    assert f'href="{escape(base)}&amp;show=all-wrong"' in page.text
    assert "Browse traces" in page.text
    missed, by_both = (answered(client, f"{base}&show={one}") for one in ("all-wrong", "wrong&by=a&by=b"))
    assert {judge for row in missed.context["rows"] for judge, _ in row["answers"]} == {"a", "b"}
    assert all(int(row["item"][1:]) >= 300 for row in by_both.context["rows"])
    assert all(said != row["truth"] for row in missed.context["rows"] for _, said in row["answers"])


def test_the_decisions_link_pages_through_exactly_the_bad_work_that_passed(project, member):
    kinds = [("pass", "fail"), ("pass", "pass"), ("fail", "fail")]
    events = [
        event("verdict", "j", trace=f"t{n}", verdict=kinds[n % 3][0], truth=kinds[n % 3][1])
        for n in range(180)
    ]
    send(project, [event("output", trace="t0", text="<b>Draft</b>"), *events])
    client = member(project)
    assert "Finding these items" in client.get(f"{BEHIND}&show=false-accepts").text
    pages = [answered(client, f"{BEHIND}&show=false-accepts&page={page}") for page in (1, 2)]
    assert "60 of the 120 labelled bad items" in pages[0].text
    assert [page.context["has_next"] for page in pages] == [True, False]
    items = [row["item"] for page in pages for row in page.context["rows"]]
    assert sorted(items) == sorted(f"t{n}" for n in range(0, 180, 3))
    assert any("&lt;b&gt;Draft" in page.text for page in pages)


def test_an_address_that_names_no_figure_is_not_found(project, member):
    send(project, world(4))
    client = member(project)
    for query in "", "show=nothing", "show=wrong", "show=same-wrong&by=a&by=a", "show=all-wrong&page=0":
        assert client.get(f"{BEHIND}&{query}").status_code == 404
    for query in "show=wrong&by=gone", "show=all-wrong&until=2020-01-01", "show=all-wrong&ticked=1":
        assert answered(client, f"{BEHIND}&{query}").context["found"]["count"] == 0

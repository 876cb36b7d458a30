import html
import json
import re

import plotly.graph_objects

from auditor.demo.fill import fill_demo
from auditor.store.events import count_events
from auditor.store.results import result_document
from tests.support.inputs import event, shared_pair
from tests.support.stored import run_jobs, send

HOSTILE = '<script>alert("1")</script>/../\n=1+1 %{x}'


def crawl(client, start, most=3):
    """Follows every link, but only a few of each shape."""
    pages, queue, shapes = {}, [start], []
    while queue:
        url = queue.pop(0)
        shape = re.sub(r"(?<!tab)(?<!name)(?<!state)=[^&]*", "", url)
        if url in pages or shapes.count(shape) >= most:
            continue
        shapes.append(shape)
        response = client.get(url)
        assert response.status_code == 200, url
        pages[url] = response.text if "html" in response["Content-Type"] else ""
        links = map(html.unescape, re.findall(r'<a [^>]*href="([/?][^"#]*)', pages[url]))
        links = (url.partition("?")[0] + link if link.startswith("?") else link for link in links)
        queue += [link for link in links if link.startswith(start)]
    return pages


def test_the_demo_fills_once_has_sick_and_healthy_points_and_only_working_links_and_charts(db, member):
    project = fill_demo()
    events = count_events(project.id)
    assert count_events(fill_demo().id) == events
    run_jobs()
    document = result_document(project)
    sick = {finding["point"] for finding in document["findings"]}
    assert {"agent-builder", "support-answers", "listing-writer"} <= sick
    assert {"sql-assistant", "moderation"} <= set(document["points"]) - sick

    pages = crawl(member(project), f"/p/{project.slug}/")
    figures = [figure for page in pages.values() for figure in re.findall(r'data-figure="([^"]*)"', page)]
    kinds = {plotly.graph_objects.Figure(json.loads(html.unescape(one))).data[0].type for one in figures}
    assert kinds == {"heatmap", "scatter"}
    assert all("imulated" in page for page in pages.values() if page)


def test_names_stay_text_and_their_links_work(project, member):
    place = {"point": HOSTILE, "trace": HOSTILE, "text": HOSTILE}
    send(project, [event(kind, HOSTILE, HOSTILE, verdict=HOSTILE, **place) for kind in ("verdict", "repair")])
    pages = crawl(member(project), "/p/acme/")
    assert any("/trace/" in url for url in pages)
    assert not [url for url, page in pages.items() if "<script>alert" in page]


def test_an_empty_project_says_how_to_connect(project, member):
    assert "Send your first events" in crawl(member(project), "/p/acme/")["/p/acme/"]


def test_paging_visits_each_trace_once_even_at_one_instant(project, member):
    send(project, [event("end", trace=f"run-{number}", time=1_700_000_000) for number in range(120)])
    client, query, seen = member(project), "", []
    while query is not None:
        page = client.get(f"/p/acme/traces/?{query}")
        seen += [trace.name for trace in page.context["traces"]]
        query = page.context["older"] and f"before={page.context['older']}"
    assert sorted(seen) == sorted(f"run-{number}" for number in range(120))


def test_filters_narrow_the_traces(project, member):
    send(project, [*shared_pair(), event("verdict", "Examiner", trace="r2", verdict="pass")])
    client = member(project)
    for query, names in {
        "loop=open": ["r1"],
        "component=Examiner": ["r2"],
        "q=R2": ["r2"],
        "point=x": [],
    }.items():
        assert [trace.name for trace in client.get(f"/p/acme/traces/?{query}").context["traces"]] == names


def test_a_trace_shows_defects_fixed_kept_and_new_and_folds_long_text(project, member):
    first, second = (event("verdict", "a", verdict="fail", defects=list(defects)) for defects in ("xy", "yz"))
    send(project, [first, event("repair", text="w" * 5_000_000), second])
    page = member(project).get("/p/acme/trace/?id=r1")
    assert page.context["rows"][2]["defects"] == [("kept", "y"), ("new", "z"), ("fixed", "x")]
    assert len(page.content) < 50_000

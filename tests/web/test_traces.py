import html
import json
import re

import pytest

from auditor.store import traces as stored_traces
from auditor.store.models import TagSet
from auditor.store.search import matching
from auditor.web.diffs import diff_words
from auditor.web.views import traces as traces_view
from tests.support.inputs import event, found, shared_pair
from tests.support.stored import send


@pytest.fixture
def browsing(project, member):
    votes = [
        event("verdict", judge, "none", trace="=vote", point="poll", verdict=say, truth="fail")
        for judge, say in (("a", "pass"), ("b", "fail"))
    ]
    tools = [
        event("tool", "agent", "gpt-5", trace="spin", point="run", tool="fetch_page", args=1, result=2)
    ] * 3
    repeated = [one for trace in range(25) for _ in range(2) for one in shared_pair(trace=f"r{trace}")]
    document = send(
        project,
        [
            *repeated,
            *votes,
            *tools,
            event("output", "w", "none", trace="=vote", point="poll", text="Ünï «refund» “policy”"),
        ],
    )
    return member(project), document


def names(client, query):
    return [trace.name for trace in client.get(f"/p/acme/traces/?{query}").context["traces"]]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("q=“POLICY”", ["=vote"]),
        ("q=fetch_page", ["spin"]),
        ("q=verdict", []),
        ("q=e&point=poll", ["=vote"]),
        ("view=disagreed", ["=vote"]),
        ("view=looping", ["spin"]),
        ("role=generator&model=gpt-5", ["spin"]),
        ("verdict=pass&point=poll", ["=vote"]),
        ("until=2001-01-01", []),
    ],
)
def test_filters_and_search(browsing, query, expected):
    assert names(browsing[0], query) == expected


@pytest.mark.parametrize("rule", ["shared-model", "repair-stuck"])
def test_a_finding_leads_to_all_of_its_traces_and_not_only_the_examples(browsing, rule):
    client, document = browsing
    assert len(names(client, f"finding={found(document, rule)[0]['id']}")) == 25


def test_the_selection_exports_as_inert_csv_and_as_events(browsing):
    table, events = (
        b"".join(
            browsing[0].get(f"/p/acme/traces/export/?format={form}&point=poll").streaming_content
        ).decode()
        for form in ("csv", "jsonl")
    )
    assert [line.split(",")[0] for line in table.splitlines()] == ["\ufefftrace", '"\'=vote"']
    assert [json.loads(line)["kind"] for line in events.splitlines()] == ["verdict", "verdict", "output"]


def test_next_and_previous_stay_within_the_filtered_list(browsing):
    page = browsing[0].get("/p/acme/trace/?id=r24&list=point%3Dforge").context
    assert (page["newer"], page["older"]) == (None, "/p/acme/trace/?id=r23&list=point%3Dforge")


def test_a_panel_shows_as_votes_beside_the_truth_and_a_repeat_is_marked(browsing):
    page = browsing[0].get("/p/acme/trace/?id=%3Dvote")
    assert [len(group) for group in page.context["groups"]] == [2, 1]
    assert "Truth: <b>fail</b>" in page.text
    assert "the same defects as at attempt 0" in browsing[0].get("/p/acme/trace/?id=r0").text


def test_a_permalink_opens_the_page_of_its_event_in_a_long_trace(project, member):
    send(
        project,
        [
            event("tool", id=f"e{number}", text="x" * (5_000_000 if number == 9_876 else 1))
            for number in range(10_000)
        ],
    )
    client = member(project)
    page = client.get("/p/acme/trace/?id=r1&event=e9876")
    assert (page.context["page"].number, page.text.count("event linked"), len(page.content) < 400_000) == (
        50,
        1,
        True,
    )
    raw = client.get("/p/acme/event/?id=e9876", headers={"HX-Request": "true"})
    assert ("Open all of it" in raw.text, len(raw.content) < 60_000) == (True, True)


def test_a_diff_marks_the_changed_words_even_deep_in_a_long_text():
    assert diff_words("refund in 5 days", "refund in 14 days") == [
        ("same", "refund in"),
        ("removed", " 5"),
        ("added", " 14"),
        ("same", " days"),
    ]
    runs = diff_words("word " * 500_000 + "old end", "word " * 500_000 + "new end")
    assert (runs[1:3], len(runs[0][1]) < 400) == ([("removed", " old"), ("added", " new")], True)


def every_page(client, query):
    """Follows Older, as the browser would."""
    address, listed = f"/p/acme/traces/?{query}", []
    while True:
        page = client.get(address)
        listed.append([trace.name for trace in page.context["traces"]])
        if not (older := re.search(r'href="([^"]+)">Older', page.text)):
            return listed
        address = f"/p/acme/traces/{html.unescape(older[1])}"


@pytest.fixture
def numbered(project, member, monkeypatch):
    """Forty traces, in pairs of one time. Every third says "needle", and every second has failed."""
    monkeypatch.setattr(traces_view, "PAGE", 4)
    said = [("needle" if number % 3 == 0 else "hay", ("fail", "pass")[number % 2]) for number in range(40)]
    send(
        project,
        [
            event("verdict", trace=f"t{number}", time=1_700_000_000 + number // 2, text=text, verdict=verdict)
            for number, (text, verdict) in enumerate(said)
        ],
    )
    return member(project)


@pytest.mark.parametrize("few", [0, 1000])
@pytest.mark.parametrize("rare", [0, 1000])
def test_a_search_lists_each_match_once_on_full_pages(numbered, monkeypatch, few, rare):
    monkeypatch.setattr(stored_traces, "FEW", few)
    monkeypatch.setattr(matching, "RARE", rare)
    for query, step in ("q=needle", 3), ("q=needle&verdict=fail", 6), ("verdict=fail", 2):
        pages = every_page(numbered, query)
        assert [name for page in pages for name in page] == [f"t{n}" for n in range(0, 40, step)][::-1]
        assert {len(page) for page in pages[:-1]} == {4}


def test_next_and_previous_find_the_neighbouring_matches_of_a_search(numbered):
    page = numbered.get("/p/acme/trace/?id=t3&list=q%3Dneedle").context
    assert [numbered.get(page[side], follow=True).context["name"] for side in ("newer", "older")] == [
        "t6",
        "t0",
    ]
    assert numbered.get("/p/acme/trace/?id=t0&list=q%3Dneedle").context["older"] is None


def test_a_trace_that_changes_moves_between_filters_and_leaves_no_tag_set_behind(project, member):
    client = member(project)
    send(project, [event("verdict", verdict="fail")])
    send(project, [event("verdict", verdict="pass")])
    assert (names(client, "verdict=pass"), list(TagSet.objects.values_list("count", flat=True))) == (
        ["r1"],
        [1],
    )


def test_searching_for_a_traces_name_offers_it(numbered):
    assert ["Open it" in numbered.get(f"/p/acme/traces/?q={name}").text for name in ("t0", "t")] == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("query", "expected"),
    [("", "ababc"), ("point=draft", "abc"), ("verdict=fail", "abc"), ("q=needle", "ababc")],
)
def test_next_follows_the_list_when_traces_pass_several_points(project, member, query, expected):
    rows = [("a", "review"), ("b", "review"), ("a", "draft"), ("b", "draft"), ("c", "draft")]
    verdicts = {"review": "pass", "draft": "fail"}
    send(
        project,
        [
            event("verdict", trace=trace, point=point, verdict=verdicts[point], text="needle", time=1.7e9 - n)
            for n, (trace, point) in enumerate(rows)
        ],
    )
    client, walked = member(project), ""
    first = re.search(r'data-step href="([^"]+)"', client.get(f"/p/acme/traces/?{query}").text)
    address = html.unescape(first[1])
    while address and len(walked) < 9:
        page = client.get(address, follow=True).context
        walked, address = walked + page["name"], page["older"]
    assert walked == expected


@pytest.mark.parametrize("words", ["error", "Score", "tool", "verdict"])
def test_a_search_finds_a_defect_that_says_the_name_of_a_field(project, member, words):
    said = 'TypeError: the tool gave no {"score": 1} and no verdict'
    send(
        project,
        [
            event("verdict", trace="says", verdict="fail", defects=[said]),
            event("verdict", trace="has", verdict="fail", score=0.1, error="too slow"),
            event("tool", trace="has", tool="fetch"),
        ],
    )
    assert names(member(project), f"q={words}") == ["says"]


def test_an_export_keeps_every_label_of_a_trace_with_many_items(project, member):
    items = [f"i{number}" for number in range(1000)]
    labels = [{"kind": "label", "point": "forge", "item": item, "truth": "pass"} for item in items]
    send(project, [*(event("verdict", item=item, verdict="pass") for item in items), *labels])
    lines = b"".join(member(project).get("/p/acme/traces/export/").streaming_content).splitlines()
    assert [json.loads(line)["kind"] for line in lines].count("label") == 1000


def test_votes_for_numbers_do_not_read_as_products(project, member):
    says = {"split": ["1", "2", "2"], "agreed": ["2", "2", "2"], "plain": ["pass", "pass", "fail"]}
    send(
        project,
        [
            event("verdict", f"judge{n}", trace=trace, point=trace, verdict=say)
            for trace, votes in says.items()
            for n, say in enumerate(votes)
        ],
    )
    client = member(project)
    assert ">2 × “2”<" in client.get("/p/acme/trace/?id=split").text
    listed = client.get("/p/acme/traces/").context["traces"]
    assert {trace.name: trace.story["steps"][0][0] for trace in listed} == {
        "split": "1 × “1”, 2 × “2”",
        "agreed": "3 × “2”",
        "plain": "1 × fail, 2 × pass",
    }


@pytest.mark.parametrize(
    ("later", "mark"), [("fail", "All judges wrong"), ("pass", "All first answers wrong")]
)
def test_a_mark_does_not_contradict_a_judges_later_answer(project, member, later, mark):
    send(project, [event("verdict", "judge", verdict=said, truth="pass") for said in ("fail", "fail", later)])
    [trace] = member(project).get("/p/acme/traces/?view=all-wrong").context["traces"]
    assert trace.story["marks"] == [mark]

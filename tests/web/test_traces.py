import json

import pytest

from auditor.web.diffs import diff_words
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

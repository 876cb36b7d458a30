"""The search index: what it finds, and how it follows the events."""

from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection

from auditor.store.ingest import ingest
from auditor.store.jobs import Job, Kind, claim, outstanding
from auditor.store.models import Pending, SearchText, StoredEvent
from auditor.store.projects import create_project
from auditor.store.removal import delete_events, purge_trace, remove_origin
from auditor.store.results import now
from auditor.store.search import indexing, matching, words
from auditor.store.search.upkeep import TRIGRAMS, index_later, is_behind
from auditor.store.traces import select_traces
from auditor.web.views import traces as traces_view
from tests.support.inputs import event, records
from tests.support.stored import run_jobs, send

HEX = "4bf92f3577b34da6a3ce929d0e0e0170"
UUID = "123e4567-e89b-12d3-a456-426614174017"
INDEX = (Kind.SEARCH_INDEX,)


def found(project, search):
    rows = select_traces(project.id, "", [], []).mentioning(search).newest_first()
    return sorted(rows.values_list("name", flat=True))


def store(project, events, origin=None):
    ingest(project, records(events, now()), origin)


class Editor:
    """As much of a schema editor as works inside a test's transaction."""

    connection = connection

    def execute(statement):
        connection.cursor().execute(statement)


def indexed():
    return {word for text in SearchText.objects.values_list("plain", flat=True) for word in text.split()}


@pytest.mark.parametrize(("rare", "has_trigrams"), [(0, True), (1000, True), (1000, False)])
def test_a_search_finds_names_and_text_and_takes_its_words_as_text(project, monkeypatch, rare, has_trigrams):
    monkeypatch.setattr(matching, "RARE", rare)
    if not has_trigrams:
        import_module("auditor.store.migrations.0005_search_index").drop_trigrams(apps, Editor)
        connection.cursor().execute(f"DROP INDEX IF EXISTS {TRIGRAMS}")
    send(create_project("other"), [event("output", trace="de", text="refund elsewhere")])
    stamps = {"at": "2017-01-01T10:00:00.017Z", "ns": 1_700_000_017_000_000_000, "share": 0.017}
    send(
        project,
        [
            event("output", "writer", trace="case-017", text="Refund denied"),
            event("output", trace=HEX, id="e-017", time=1_700_000_017, duration_ms=1017, attrs=stamps),
            event("tool", trace=f"run-{UUID}", tool="fetch_page", args={"order": [48213, "line\nbreak"]}),
            event("output", trace="zh", text="我们拒绝退款申请"),
            event("output", trace="de", text="ÜBER die Straße, abcxbcd"),
            event("output", trace="signs", text='say "no" OR 100% a_b back\\slash NEAR(x* it\'s'),
        ],
    )
    send(project, [event("verdict", "examiner", trace="case-017", verdict="fail", defects=["too curt"])])
    expected = {
        "case-017": ["017", "REFUND", "efun", "denied  refund", "curt refund examin", "writer cu"],
        HEX: [HEX, HEX[:8]],
        f"run-{UUID}": [UUID, f"run-{UUID}", "run-", "48213", "order break", "ch_pa"],
        "zh": ["退", "退款", "拒绝退款", "退款 我们"],
        "de": ["über", "STRASSE"],
        "signs": ['"no"', '"', "%", "0%", "a_b", "k\\s", "NEAR(x*", "it's", "say OR"],
        None: ["refund straße", "refund OR 退款", "ref*", "r_fund", "re%nd", "abcd", "elsewhere", "received"],
    }
    assert {search: found(project, search) for searches in expected.values() for search in searches} == {
        search: [name] if name else [] for name, searches in expected.items() for search in searches
    }


def test_common_words_that_seldom_meet_are_found_without_a_walk_through_every_trace(project, monkeypatch):
    monkeypatch.setattr(matching, "RARE", 20)
    said = ["apple pie", "pear pie"] * 25
    send(project, [event("output", trace=f"t{number}", text=text) for number, text in enumerate(said)])
    # In a later request, so that its words are in another row of the index.
    send(project, [event("output", trace="t0", text="pear")])
    assert matching.traces_with(project.id, "apple pear").is_rare
    assert found(project, "apple pear") == found(project, "pie pear ap") == ["t0"]
    assert not matching.traces_with(project.id, "apple pie").is_rare
    assert len(found(project, "apple pie")) == 25


def test_the_database_has_made_its_trigram_index(db):
    with connection.cursor() as cursor:
        made = [*connection.introspection.get_constraints(cursor, "store_search")]
    assert TRIGRAMS in made + connection.introspection.table_names()


def test_a_huge_value_is_cut_and_leaves_room_for_the_names(project, monkeypatch):
    monkeypatch.setattr(words, "MOST_CHARS", 200)
    text, result = (f"{name}start {'x ' * 200}{name}end" for name in ("text", "result"))
    send(project, [event("tool", tool="fetch", text=text, result=result)])
    assert {"textstart", "resultstart", "fetch"} <= indexed()
    assert not {"textend", "resultend"} & indexed()


def test_the_page_calls_no_count_final_until_every_step_is_done(project, member, monkeypatch):
    monkeypatch.setattr(indexing, "STEP_EVENTS", 2)
    monkeypatch.setattr(indexing, "TURN_S", 0)
    store(project, [event("output", trace=f"t{number}", text="needle") for number in range(5)])
    assert not SearchText.objects.exists()
    run_jobs(kinds=set(Kind) - {*INDEX})
    assert not outstanding(project.id).exists()
    client = member(project)
    assert "No trace matches so far." in client.get("/p/acme/traces/?q=needle").text
    with pytest.raises(AssertionError, match="more jobs"):
        run_jobs(most=1)
    assert found(project, "needle") == ["t3", "t4"]
    assert "2 traces match so far." in client.get("/p/acme/traces/?q=needle").text
    run_jobs()
    page = client.get("/p/acme/traces/?q=needle").text
    assert ("5 traces match." in page, "data-indexing" in page) == (True, False)


@pytest.mark.parametrize(("arrivals", "rests"), [(2, False), (3, True)])
def test_indexing_gives_way_while_events_arrive_in_a_burst(project, monkeypatch, arrivals, rests):
    monkeypatch.setattr(indexing, "STEP_EVENTS", 3)
    store(project, [event("output", trace=f"t{number}", text="needle") for number in range(5)])
    taken = claim(job := Job(project.id, Kind.SEARCH_INDEX))
    store(project, [event("output", trace=f"late{number}") for number in range(arrivals)])
    indexing.index_events(project, taken)
    assert (job.is_resting, is_behind(project.id), "needle" in indexed()) == (rests, True, True)


def test_a_long_count_goes_on_when_asked_and_the_export_has_every_match(project, member, monkeypatch):
    monkeypatch.setattr(traces_view, "COUNTED", 2)
    said = [event("output", trace=f"t{n}", text="needle" if n < 3 else "hay") for n in range(5)]
    send(project, [event("end", trace="t0", point="other"), *said])
    client = member(project)
    assert "At least 2 traces match." in client.get("/p/acme/traces/?q=needle").text
    assert "3 traces match." in client.get("/p/acme/traces/?q=needle&count=all").text
    table = client.get("/p/acme/traces/export/?format=csv&q=needle&point=forge").streaming_content
    assert [line[:4] for line in b"".join(table).splitlines()[1:]] == [b'"t2"', b'"t1"', b'"t0"']


def test_a_row_that_is_committed_after_a_higher_one_is_indexed(project):
    store(project, [event("output", trace="late", text="needle")])
    late = [StoredEvent.objects.get(), *Pending.objects.all()]
    StoredEvent.objects.all().delete()
    Pending.objects.all().delete()
    send(project, [event("output", trace="early", text="needle")])
    for row in late:
        row.save()
    run_jobs()
    assert found(project, "needle") == ["early", "late"]


def test_removing_an_import_leaves_the_words_of_a_traces_other_events(project):
    store(project, [event("output", text="imported")], origin=7)
    send(project, [event("output", text="streamed")])
    remove_origin(project, 7)
    assert "imported" not in indexed()
    run_jobs()
    assert (found(project, "imported"), found(project, "streamed")) == ([], ["r1"])


def test_a_purge_takes_its_words_at_once_and_their_trigrams_soon_after(project, monkeypatch):
    monkeypatch.setattr(indexing, "STEP_PAGES", 1)
    monkeypatch.setattr(indexing, "TURN_S", 0)
    others = " ".join(f"{number * 7919:x}" for number in range(4000))
    send(project, [event("output", trace="gone", text="秘密話"), event("output", trace="kept", text=others)])
    purge_trace(project, "gone", "test")
    assert list(SearchText.objects.values_list("trace", flat=True)) == ["kept"]
    run_jobs()
    assert found(project, "1eef") == ["kept"]
    if connection.vendor == "sqlite":
        blocks = connection.cursor().execute(f"SELECT block FROM {TRIGRAMS}_data").fetchall()
        assert not any("密話".encode() in block for (block,) in blocks)


def test_words_that_were_read_before_a_removal_are_not_saved_after_it(project, monkeypatch):
    store(project, [event("output", id="a", text="secret"), event("output", id="b", text="public")])

    def removing(events):
        delete_events(project, StoredEvent.objects.filter(event_id="a"))
        return words.words_of(events)

    monkeypatch.setattr(indexing, "words_of", removing)
    run_jobs(kinds=INDEX)
    assert {"secret", "public"} & indexed() == {"public"}


def test_an_upgrade_builds_the_index_and_building_it_twice_changes_no_result(project):
    send(project, [event("output", trace=name, text="needle") for name in "ab"])
    SearchText.objects.all().delete()
    import_module("auditor.store.migrations.0005_search_index").index_later(apps, None)
    assert (found(project, "needle"), is_behind(project.id)) == ([], True)
    run_jobs()
    assert found(project, "needle") == ["a", "b"]
    index_later(project.id, [(0, 2**62)])
    run_jobs()
    assert found(project, "needle") == ["a", "b"]


def test_a_deleted_project_leaves_no_words(project):
    send(project, [event("output", text="needle")])
    project.delete()
    assert not SearchText.objects.exists()

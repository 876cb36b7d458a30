import csv
import io
import json
import random
from collections import Counter
from contextlib import suppress
from pathlib import Path

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection

from auditor.core.events import Label, Verdict
from auditor.readers.ids import item_of_text
from auditor.store.events import all_events
from auditor.store.imports import request_removal
from auditor.store.labels import store_label
from auditor.store.models import Finding, Import, Project, StoredEvent
from auditor.store.results import result_document
from tests.support.stored import run_jobs

RELEASED = Path(__file__).parents[1] / "samples" / "imports"
HEADER = "gpt-4o,claude-sonnet-4.5,gemini-2.5-pro,truth"


def rows(count=80, seed=0):
    """Simulated. With sixteen possible rows, each is there several times."""
    draw = random.Random(seed).choice
    return [",".join(draw(("pass", "fail")) for _ in range(4)) for _ in range(count)]


def sheet(lines, header=HEADER):
    return "\n".join([header, *lines, ""])


@pytest.fixture(params=["load", "upload"])
def bring(request, project, member, tmp_path, capsys):
    """Imports a file either way, and returns what the user is told."""
    editor = member(project)

    def load(text, name, replace, columns):
        (tmp_path / name).write_text(text)
        flags = [*(["--replace"] if replace else []), *(f"--column={one}" for one in columns)]
        with suppress(SystemExit):
            call_command("load", str(tmp_path / name), *flags, project="acme")
        run_jobs()
        return capsys.readouterr().err

    def upload(text, name, replace, columns):
        form = {"file": SimpleUploadedFile(name, text.encode()), "column": columns}
        answer = editor.post("/p/acme/connect/files/start/", form | {"earlier": "replace" * replace})
        run_jobs()
        return editor.get(answer["HX-Redirect"]).text if "HX-Redirect" in answer else answer.text

    way = load if request.param == "load" else upload
    return lambda text, name="votes.csv", replace=False, columns=(): way(text, name, replace, list(columns))


def verdicts(project):
    return [event for event in all_events(project.id) if isinstance(event, Verdict)]


def stored_rows(project):
    items = {}
    for event in sorted(verdicts(project), key=lambda event: HEADER.index(event.component)):
        items.setdefault(event.item, []).append(event)
    return {item: ",".join([*(one.verdict for one in own), own[0].truth]) for item, own in items.items()}


def test_mending_and_inserting_rows_adds_only_those(project, bring):
    lines = rows()
    bring(sheet([*lines[:5], "pass,fail", *lines[6:60], *lines[61:]]))
    before = stored_rows(project)
    for _ in range(2):
        assert "both its versions" not in bring(sheet(lines))
        assert Counter(stored_rows(project).values()) == Counter(lines)
        assert before.items() <= stored_rows(project).items()


def test_a_sorted_sheet_adds_nothing_and_another_sheet_adds_everything(project, bring):
    bring(sheet(rows(200)))
    bring(sheet(sorted(rows(200))))
    assert len(stored_rows(project)) == 200
    assert "600 events that this file does not" in bring(sheet(rows(200, seed=1)))
    assert Counter(stored_rows(project).values()) == Counter(rows(200) + rows(200, seed=1))


def test_a_further_judge_joins_the_same_rows(project, bring):
    bring(sheet(rows()))
    more = [f"{line},{other[:4]}" for line, other in zip(rows(), rows(seed=2), strict=True)]
    bring(sheet(more, f"{HEADER},llama-3.1-70b"))
    assert set(Counter(event.item for event in verdicts(project)).values()) == {4}


def test_a_changed_row_is_pointed_out_until_the_import_is_replaced(project, bring):
    lines = rows()
    bring(sheet(lines))
    store_label(project, "votes", ("row 41", "row 41", 0), "pass", "someone", "random")
    lines[40] = {"pass": "fail", "fail": "pass"}[lines[40][:4]] + lines[40][4:]
    changed = lines[40]
    del lines[10]
    assert "4 events that this file does not" in bring(sheet(lines))
    bring(sheet(lines), replace=True)
    assert Counter(stored_rows(project).values()) == Counter(lines)
    assert stored_rows(project)["row 41"] == changed
    assert Import.objects.get().accepted == 3 * 79
    assert project.changes.get(topic="imports").summary.endswith("which removed 4 records")


def test_replacing_takes_new_content_under_an_old_id(project, bring):
    event = {"kind": "verdict", "id": "a", "item": "q", "verdict": "pass"}
    bring(json.dumps(event), "log.jsonl")
    bring(json.dumps(event | {"verdict": "fail"}), "log.jsonl", replace=True)
    assert [event.verdict for event in verdicts(project)] == ["fail"]


def test_a_file_with_no_usable_row_replaces_nothing(project, bring):
    bring("item,judge,verdict\nq1,strict,pass\n")
    bring("item,judge,verdict\nq1,strict\n", replace=True)
    assert len(verdicts(project)) == 1


def test_labels_follow_their_items_when_other_columns_name_them(project, bring):
    table = "item,ticket,judge,verdict\nq1,t-7,strict,pass\nq2,t-8,strict,fail\n"
    bring(table, columns=["item=item", "ticket=keep"])
    store_label(project, "votes", ("q2", "q2", 0), "pass", "someone", "random")
    bring(table.replace("item,", "old,"), replace=True, columns=["ticket=item", "old=keep"])
    assert [event.item for event in all_events(project.id) if isinstance(event, Label)] == ["t-8"]


def test_corrected_columns_are_remembered_by_name_and_by_headers(project, bring):
    bring("item,judge,label\nq1,strict,pass\n", columns=["label=verdict"])
    bring("item,judge,label,cost\nq2,strict,pass,1\n")
    bring("item,judge,label\nq3,strict,fail\n", "april.csv")
    assert [event.item for event in verdicts(project)] == ["q1", "q2", "q3"]


def test_events_that_a_later_import_also_brought_stay(project, bring):
    lines = [f"q{number},strict,pass" for number in range(6)]
    bring(sheet(lines[:4], "item,judge,verdict"))
    bring(sheet(lines[2:], "item,judge,verdict"))
    later, first = Import.objects.all()
    request_removal(first, "someone")
    run_jobs()
    assert sorted(event.item for event in verdicts(project)) == ["q2", "q3", "q4", "q5"]
    assert Import.objects.values_list("accepted", "duplicates").get() == (4, 0)
    request_removal(later, "someone")
    run_jobs()
    assert not StoredEvent.objects.exists()
    assert [change.author for change in project.changes.filter(topic="imports")] == ["someone"] * 2


def alike_judges(count, start=0):
    draw = random.Random(start)
    table = csv.writer(text := io.StringIO())
    table.writerow(["point", "item", "judge", "verdict", "truth"])
    for number in range(start, start + count):
        truth = draw.choice(("pass", "fail"))
        said = truth if draw.random() < 0.7 else {"pass": "fail", "fail": "pass"}[truth]
        table.writerows(["review", f"q{number}", judge, said, truth] for judge in "abc")
    return text.getvalue()


def test_findings_hold_through_a_replacement_and_resolve_with_the_removal(project, bring):
    canary = {"kind": "canary", "point": "review", "experiment": "e", "arm": "a", "expected": True}
    bring(alike_judges(3, 1000), "few.csv")
    bring(alike_judges(300))
    bring(json.dumps(canary | {"found": False}), "canary.jsonl")
    rules = {finding["rule"] for finding in result_document(project)["findings"]}
    assert {"correlated-panel", "canary-failed"} <= rules
    bring(alike_judges(301), replace=True)
    assert not Finding.objects.filter(steps__action__in=("resolved", "reopened"))
    for file in Import.objects.exclude(name="few.csv"):
        request_removal(file, "someone")
    run_jobs()
    rules = {finding["rule"] for finding in result_document(project)["findings"]}
    assert rules.isdisjoint({"correlated-panel", "canary-failed"})


def test_a_wide_row_with_a_bad_cell_is_rejected_once(bring):
    bring(
        sheet(
            [f"{line},{'x' if place == 3 else 0}" for place, line in enumerate(rows(9))], f"{HEADER},attempt"
        )
    )
    assert Import.objects.get().rejected == 1


def test_a_rejected_row_names_its_sheet(project, tmp_path, capsys):
    book = openpyxl.Workbook()
    for row in ["item", "judge", "score"], ["q1", "strict", 1], ["q2", "strict", 2], ["q3", "strict", "high"]:
        book.active.append(row)
    book.active.title = "March"
    book.save(tmp_path / "scores.xlsx")
    with pytest.raises(SystemExit):
        call_command("load", str(tmp_path / "scores.xlsx"), project="acme")
    assert "sheet 'March', line 4" in capsys.readouterr().err
    assert Import.objects.get().rejections[0]["sheet"] == "March"


@pytest.mark.parametrize("policy", ["hash", "drop"])
def test_a_prompt_is_stored_nowhere_in_a_project_that_keeps_no_text(project, bring, policy):
    Project.objects.update(text_policy=policy)
    lines = [f"SECRET {number}?,SECRET answer,0,{line}" for number, line in enumerate(rows(30))]
    lines += ["SECRET 30?,SECRET answer,SECRET slipped,pass,pass,pass,pass", "SECRET alone"]
    for replace in False, True:
        bring(sheet(lines, f"prompt,answer,attempt,{HEADER}"), replace=replace)
    assert len(verdicts(project)) == 90
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {table}")
            assert "secret " not in repr(cursor.fetchall()).lower(), table


@pytest.fixture
def released(project):
    """The rows that the first release stored when it loaded the files beside them."""
    for line in (RELEASED / "as-first-released.jsonl").read_text().splitlines():
        if "name" in (row := json.loads(line)):
            file = project.imports.create(author="auditor load", **row)
        else:
            StoredEvent.objects.create(
                project=project, origin=file.id, **row | {"digest": bytes.fromhex(row["digest"])}
            )
    return set(StoredEvent.objects.values_list("event_id", flat=True))


def added(project, released):
    return [event for event in all_events(project.id) if event.id not in released]


def test_what_the_first_release_loaded_adds_nothing_however_it_reads_now(project, released, bring):
    for name in Import.objects.values_list("name", flat=True):
        bring((RELEASED / name).read_text(), name)
    assert added(project, released) == []
    assert "already holds 4 rows" in bring((RELEASED / "prompts.csv").read_text(), "prompts.csv")


def test_a_file_that_grew_since_the_first_release_adds_its_new_rows(project, released, bring):
    bring((RELEASED / "prompts.csv").read_text() + "Is order 7 late?,No,fail,fail,fail\n", "prompts.csv")
    bring((RELEASED / "log.jsonl").read_text() + '{"kind":"verdict","item":"q2"}\n', "log.jsonl")
    assert [event.point for event in added(project, released)] == ["prompts", "prompts", "default"]


def test_another_file_of_a_name_that_the_first_release_loaded_is_added(project, released, bring):
    assert "this file does not" in bring(
        (RELEASED / "prompts.csv").read_text().replace("r 10", "r 20"), "prompts.csv"
    )
    assert len(added(project, released)) == 8


def test_replacing_what_the_first_release_loaded_moves_its_labels(project, released, bring):
    prompt = "Can order 102 be refunded?"
    store_label(project, "prompts", (prompt, prompt, 0), "fail", "someone", "random")
    bring((RELEASED / "prompts.csv").read_text(), "prompts.csv", replace=True)
    events = [event for event in all_events(project.id) if event.point == "prompts"]
    assert Counter(event.item for event in events)[item_of_text(prompt)] == 3
    assert len(events) == 9

import csv
import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from auditor.store.models import Membership, Project, Trace
from auditor.store.results import result_document
from tests.support.inputs import event
from tests.support.server import run_auditor
from tests.support.stored import configure, run_jobs, send

PAGES = "/p/acme/point/trials/"
ITEMS = 120


def is_good(number):
    return number % 2 == 0


def live_events():
    """The live judge passes half of the bad drafts. Names and texts are such as spreadsheets change."""
    for number in range(ITEMS):
        where = {"trace": f"00{number}", "time": 1_780_000_000 + number}
        yield event("output", "writer", "gpt-4o", text=f"=Draft {number}\nSecond line", **where)
        yield event(
            "verdict",
            "judge",
            "gemini-2.5-pro",
            verdict="fail" if number % 4 == 1 else "pass",
            text="Flawless",
            **where,
        )
        yield event("label", truth="pass" if is_good(number) else "fail", **where)


@pytest.fixture
def editor(project, member):
    send(project, live_events())
    return member(project)


def downloaded(client):
    return list(
        csv.DictReader(io.StringIO(client.get(f"{PAGES}items/?point=forge").content.decode("utf-8-sig")))
    )


def filled(rows, answer=lambda number: "pass" if is_good(number) else "fail", **changed):
    rows = [row | {"verdict": answer(int(row["trace"]))} | changed for row in rows]
    out = io.StringIO()
    writer = csv.DictWriter(out, rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()


def uploaded(client, text, name="careful", model="gpt-4o", file="items.csv"):
    fields = {"name": name, "model": model, "file": SimpleUploadedFile(file, text.encode())}
    response = client.post(f"{PAGES}upload/?point=forge", fields)
    run_jobs()
    return response


def trial(project):
    return result_document(project)["points"]["forge"]["panel"]["trials"]["careful"]


def test_the_file_has_the_work_and_nothing_that_was_said_of_it(editor):
    rows = downloaded(editor)
    assert len(rows) == ITEMS
    assert {row["answer"] for row in rows} == {f"'=Draft {n}\nSecond line" for n in range(ITEMS)}
    assert not {"pass", "fail", "Flawless"} & {cell for row in rows for cell in row.values()}
    exact = editor.get(f"{PAGES}items/?point=forge&format=jsonl").text.splitlines()
    assert json.loads(exact[0])["answer"].startswith("=Draft")


def test_a_project_that_keeps_no_text_gives_none_out(project, editor):
    Project.objects.update(text_policy="hash")
    assert "answer" not in downloaded(editor)[0]


def test_an_upload_adds_a_trial_and_changes_nothing_else(project, editor):
    def live():
        document = result_document(project)
        point = document["points"]["forge"]
        point["panel"].pop("trials", None)
        point["coverage"]["components"].pop("careful", None)
        point["assessed"] = [rule for rule in point["assessed"] if rule != "candidate-worse"]
        return point, document["findings"], list(Trace.objects.order_by("name").values_list("name", "at"))

    before = live()
    # A spreadsheet has dropped the zeros, and someone has added labels of their own.
    rows = [row | {"item": row["item"].lstrip("0") or "0", "truth": "pass"} for row in downloaded(editor)]
    assert uploaded(editor, filled(rows)).status_code == 302
    assert (trial(project)["result"], trial(project)["items"]) == ("better", ITEMS)
    assert trial(project)["would_check"] == [{"component": "writer", "role": "generator", "shares": "model"}]
    assert live() == before
    configure(project, "aliases: {house: gpt-4o}")
    assert live() == before
    page = editor.get(f"{PAGES}disagreements/?point=forge&judge=careful&show=candidate")
    assert page.context["counts"] == {"all": 30, "live": 0, "candidate": 30, "unlabelled": 0}
    assert "Second line" in page.text
    assert "advisory judge" in editor.get("/p/acme/trace/?id=003").text


def test_a_second_upload_replaces_the_first_and_empty_cells_count_against_it(project, editor):
    rows = downloaded(editor)
    uploaded(editor, filled(rows, lambda _: "pass"))
    assert trial(project)["result"] == "worse"
    uploaded(editor, filled(rows, lambda n: "" if n % 4 == 3 else "pass" if is_good(n) else "fail"))
    assert (trial(project)["result"], trial(project)["unanswered"]) == ("no-worse", 30)
    assert not [one for one in result_document(project)["findings"] if one["rule"] == "candidate-worse"]
    editor.post(f"/p/acme/connect/files/{project.imports.get().id}/remove/")
    run_jobs()
    assert "trials" not in result_document(project)["points"]["forge"]["panel"]


def test_json_lines_come_back_too(project, editor):
    rows = map(json.loads, editor.get(f"{PAGES}items/?point=forge&format=jsonl").text.splitlines())
    text = "\n".join(json.dumps(row | {"verdict": is_good(int(row["trace"]))}) for row in rows)
    uploaded(editor, text, file="items.jsonl")
    assert trial(project)["result"] == "better"


def test_bad_uploads_store_nothing_and_say_why(project, editor, member):
    rows = downloaded(editor)
    for text, name, why in [
        (filled(rows, lambda _: ""), "careful", "holds no verdict"),
        (filled(rows), "judge", "another name"),
        ("item,verdict\nq1,pass\nq2,fail\n", "careful", "no row is about an item"),
        ("item,judge,verdict\n001,a,pass\n001,b,fail\n", "careful", "several judges"),
    ]:
        response = uploaded(editor, text, name)
        assert (response.status_code, why in response.text) == (400, True), why
    assert uploaded(member(project, Membership.Role.VIEWER), filled(rows)).status_code == 403
    assert not project.imports.exists()


def test_the_same_file_gates_in_ci(editor, tmp_path):
    live, candidate, rows = tmp_path / "live.jsonl", tmp_path / "candidate.csv", downloaded(editor)
    live.write_text("\n".join(map(json.dumps, live_events())))
    waiver = tmp_path / "auditor.yaml"
    waiver.write_text("waivers: [{rule: judge-unreliable, reason: The trial is to replace it.}]")

    def gate(text):
        candidate.write_text(text)
        ran = run_auditor(
            "audit", waiver, live, candidate, "--require", "candidate-worse", "--format", "json"
        )
        (point,) = json.loads(ran.stdout)["points"].values()
        return point["panel"]["trials"]["candidate"]["result"], ran.returncode

    assert gate(filled(rows)) == ("better", 0)
    assert "Trial of candidate: better (against judge: false" in run_auditor("audit", live, candidate).stdout
    assert gate(filled(rows, lambda _: "pass")) == ("worse", 1)
    assert gate(filled(rows[:20])) == ("undecided", 1)

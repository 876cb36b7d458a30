from tests.support.inputs import event
from tests.support.stored import send


def graded(words, **fields):
    return [
        event("verdict", "judge", "gpt-4o", trace=f"q{n}", verdict=word, **fields)
        for n, word in enumerate(words)
    ]


def rows_of(client, trace):
    return client.get(f"/p/acme/trace/?id={trace}").context["rows"]


def test_the_worst_grade_of_a_scale_is_no_pass_on_its_trace(project, member):
    send(project, graded("12345" * 4))
    (row,) = rows_of(member(project), "q0")
    assert (row["label"], row["tone"], row["choices"]) == ("1", "plain", list("12345"))


def test_a_stray_is_unread_on_its_trace_and_named_on_the_pages(project, member):
    send(project, graded(["-1", *"10" * 10]))
    client = member(project)
    assert [rows_of(client, trace)[0]["label"] for trace in ("q0", "q1", "q2")] == ["unread", "pass", "fail"]
    for page in "", "point/?name=forge":
        assert "“-1” (1)" in client.get(f"/p/acme/{page}").text


def test_a_stray_pass_leaves_the_choices_of_the_label_page(project, member):
    send(project, graded(["yes", *["safe", "unsafe"] * 10]))
    assert {"safe", "unsafe"} <= set(member(project).get("/p/acme/label/?point=forge").context["choices"])


def test_a_judge_is_not_called_wrong_by_labels_in_other_words(project, member):
    send(project, graded(["pass"] * 10, truth="relevant"))
    assert not rows_of(member(project), "q0")[0]["wrong"]


def test_a_criterion_is_not_called_wrong_by_the_label_of_the_whole(project, member):
    checks = [*graded(["pass"], criterion="polite"), *graded(["fail"], criterion="brief")]
    send(project, [*checks, event("label", trace="q0", truth="fail")])
    client = member(project)
    assert not any(row.get("wrong") for row in rows_of(client, "q0"))
    assert "2 checks" in client.get("/p/acme/trace/?id=q0").text

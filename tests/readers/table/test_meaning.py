"""What columns mean: no invented items or judges, and no prompt as a name."""

import json

import pytest

from auditor.core.config import Config
from auditor.core.document import audit
from auditor.core.events import Label, Verdict
from auditor.core.privacy import DROP, redact_event
from auditor.readers.ids import item_of_text
from auditor.readers.records import Caveat, ColumnsError
from auditor.readers.table import rows
from auditor.readers.table.columns import CHOICES
from tests.readers.reading import events, notes, read, rejections
from tests.shared_data import SAMPLES, public_data


def sample(name, **options):
    return read((SAMPLES / "tables" / name).read_bytes(), **options)


def table(header, row, count=24):
    return "\n".join([header, *(",".join(map(str, row(n))) for n in range(count))])


def word(passes):
    return "pass" if passes else "fail"


def verdicts(results):
    return [event for event in events(results) if isinstance(event, Verdict)]


def labels(results):
    return [event for event in events(results) if isinstance(event, Label)]


def judges(results):
    return {verdict.component for verdict in verdicts(results)}


def items(results):
    return list(dict.fromkeys(event.item for event in events(results)))


def caveats(results):
    return " ".join(str(result) for result in results if isinstance(result, Caveat))


def audited(results):
    return audit(events(results), Config(), 0)


def rules(results):
    return {finding["rule"] for finding in audited(results)["findings"]}


def accuracies(results):
    figures = audited(results)["points"]["votes"]["panel"]["judges"]
    return {name: one["accuracy"]["value"] for name, one in figures.items()}


def test_answers_of_several_models_to_one_question_are_several_items():
    results = sample("same-question-many-models.csv")
    assert (len(items(results)), accuracies(results)) == (60, {"gpt-4o": 1})


@pytest.mark.parametrize(
    "column", ["candidate_model", "generated_by", "turn", "criterion", "metric", "system"]
)
def test_rows_that_differ_are_different_items_that_keep_all_their_votes(column):
    lines = [f"q1,{part},{judge},pass" for part in ("1", "2") for judge in "abc"]
    found = [one.item for one in events(read("\n".join([f"item,{column},judge,verdict", *lines])))]
    assert sorted(map(found.count, set(found))) == [3, 3]


def test_each_criterion_is_set_against_its_own_truth():
    def row(n):
        return n // 2, ("tone", "facts")[n % 2], "gpt-4o", word(n % 3), word(n % 3)

    assert accuracies(read(table("item,criterion,judge,verdict,truth", row, 60))) == {"gpt-4o": 1}


@pytest.mark.parametrize(
    "text",
    [
        "item,author_model,judge,verdict\nq1,o3,a,pass\nq1,,b,pass\nq2,gpt-4o,a,fail",
        "item,criterion,judge,verdict\nq1,tone,a,pass\nq1,facts,b,pass\nq2,tone,a,fail",
        "item,response,judge,verdict\nq1,Fine,a,pass\nq1,Good,a,pass\nq1,Bad,b,fail\nq2,Hm,a,fail",
        "item,attempt,author_model,verdict\nq1,1,o3,fail\nq1,2,gpt-4o,pass\nq2,1,o3,pass",
    ],
)
def test_items_keep_their_names_where_the_work_is_the_same(text):
    assert items(read(text)) == ["q1", "q2"]


def test_an_author_that_first_appears_far_down_still_has_items_of_its_own(monkeypatch):
    monkeypatch.setattr(rows, "_SAMPLE_ROWS", 2)
    text = "item,author_model,verdict\nq1,o3,pass\nq2,o3,pass\nq1,gpt-4o,fail"
    assert items(read(text)) == ["q1", "q2", "q1 / gpt-4o"]


def test_two_answers_to_one_question_are_two_items():
    assert len(items(read("question,answer,verdict\nWhy?,So,pass\nWhy?,No idea,fail"))) == 2


def test_model_beside_judges_that_are_models_is_the_author():
    results = sample("model-is-candidate.csv")
    assert {(one.model, one.author_model) for one in events(results)} == {
        (model, "llama-3.1-8b-instruct") for model in ("gpt-4o", "claude-sonnet-4-5", "gemini-2.5-pro")
    }
    assert not rules(results)


@pytest.mark.parametrize(
    ("cells", "model", "author"),
    [
        ("gpt-4o,gpt-4o-mini", "gpt-4o", "gpt-4o-mini"),
        ("gpt-4,gpt-4-0613", "gpt-4-0613", None),
        ("gpt-4o,prod-east", "prod-east", None),
        ("strict,gpt-4o", "gpt-4o", None),
        ("nova,", None, None),
    ],
)
def test_whose_model_a_column_names(cells, model, author):
    (event,) = events(read(f"item,judge,model,verdict\n1,{cells},pass"))
    assert (event.model, event.author_model) == (model, author)


def test_a_sheet_of_criteria_has_one_judge_and_a_count_is_none():
    results = sample("criteria-wide.csv")
    assert judges(results) == {"judge"}
    assert {one.criterion for one in events(results)} == {"core", "grounding", "clarity", "tone"}
    assert rules(results) <= {"unresolved-model"}
    assert "'clarity' were taken as not asked" in caveats(results)


@pytest.mark.parametrize(
    "text",
    [
        "item,o3_Tone,o3_Fluency,gpt-4o_Tone,gpt-4o_Fluency\n1,3,4,5,2",
        "item,judge,Tone_score,Fluency\n1,o3,3,4\n1,gpt-4o,5,2",
    ],
)
def test_each_judge_may_rate_each_criterion(text):
    assert {(one.model, one.item, one.score) for one in events(read(text))} == {
        *(
            ("o3", "1 / Tone", 3),
            ("o3", "1 / Fluency", 4),
            ("gpt-4o", "1 / Tone", 5),
            ("gpt-4o", "1 / Fluency", 2),
        )
    }


def votes_of(n):
    return [word(n % 2), word(n % 3), word(n % 5)]


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("majority", lambda n: word(n % 2)),
        ("isCorrect", lambda n: n % 2),
        ("o3_correct", lambda n: n % 2),
        ("parse_errors", lambda n: n % 2),
        ("success", lambda n: True),
        ("panel", lambda n: word(votes_of(n).count("pass") > 1)),
        ("hit", lambda n: word(n % 2) == word(n % 4)),
    ],
)
def test_counts_flags_and_derived_columns_are_no_judges(header, cell):
    text = table(f"item,o3,gpt-4o,grok-4,truth,{header}", lambda n: (n, *votes_of(n), word(n % 4), cell(n)))
    assert judges(read(text)) == {"o3", "gpt-4o", "grok-4"}


def test_a_judge_that_passes_everything_does_not_vanish_in_silence():
    text = table("item,strict,stamp,o3,lax,truth", lambda n: (n, word(n % 2), "pass", 1, "true", word(n % 3)))
    results = read(text)
    assert judges(results) == {"strict", "stamp", "o3"}
    assert "--column 'lax=votes'" in caveats(results)
    assert "lax" in judges(read(text, columns={"lax": "votes"}))


UNCLEAR = table("item,base,rag,tuned", lambda n: (n, *votes_of(n)))


@pytest.mark.parametrize(
    "text",
    [
        UNCLEAR,
        table("item,o3_correct,gpt-4o_correct,grok-4_correct", lambda n: (n, *votes_of(n))),
        table("item,faithful,relevant,concise,truth", lambda n: (n, *votes_of(n), word(n % 4))),
    ],
)
def test_a_sheet_that_could_be_a_panel_criteria_or_rivals_asks(text):
    results = read(text)
    (question,) = {one.unsure for one in events(results)}
    assert "judges of one question, criteria, or rival systems?" in notes(results)[1]
    assert rules(results) <= {"unresolved-model"}
    assert all(f"={choice}'" in question and choice in CHOICES for choice in ("votes", "criteria", "systems"))


@pytest.mark.parametrize(
    ("choice", "names", "count"),
    [("votes", {"base", "rag", "tuned"}, 24), ("criteria", {"judge"}, 72), ("systems", {"judge"}, 72)],
)
def test_one_column_settles_the_question_for_all(choice, names, count):
    results = read(UNCLEAR, columns={"base": choice})
    assert (judges(results), len(items(results))) == (names, count)
    assert not any(one.unsure for one in events(results))


def test_a_rival_named_after_a_model_is_the_author():
    found = events(read("item,judge_model,o3,gpt-4o\n1,grok-4,pass,fail", columns={"o3": "systems"}))
    assert [(one.model, one.author_model) for one in found] == [("grok-4", "o3"), ("grok-4", "gpt-4o")]


def test_a_sheet_of_labels_has_no_judge():
    results = sample("labels-only.csv")
    assert (len(labels(results)), judges(results)) == (12, set())


def test_a_human_score_is_the_truth():
    results = sample("judge-and-human-score.csv")
    assert judges(results) == {"llm"}
    assert [one.truth for one in events(results)[:3]] == ["1", "2", "3"]


def test_annotators_give_labels_at_their_own_point_with_the_majority_last():
    results = read("item,o3,annotator1,annotator2,annotator3,human_notes\n1,pass,fail,fail,pass,Hm")
    assert judges(results) == {"o3"}
    assert [(one.by, one.truth, one.point) for one in labels(results)] == [
        *(("annotator3", "pass", "votes"), ("annotator1", "fail", "votes"), ("annotator2", "fail", "votes"))
    ]


def test_the_annotators_majority_is_no_judge():
    header = "item,acceptable,annotator1,annotator2,annotator3"
    results = read(table(header, lambda n: (n, word(votes_of(n).count("pass") > 1), *votes_of(n))))
    assert (judges(results), len(labels(results))) == (set(), 72)


def test_a_persons_rows_among_the_judges_are_labels():
    results = read("item,judge,verdict\n1,o3,pass\n1,human,fail")
    assert (judges(results), [(one.by, one.truth) for one in labels(results)]) == (
        {"o3"},
        [("human", "fail")],
    )


def test_people_label_each_criterion():
    results = read("item,o3_tone,o3_clarity,human_tone,human_clarity\n1,2,3,4,5")
    assert [(one.item, one.criterion, one.truth) for one in labels(results)] == [
        *(("1 / tone", "tone", "4"), ("1 / clarity", "clarity", "5"))
    ]


def test_published_judges_are_measured_against_the_annotators_majority():
    results = read(public_data("pandalm/three-annotators.csv").read_bytes())
    assert accuracies(results) == pytest.approx(
        {"gpt-3.5-turbo": 697 / 974, "pandalm-7b": 667 / 999}, abs=1e-4
    )


def test_published_verdicts_keep_their_order_and_their_items():
    results = read(public_data("llmbar/both-orders.csv").read_bytes())
    assert ({one.order for one in events(results)}, len(items(results))) == ({"1>2", "2>1"}, 419)


@pytest.mark.parametrize(
    "results",
    [
        lambda: sample("reference-as-truth.csv"),
        lambda: read(table("item,ground_truth,verdict", lambda n: (n, n * 7, word(n % 2)))),
        lambda: read(table("item,answer,ground_truth,o3", lambda n: (n, "AB"[n % 2], "ABC"[n % 3], n % 2))),
    ],
)
def test_reference_answers_are_no_labels(results):
    assert all(one.truth is None and one.attrs["reference"] for one in events(results()))
    assert "'ground_truth' holds answers and no verdicts" in caveats(results())


def test_a_gold_column_that_predictions_match_stays_the_truth():
    found = events(read(table("item,prediction,gold", lambda n: (n, f"class {n}", f"class {n}"))))
    assert all(one.truth == one.verdict for one in found)


def test_a_chosen_column_is_never_dropped():
    results = sample(
        "confidence-wide.csv", columns={"big_prediction": "truth", "cheap_confidence": "confidence"}
    )
    assert "miscalibrated-confidence" in rules(results)
    chosen = {
        "a": "votes",
        "b": "verdict",
        "a_p": "confidence",
        "b_p": "confidence",
        "why": "error",
        "c": "cost_usd",
    }
    found = events(read("item,a,b,a_p,b_p,why,c\n1,pass,fail,0.25,0.5,late,2", columns=chosen))
    assert [(one.verdict, one.confidence, one.error, one.cost_usd) for one in found] == [
        *(("pass", 0.25, "late", 2), ("fail", 0.5, "late", None))
    ]


def test_a_long_table_has_one_confidence():
    with pytest.raises(ColumnsError, match="could both be the confidence"):
        read("item,verdict,a,b\n1,pass,1,1", columns={"a": "confidence", "b": "confidence"})


def test_a_huge_score_is_named():
    assert "line 5: the score 9.2e+124 in the column 'gpt-4o'" in caveats(sample("huge-score.csv"))


def test_footers_and_a_row_without_a_judge_are_rejected():
    results = sample("footers-and-typos.csv")
    assert [one.line for one in rejections(results)] == [364, 365, 366]
    assert not {"#NV", "#WERT!"} & {one.verdict for one in events(results)}


def test_an_item_that_no_judge_answered_is_no_footer():
    results = read("item,o3,gpt-4o\nq1,pass,fail\nq2,,\nq3,pass,pass\nChecked last week,,")
    assert (items(results), [one.line for one in rejections(results)]) == (["q1", "q2", "q3"], [5])


@pytest.mark.parametrize("header", ["prompt", "question", "id", "item", "trace_id", "Case", "Frage"])
def test_a_prompt_is_kept_as_text_and_never_as_a_name(header):
    text = (SAMPLES / "tables/prompt-as-item.csv").read_text().replace("prompt", header, 1)
    found = events(read(text))
    assert found[0].item == item_of_text(found[0].attrs["question"])
    assert (len(items(read(text))), found[0].attrs["answer"]) == (12, "SECRET answer 0")
    assert "SECRET" not in repr([redact_event(event, DROP) for event in found])


def test_labels_find_their_items_by_the_question():
    assert items(read("question,verdict\nWhy so?,pass\nq7,pass")) == [item_of_text("Why so?"), "q7"]
    assert items(read("item,truth\nWhy  so?,pass\nq7,pass")) == [item_of_text("Why so?"), "q7"]


def test_tokens_cost_and_prompt_version_are_typed():
    header = "item,verdict,metric,prompt_version,prompt_tokens,Completion Tokens,cost"
    first, second = events(read(f"{header}\n1,pass,tone,v2,120,8.0,$0.002\n2,pass,tone,v2,many,,"))
    assert (first.criterion, first.prompt_version, first.attrs) == ("tone", "v2", None)
    assert (first.input_tokens, first.output_tokens, first.cost_usd) == (120, 8, 0.002)
    assert second.attrs == {"input_tokens": "many"}


def test_a_line_inside_a_long_cell_is_not_taken_for_the_header():
    code = json.dumps("if (contains(text, item, other)) {@@} // and so on, for each one").replace("@@", "\n")
    text = table(
        "target_id,generated_by,code,tone_score", lambda n: (f"t{n}", "o3", f'"x\n{code[1:]}', n % 5)
    )
    assert [one.score for one in events(read(text))] == [n % 5 for n in range(24)]


@pytest.mark.parametrize("header", ["task", "condition"])
def test_one_id_in_two_tasks_or_conditions_is_two_items(header):
    assert len(items(read(table(f"id,{header},verdict", lambda n: (n // 2, "ab"[n % 2], word(n % 3)))))) == 24


def test_a_column_that_alone_tells_repeats_apart_is_named_with_a_way_out():
    text = table("id,topic,layout,verdict", lambda n: (n // 2, "xy"[n // 12], "ab"[n % 2], word(n % 3)))
    assert len(items(read(text))) == 12
    assert any(isinstance(one, Caveat) and "'layout=item_variant'" in one.message for one in read(text))
    settled = read(text, columns={"layout": "item_variant"})
    assert len(items(settled)) == 24
    assert not any(isinstance(one, Caveat) for one in settled + read(text.replace("layout", "run")))


@pytest.mark.parametrize(
    ("header", "row"),
    [
        (
            "id,old_pred,new_pred,old_judge_score,new_judge_score",
            lambda n: (n, f"x{n}", f"y{n}", n % 5, n % 4),
        ),
        ("id,Sound (judge),Force (judge),Issue (judge)", lambda n: (n, word(n % 2), n % 5 + 1, "none")),
    ],
)
def test_columns_that_only_say_judge_may_be_no_panel(header, row):
    results = read(table(header, row))
    assert len(judges(results)) == 2
    assert any("criteria, or rival systems?" in note for note in notes(results))

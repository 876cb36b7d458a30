"""Keeps the verdicts on one criterion apart from those on another, so that they are never taken for votes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from auditor.core.events import Event, Output, Repair, Verdict
from auditor.core.history import History, ItemKey, Truth
from auditor.core.labels import PICKED, Truths
from auditor.core.prose import listed
from auditor.core.vocabulary import FAIL, PASS

# No name holds this, since it cannot be stored.
_JOIN = "\0"


def one_panel(history: History) -> bool:
    """Every judge checks the same things."""
    return len(set(history.criteria.values())) <= 1


def some_vote(history: History) -> bool:
    """At least one question is put to several judges."""
    asked = [criterion for own in history.criteria.values() for criterion in own]
    return not asked or len(set(asked)) < len(asked)


def why_no_panel(history: History) -> str:
    names = sorted({criterion or "the whole" for own in history.criteria.values() for criterion in own})
    return f"the judges check different criteria ({listed(names)}), which are not votes on one question"


def all_pass(history: History) -> dict[ItemKey, str]:
    """Whether each item met every criterion. It is absent while a missing or split answer could change that."""
    asked: dict[ItemKey, dict[str, dict[str, str | None]]] = defaultdict(lambda: defaultdict(dict))
    for verdict in history.of(Verdict):
        if verdict.criterion is not None:
            votes = asked[verdict.item, verdict.attempt or 0][verdict.criterion]
            votes[verdict.component] = votes.get(verdict.component) or history.vocabulary.answer(verdict)
    met = {key: _all_met([set(votes.values()) for votes in own.values()]) for key, own in asked.items()}
    return {key: answer for key, answer in met.items() if answer}


def _all_met(criteria: list[set[str | None]]) -> str | None:
    if any(answers - {None} == {FAIL} for answers in criteria):
        return FAIL
    return PASS if all(answers - {None} == {PASS} for answers in criteria) else None


def judged_as_whole(history: History) -> bool:
    """Every judge checks the same criteria, and only the whole has labels."""
    labelled = {question for question, truths in history.truths_by_question.items() if truths}
    asked = {criterion for own in history.criteria.values() for criterion in own}
    return one_panel(history) and "" in labelled and not labelled & asked


def decided_by_criteria(history: History) -> bool:
    """The decision then follows from an item's criteria, and not from the votes on one question."""
    return bool(history.criteria) and not (len(history.criteria) > 1 and judged_as_whole(history))


def item_and_criterion(verdict: Verdict) -> tuple[str, str]:
    """Of a verdict in the history that `by_question` gives."""
    item, _, criterion = verdict.item.partition(_JOIN)
    return item, criterion


def by_question(history: History) -> History:
    """A history in which each item is one question, with the label that answers it."""
    if not history.criteria:
        return history
    if judged_as_whole(history):
        view = history.with_events([*history.of(Output), *history.of(Repair), *_on_the_whole(history)])
        truths = dict(history.truths)
    else:
        view = history.with_events(_apart(history))
        truths = {
            (f"{item}{_JOIN}{question}", attempt): truth
            for question, own in history.truths_by_question.items()
            for (item, attempt), truth in own.items()
        }
    view.truths_by_question, view.unmatched = {"": Truths.at(view.events.columns, truths)}, {}
    return view


def count_items(view: History, verdicts: Iterable[Verdict]) -> tuple[int, int]:
    """The items behind the questions of `by_question`, and how many of them have a label in the sample."""
    items, labelled = set(), set()
    for verdict in verdicts:
        items.add(key := (item_and_criterion(verdict)[0], verdict.attempt))
        if _is_sampled(view.truth_of(verdict)) and view.vote(verdict):
            labelled.add(key)
    return len(items), len(labelled)


def _is_sampled(truth: Truth | None) -> bool:
    return truth is not None and truth.sampling != PICKED


def _apart(history: History) -> Iterator[Event]:
    questions: dict[str, set[str]] = defaultdict(set)
    for verdict in history.of(Verdict):
        questions[verdict.item].add(suffix := f"{_JOIN}{verdict.criterion or ''}")
        is_comparable = history.vote(verdict) == history.vocabulary.answer(verdict)
        yield replace(
            verdict,
            item=verdict.item + suffix,
            input_hash=verdict.input_hash and verdict.input_hash + suffix,
            task=verdict.task and verdict.task + suffix,
            criterion=None,
            error=verdict.error if is_comparable else "not in the labels' words",
        )
    for draft in (*history.of(Output), *history.of(Repair)):
        yield from (replace(draft, item=draft.item + suffix) for suffix in sorted(questions[draft.item]))


def _on_the_whole(history: History) -> Iterator[Verdict]:
    """One verdict for each judge and item: a pass when all of its criteria pass."""
    checks: dict[tuple[str, str, int | None], list[Verdict]] = defaultdict(list)
    for verdict in history.of(Verdict):
        checks[verdict.component, verdict.item, verdict.attempt].append(verdict)
    for own in checks.values():
        answers: dict[str | None, str | None] = {}
        for one in own:
            answers[one.criterion] = answers.get(one.criterion) or history.vocabulary.answer(one)
        answer = _all_met([{said} for said in answers.values()])
        yield replace(
            own[0],
            verdict=answer,
            error=None if answer else "a criterion has no pass or fail",
            **dict.fromkeys(("criterion", "score", "scores", "confidence", "input_hash", "unread")),
        )

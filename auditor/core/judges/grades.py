"""Measures a judge that gives grades or scores against the labels, with no threshold."""

from collections.abc import Collection, Sequence

import numpy as np

from auditor.core.columns import Array
from auditor.core.columns.rows import Rows
from auditor.core.estimates import unknown
from auditor.core.events import Label, Verdict
from auditor.core.history import History
from auditor.core.labels import PICKED, Truths
from auditor.core.panel.model_changes import since_last_change
from auditor.core.panel.pivot import by_judge
from auditor.core.results.grades import Grading
from auditor.core.stats import ranks
from auditor.core.stats.accuracy import among
from auditor.core.words import FAIL, PASS, fold, number

# Words whose order is beyond doubt, from the lowest up.
_SCALES = (
    ("very poor", "poor", "fair", "good", "very good", "excellent"),
    ("terrible", "bad", "ok", "good", "great"),
    ("none", "very low", "low", "medium", "high", "very high", "critical"),
    ("none", "minor", "moderate", "major", "severe"),
    ("strongly disagree", "disagree", "neutral", "agree", "strongly agree"),
)
_PASSING = {FAIL: 0.0, PASS: 1.0}
# Two answers are a choice and no scale.
MIN_GRADES = 3
# Grades are on one scale when their largest lie under the same one of these.
_TOPS = (1, 5, 10, 20, 100)
_LARGEST = 1e15


def gradings(history: History) -> dict[str, Grading]:
    """A judge with several criteria is as good as its weakest, since their grades must not be ranked together."""
    found: dict[str, Grading] = {}
    if not history.labels_by_question or not _may_be_graded(history):
        return found
    rule = history.declared.labels
    truths = {
        question: history.labelling.opinions(labels, lambda label: _as_given(history, label)).truths(rule)
        for question, labels in history.labels_by_question.items()
    }
    for name, own in by_judge(history.of(Verdict)).items():
        measured = {
            question: grading
            for question, asked in since_last_change(history, own).by(history.question).items()
            if truths.get(question) and (grading := _grading(history, asked, truths[question]))
        }
        if measured:
            weakest = min(sorted(measured), key=lambda question: _strength(measured[question]))
            found[name] = measured[weakest]
            if len(measured) > 1:
                found[name]["rank_correlation"]["note"] = (
                    f"on its weakest criterion, {weakest or 'the whole'}"
                )
    return found


def _may_be_graded(history: History) -> bool:
    forms = history.of(Verdict).forms
    return any(one.score is not None for one in forms) or len({one.verdict for one in forms}) >= MIN_GRADES


def _strength(grading: Grading) -> float:
    value = grading["rank_correlation"]["value"]
    return np.inf if value is None else value / grading["rank_ceiling"]


def _as_given(history: History, label: Label | Verdict) -> str | None:
    """A threshold reads a grade as pass or fail, which would lose its rank."""
    read, word = history.read_label(label), fold(label.truth or "")
    is_declared = read in _PASSING and history.declared.threshold is None
    return word if number(word) is not None and not is_declared else read


def _grading(history: History, verdicts: Rows[Verdict], truths: Truths) -> Grading | None:
    verdicts = verdicts.where(lambda one: one.error is None and one.order is None)
    said = {fold(one.verdict) for one in verdicts.forms if one.verdict is not None}
    labelled = truths.counts()
    scale = _word_scale(said | labelled.keys())
    graded = 2 * sum(n for word, n in labelled.items() if _grade(word, scale) is not None) > labelled.total()
    marks = [
        None if kind.sampling == PICKED else _grade(kind.value, scale) if graded else _PASSING.get(kind.value)
        for kind in truths.kinds
    ]
    has_grades = sum(_grade(word, scale) is not None for word in said) >= MIN_GRADES
    if has_grades and _are_choices(said | labelled.keys()):
        return None

    def score_of(verdict: Verdict) -> float | None:
        if verdict.verdict is None:
            return verdict.score
        if has_grades:
            return _grade(fold(verdict.verdict), scale)
        # Beside a pass or a fail, a score may as well be a risk or a confidence.
        return verdict.score if graded and len(labelled) >= MIN_GRADES else None

    given, codes = verdicts.coded(score_of)
    scores, labels = _floats(given)[codes], _floats([*marks, None])[truths.of(verdicts)]
    rows = np.flatnonzero(~np.isnan(scores) & ~np.isnan(labels))
    if not len(rows):
        return None
    rows = rows[np.unique(verdicts[rows].keys, return_index=True)[1]]
    comparable = graded and len(labelled) >= MIN_GRADES and (has_grades or not scale)
    return _figures(scores[rows], labels[rows], among(verdicts.column("trace"), rows), graded=comparable)


def _figures(scores: Array, labels: Array, clusters: Array | None, *, graded: bool) -> Grading:
    grading: Grading = {"rank_correlation": ranks.spearman(scores, labels, clusters)}
    if grading["rank_correlation"]["value"] is None:
        return grading
    grading["rank_ceiling"] = ranks.rank_ceiling(labels)
    if graded and np.searchsorted(_TOPS, scores.max()) == np.searchsorted(_TOPS, labels.max()):
        grading["weighted_kappa"] = ranks.weighted_kappa(scores, labels, clusters)
        grading["mean_offset"] = ranks.mean_offset(scores, labels, clusters)
    elif graded:
        reason = f"the scales may differ: scores reach {scores.max():g}, and labels {labels.max():g}"
        grading["weighted_kappa"], grading["mean_offset"] = unknown(reason), unknown(reason)
    return grading


def _are_choices(words: set[str]) -> bool:
    """As often as they are grades, 0, 1 and 2 are a tie, the first answer and the second."""
    return words <= {"0", "1", "2"}


def _word_scale(words: Collection[str]) -> dict[str, float]:
    folded = set(map(fold, words)) - _PASSING.keys()
    scale = next((scale for scale in _SCALES if folded <= set(scale)), ())
    return {word: float(place) for place, word in enumerate(filter(folded.__contains__, scale), 1)}


def _grade(word: str, scale: dict[str, float]) -> float | None:
    return scale.get(fold(word), number(word))


def _floats(values: Sequence[float | None]) -> Array:
    clipped: Array = np.clip(np.array(values, float), -_LARGEST, _LARGEST)
    return clipped

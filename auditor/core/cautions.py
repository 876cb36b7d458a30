"""What a reader must know about how a point's words were read, each with its count and the way out."""

from collections import Counter
from collections.abc import Iterator, Mapping
from difflib import get_close_matches

from auditor.core.config import MAJORITY
from auditor.core.events import Verdict
from auditor.core.history import History
from auditor.core.labels import Mismatch, annotator
from auditor.core.plain import shorten
from auditor.core.prose import counted, listed
from auditor.core.vocabulary import FAIL, PASS, is_rare
from auditor.core.words import fold, number

# What programs write for a score that they could not get, besides a negative one.
_CODES = (99, 999, 9999)
# Comparing spellings is slow, and a point with more words than this has no typos to tell apart.
_MOST_COMPARED = 200
_ONLY_ADVISORY = (
    "No judge is measured, since only advisory ones gave verdicts. Send the live judge's verdicts on the "
    "same items too, or take `advisory` from the judge that decides."
)


def cautions(history: History) -> list[str]:
    if not history.of(Verdict):
        return [_ONLY_ADVISORY] if history.advisory else []
    checks = (
        _guess,
        _no_answers,
        _suspect_values,
        _unmatched,
        _odd_words,
        _odd_passing,
        _two_truths,
        _disputes,
    )
    return [sentence for check in checks for sentence in check(history)]


def quoted(word: str) -> str:
    return f"“{shorten(word, 30)}”"


def _tally(counts: Mapping[str, int]) -> str:
    ranked = sorted(counts, key=lambda word: (-counts[word], word))
    return listed((f"{quoted(word)} ({counts[word]:,})" for word in ranked), most=6)


def _guess(history: History) -> Iterator[str]:
    if history.unsure:
        yield f"No finding compares these judges, since their columns were read on a guess. {history.unsure}"


def _no_answers(history: History) -> Iterator[str]:
    words, declared = history.vocabulary, set(map(fold, history.declared.missing))
    for noun, side in ("verdict", words.usage.said), ("label", words.usage.labelled):
        unread = {w: n for w, n in side.items() if words.read(w) is None and fold(w) not in declared}
        strays = {word: count for word, count in unread.items() if words.is_stray(word)}
        if errors := {word: count for word, count in unread.items() if word not in strays}:
            yield (
                f"Taken as missing, and not as wrong: {counted(sum(errors.values()), noun)} with a word for "
                f"an error or for no answer, {_tally(errors)}."
            )
        if strays:
            yield (
                f"Left out: {counted(sum(strays.values()), noun)} with a rare value among passes and fails, "
                f"{_tally(strays)}. Set the point's `missing`, `pass` or `threshold` to say what it means."
            )


def _suspect_values(history: History) -> Iterator[str]:
    """One value far outside the others is more likely a code for a failure than a grade."""
    scored = history.of(Verdict).where(
        lambda one: one.error is None and one.verdict is None and one.score is not None
    )
    values = scored.tally(lambda one: one.score or 0.0)
    declared = history.declared
    if declared.threshold is not None or declared.passing:
        for word, count in history.vocabulary.usage.said.items():
            if (value := number(fold(word))) is not None and history.vocabulary.read(word):
                values[value] += count
    if len(values) < 2:
        return
    lowest, low, *_ = ordered = sorted(values)
    high, highest = ordered[-2:]
    is_signed = (declared.threshold is not None and declared.threshold <= 0) or ordered == [-1, 1]
    suspects = [lowest] * (lowest < 0 <= low and lowest.is_integer() and not is_signed)
    suspects += [highest] * (highest in _CODES and highest >= 9 * high and len(values) > 2)
    for value in suspects:
        read_as = history.vocabulary.read(f"{value:g}")
        effect = f"counts as a {read_as}" if read_as in (PASS, FAIL) else "counts as a score"
        yield (
            f"The value {value:g}, in {counted(values[value], 'verdict')}, is suspect: it lies outside the "
            f"others, and {effect}. If it means that the judge failed, set the point's `missing: [{value:g}]`."
        )


def mismatch_text(found: Mismatch) -> str:
    said, labelled = (listed(map(quoted, words), most=4) for words in (found.said, found.labelled))
    return f"says {said}, but the labels say {labelled}"


def _unmatched(history: History) -> Iterator[str]:
    if history.unmatched:
        (judge, _), found = next(iter(history.unmatched.items()))
        judges = listed(judge or "an unnamed judge" for judge, _ in history.unmatched)
        yield (
            f"No accuracy is given for {judges}: {judge or 'it'} {mismatch_text(found)}. If the labels are "
            "verdicts, list the passing words of both in the point's `pass`, or set its `threshold`. If they "
            "are reference answers, they hold no verdicts and are not the truth."
        )


def _odd_words(history: History) -> Iterator[str]:
    """Words that only one side uses, and which therefore can never be right."""
    said: Counter[str] = Counter()
    for key, answers in history.answers.items():
        if key not in history.unmatched:
            said.update(answers)
    labelled = sum((own.counts() for own in history.truths_by_question.values()), Counter[str]())
    if odd := _foreign(said, labelled):
        fault = "match no label, and count as wrong" if labelled else "are neither a pass nor a fail"
        yield (
            f"These verdicts {fault}: {_tally(odd)}. Correct them, or list them in the point's `missing` if "
            "they mean no answer."
        )
    if said and (odd := _foreign(labelled, said)) and _is_pass_or_fail(said):
        yield (
            f"These labels match no verdict, so every judge counts as wrong on them: {_tally(odd)}. Correct "
            "them, or list them in the point's `missing`."
        )


def _is_pass_or_fail(words: Counter[str]) -> bool:
    return is_rare(words.total() - words[PASS] - words[FAIL], words.total())


def _foreign(own: Counter[str], other: Counter[str]) -> dict[str, int]:
    if not other and not _is_pass_or_fail(own):
        return {}
    # A few labels need not cover every grade of a scale.
    has_grades = any(number(word) is not None for word in other)
    return {
        word: count
        for word, count in own.items()
        if word not in other and word not in (PASS, FAIL) and not (has_grades and word.isdigit())
    }


def _odd_passing(history: History) -> Iterator[str]:
    """With `pass` set, whatever is not listed fails, and so would a typo on either side."""
    words, passing = history.vocabulary, [fold(word) for word in history.declared.passing]
    used = Counter(words.usage.said) + Counter(words.usage.labelled)
    if not passing or len(used) > _MOST_COMPARED:
        return
    nothing_passes = PASS not in map(words.read, used)
    near = {
        word: count
        for word, count in used.items()
        if words.read(word) == FAIL
        and (nothing_passes or is_rare(count, used.total()))
        and any(abs(len(one) - len(fold(word))) < 2 for one in get_close_matches(fold(word), passing, 1, 0.8))
    }
    if near:
        yield (
            f"These words count as fails, though they look like one in the point's `pass`: {_tally(near)}. "
            "Correct them, or add them to `pass`."
        )


def _two_truths(history: History) -> Iterator[str]:
    conflicts = {
        (question, key): pair
        for question, labels in history.labels_by_question.items()
        if question in history.truths_by_question
        for key, pair in history.labelling.conflicts(labels, history.read_label).items()
    }
    if conflicts:
        (_, (item, _)), (one, other) = min(conflicts.items())
        yield (
            f"Two different truths were given at the same time to {counted(len(conflicts), 'item')}, such as "
            f"{quoted(item)} ({quoted(one)} and {quoted(other)}), and the last one counts. If these are "
            "different pieces of work, give each its own `item`. If people disagree, name each in `by`."
        )


def _disputes(history: History) -> Iterator[str]:
    rule = history.declared.labels
    found = [
        (own, (own.ties(rule) if rule == MAJORITY else own.disputes).nonzero()[0])
        for question, own in history.opinions.items()
        if len(own.people) > 1 and question in history.truths_by_question
    ]
    if not (count := sum(len(items) for _, items in found)):
        return
    labels = next(own.of_item(items[0]) for own, items in found if len(items))
    said = {history.read_label(one) or "": annotator(one) or "unnamed" for one in labels}
    sides = "; ".join(f"{shorten(by, 30)}: {quoted(truth)}" for truth, by in list(said.items())[:3])
    items = f"{counted(count, 'item')}, such as {quoted(labels[0].item)} ({sides})"
    if rule == MAJORITY:
        yield (
            f"The annotators are tied on {items}. A tie is no truth, and the figures leave it out, which "
            "flatters the judges if these are the hard items. One more annotator's label settles each."
        )
    else:
        yield (
            f"Annotators disagree on {items}, where the latest label counts although it has no majority. To "
            "let only a majority decide, set the point's `labels: majority`."
        )

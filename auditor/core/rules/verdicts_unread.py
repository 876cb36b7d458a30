from auditor.core.analysis import Analysis
from auditor.core.answers import REFUSED, TRUNCATED
from auditor.core.cautions import mismatch_text
from auditor.core.columns.rows import Rows
from auditor.core.estimates import proportion
from auditor.core.events import Verdict
from auditor.core.labels import MIN_LABELS, Mismatch
from auditor.core.prose import counted, listed, percent
from auditor.core.rules.base import EXAMPLES, HIGH, MEDIUM, CannotTell, Hit, Outcomes, Rule, Thresholds
from auditor.core.vocabulary import STRAY, is_blank

# Either is enough to show that unread answers are no accident.
MIN_ANSWERS, MIN_UNREAD = 20, 5

_SAY_WHERE = (
    "On the Roles page, see its real outputs and pick the part that holds the verdict and the values that "
    "pass, or declare them as its `answer` in the configuration. If it is no judge, change its role there."
)
_UNFINISHED = (
    "Until then, make sure that such an answer is not taken for a pass. The Roles page shows its outputs "
    "and how each was read, which its `answer` in the configuration can change."
)
_REMEDIES = {
    TRUNCATED: f"Raise the judge's limit on output tokens, or ask it for a shorter answer. {_UNFINISHED}",
    REFUSED: f"Find in these traces what the judge refuses, and reword its prompt. {_UNFINISHED}",
    STRAY: "The warnings name these values. Say what they mean with the point's `missing`, `pass` or `threshold`.",
}
_MATCH_THE_WORDS = (
    "List the passing words of both in the point's `pass`, or set its `threshold` for grades. If the labels "
    "are reference answers, they hold no verdicts: read that column as something other than the truth."
)
_RECORD_OUTPUTS = (
    "Record the judge's outputs. For OpenTelemetry's own instrumentations, set "
    "`OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY` and "
    "`OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental`. Others record them unless told not to: look "
    "for `OPENINFERENCE_HIDE_OUTPUTS`, `TRACELOOP_TRACE_CONTENT`, Pydantic AI's `include_content` or the "
    "Vercel AI SDK's `recordOutputs`. Or send the result itself, as an evaluation or as `verdict`. Text that "
    "this project hashed or dropped before it could read verdicts is gone, but new calls are read first."
)


def _unread(name: str, unread: Rows[Verdict], answers: int) -> Hit:
    reasons = unread.tally(lambda verdict: str(verdict.unread)).most_common()
    judge = f"judge {name}".strip()
    return Hit(
        cause=judge,
        components=[name],
        summary=f"No verdict could be read in {len(unread):,} of the {judge}'s {answers:,} answers "
        f"({percent(len(unread) / answers)}): {listed(f'{count:,} {why}' for why, count in reasons)}.",
        remedy=_REMEDIES.get(reasons[0][0], _SAY_WHERE),
        evidence={
            "unread": proportion(len(unread), answers),
            "reasons": dict(reasons),
            **unread.examples(EXAMPLES),
        },
        traces=unread.names("trace"),
    )


def _unrecorded(name: str, blank: Rows[Verdict]) -> Hit:
    judge = f"judge {name}".strip()
    return Hit(
        cause=judge,
        components=[name],
        severity=MEDIUM,
        summary=f"The {judge} has no recorded output in {counted(len(blank), 'call')}, so nothing shows what "
        "it passed or failed.",
        remedy=_RECORD_OUTPUTS,
        evidence={"unrecorded": len(blank), **blank.examples(EXAMPLES)},
        traces=blank.names("trace"),
    )


def _unmatched(name: str, found: Mismatch, answers: Rows[Verdict]) -> Hit:
    judge = f"judge {name}".strip()
    return Hit(
        cause=judge,
        components=[name],
        summary=f"The {judge} {mismatch_text(found)}, so its accuracy cannot be measured.",
        remedy=_MATCH_THE_WORDS,
        evidence={"labels": found.labels, **answers.examples(EXAMPLES)},
    )


def check(analysis: Analysis, thresholds: Thresholds) -> Outcomes:
    judges = analysis.history.of(Verdict).where(lambda one: one.error is None).by(lambda one: one.component)
    too_few = []
    unmatched = {judge: found for (judge, _), found in analysis.history.unmatched.items()}
    for name, calls in sorted(judges.items()):
        answers = calls.where(lambda call: not is_blank(call))
        unread = answers.where(lambda answer: answer.unread)
        if not answers:
            yield _unrecorded(name, calls)
        elif len(unread) > thresholds["share"] * len(answers):
            if len(answers) >= MIN_ANSWERS or len(unread) >= MIN_UNREAD:
                yield _unread(name, unread, len(answers))
            else:
                too_few.append(name)
        elif name in unmatched and unmatched[name].labels >= MIN_LABELS:
            yield _unmatched(name, unmatched[name], answers)
        elif name in unmatched:
            yield CannotTell(f"the labels are not in the words of {name}; needs {MIN_LABELS} labels", [name])
    if too_few:
        named = listed(name or "an unnamed judge" for name in too_few)
        yield CannotTell(f"some answers of {named} are unread; needs {MIN_ANSWERS} answers", too_few)


RULE = Rule(
    id="verdicts-unread",
    title="A judge's verdicts cannot be read",
    severity=HIGH,
    fires_when="More than `share` of a judge's recorded answers give no verdict, being truncated, refused or "
    "not understood. That takes 20 answers, or 5 such ones. It is medium when its calls record no output at all. "
    "It also fires when a judge and 5 labels or more have next to no word in common.",
    why="Pass rates, repair loops and who repairs are all worked out from verdicts. Where those are unread, "
    "the other rules stay quiet for lack of evidence, and not because all is well.",
    example="A judge answers in free prose, and nothing says which words mean a pass.",
    remedy="Say where its output holds the verdict, on the Roles page or as its `answer`. If no output is "
    "recorded, turn on the instrumentation's capture of content.",
    thresholds={"share": 0.10},
    statistical=True,
    topic="coverage",
    applies=lambda analysis: any(verdict.error is None for verdict in analysis.history.of(Verdict).forms),
    check=check,
)

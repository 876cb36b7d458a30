"""What was read at a point, and what was not."""

from collections.abc import Iterable, Iterator

from auditor.core.coverage import ASIDE, VERDICT_COUNTS
from auditor.core.prose import counted, listed
from auditor.core.results.coverage import Coverage, StepCoverage, VerdictCount
from auditor.core.results.document import Point
from auditor.reports.layout import Cell, Fact, Facts, Figure, Row, Section, Table, traces_with

MOST_STEPS = 40
_NOT_READ = {"unread": "unread", "errors": "lost to errors", "unrecorded": "with no recorded output"}
_COLUMNS = dict(
    zip(VERDICT_COUNTS, ("Passed", "Failed", "Other", "Unread", "Errors", "No output"), strict=True)
)
_WAYS = {
    "stated": "stated by the sender",
    "declared": "read as declared",
    "inferred": "read as inferred",
    "plain": "read by their plain meaning",
}


def headline(coverage: Coverage) -> list[Figure]:
    return []


def read_text(*coverages: Coverage) -> str:
    """`136 calls by 3 steps; 68 verdicts, none unread`, for one point or several together."""
    total = {
        name: sum(one[name] for one in coverages)
        for name in ("calls", "steps", "verdicts", "other", "unread", "errors", "unrecorded")
    }
    calls = f"{counted(total['calls'], 'call')} by {counted(total['steps'], 'step')}"
    if not total["verdicts"]:
        return f"{calls}; no verdicts" if total["calls"] else "no call or verdict of a model was sent"
    gaps = listed(f"{total[name]:,} {words}" for name, words in _NOT_READ.items() if total[name])
    verdicts = f"{counted(total['verdicts'], 'verdict')}, {gaps or 'none unread'}"
    if total["other"]:
        verdicts += f" ({total['other']:,} neither pass nor fail)"
    return f"{calls}; {verdicts}" if total["calls"] else verdicts


def read_sentence(points: Iterable[Point]) -> str:
    coverages = [point["coverage"] for point in points if "coverage" in point]
    return f"Read: {read_text(*coverages)}." if coverages else ""


def inferred_texts(coverage: Coverage) -> Iterator[tuple[str, str]]:
    """Each judge whose reading was inferred, with that reading and its support."""
    for name, step in coverage["components"].items():
        if inferred := step.get("inferred"):
            text = f"{'; or, in another form of output, '.join(inferred['answers'])}."
            if support := inferred.get("support"):
                text += (
                    f" The application tried again after {support['retried']:,} of "
                    f"{counted(support['fails'], 'failing answer')}, and moved on after "
                    f"{support['moved_on']:,} of {counted(support['passes'], 'passing one')}."
                )
            yield name, text


def coverage_lines(points: dict[str, Point]) -> Iterator[tuple[str, str]]:
    """For the formats that have no sections: sentences, each with its point."""
    for name, point in points.items():
        if coverage := point.get("coverage"):
            yield name, f"{read_text(coverage)}."
            yield from ((name, f"Inferred: {judge} {text}") for judge, text in inferred_texts(coverage))


def _name(name: str) -> Cell:
    return Cell(name or "unnamed", query=traces_with(component=name) if name else "")


def _judge_row(name: str, judge: StepCoverage, counts: list[VerdictCount]) -> Row:
    ways = judge["read_as"]
    how = listed(
        (f"{count:,} " if len(ways) > 1 else "") + _WAYS.get(way, way) for way, count in ways.items()
    )
    details = {"unread": ", ".join(f"{count:,} {why}" for why, count in judge["unread_because"].items())}
    return [
        Cell(name, "advisory, and not in the totals") if judge.get("advisory") else _name(name),
        how or "none read",
        *(Cell(f"{judge[one]:,}", details.get(one, "")) for one in counts),
    ]


def _roles(step: StepCoverage) -> str:
    return "advisory judge" if step.get("advisory") else listed(step["roles"])


def _more(count: int, noun: str) -> str:
    return f" The first {MOST_STEPS} of {count:,} {noun} are listed." * (count > MOST_STEPS)


def _verdicts(coverage: Coverage, judges: dict[str, StepCoverage]) -> Section:
    counts = [name for name in VERDICT_COUNTS if coverage[name] or name in ("passed", "failed", "unread")]
    rows = [_judge_row(name, judge, counts) for name, judge in list(judges.items())[:MOST_STEPS]]
    return Section(
        "Verdicts by judge",
        f"{coverage['passed']:,} passed and {coverage['failed']:,} failed.{_more(len(judges), 'judges')}",
        [Table(("Judge", "Its verdicts are", *(_COLUMNS[name] for name in counts)), rows, 2)],
        "An unread answer was recorded but gave no verdict. Like an error or a call with no recorded output, "
        "it counts as neither a pass nor a fail. Other answers are classes, or scores without a threshold.",
    )


def sections(coverage: Coverage) -> Iterator[Section]:
    steps = coverage["components"]
    rows: list[Row] = [
        [
            _name(name),
            "no judge sees its work" if step["roles"] == [ASIDE] else _roles(step),
            f"{step['calls']:,}",
        ]
        for name, step in list(steps.items())[:MOST_STEPS]
    ]
    text = read_text(coverage)
    yield Section(
        "What was read",
        f"{text[:1].upper()}{text[1:]}.{_more(len(steps), 'steps') * bool(coverage['calls'])}",
        [Table(("Step", "Role", "Model calls"), rows, 2)] if coverage["calls"] else [],
        "A call that two instrumentations report counts once. An event counts as a call when it names a model.",
    )
    if judges := {name: step for name, step in steps.items() if "verdicts" in step}:
        yield _verdicts(coverage, judges)
    if facts := [Fact(judge, f"It {text}") for judge, text in inferred_texts(coverage)]:
        yield Section(
            "Inferred readings",
            "Nothing declares what these answers mean, so it is inferred from what the application did next.",
            [Facts(facts)],
        )

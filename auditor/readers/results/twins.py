"""Finds the files that say again what another file says of the same run, so that it is counted once."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from auditor.core.identity import identify
from auditor.core.spans import Span
from auditor.readers.config.combine import PROMPTFOO, read_part
from auditor.readers.records import AcceptedSpan, ConfigFile, UnreadableError
from auditor.readers.results import mlflow, promptfoo, pydantic_evals
from auditor.readers.results.cases import Run
from auditor.readers.source import Record

Read = Callable[[str], Iterator[Record]]
# Stands among the answers of spans that hold a judge's calls too.
_JUDGED = "judged"


def twins(paths: list[str], runs: dict[str, Run], read: Read) -> dict[str, str]:
    """Each path to leave out, with the reason. `runs` are the result files among the paths."""
    found: dict[str, str] = {}
    fullest: dict[str, str] = {}
    for path in sorted(runs, key=lambda path: -runs[path].detail):
        run = runs[path]
        if run.outcome and runs[kept := fullest.setdefault(run.outcome, path)].detail > run.detail:
            found[path] = f"{kept} holds the same run in more detail"
    by_tool = {run.tool: path for path, run in runs.items() if path not in found}
    if by_tool.keys().isdisjoint((promptfoo.TOOL, mlflow.TOOL, pydantic_evals.TOOL)):
        return found
    traces = {item for run in runs.values() if run.tool == mlflow.TOOL for item in run.items}
    answers: set[str] = set()
    for path in paths:
        if path in runs:
            continue
        with suppress(UnreadableError):
            records = read(path)
            first = next(records, None)
            if isinstance(first, ConfigFile) and (result := _result_of(first, runs)):
                found[path] = f"{result} shows what ran under this configuration"
            elif isinstance(first, AcceptedSpan):
                spans = [first.span, *(one.span for one in records if isinstance(one, AcceptedSpan))]
                if all(f"tr-{span.trace}" in traces for span in spans):
                    found[path] = "MLflow's own files hold these traces, with their assessments"
                answers.update(_answers(spans))
    for path, run in runs.items():
        if run.answers and {_JUDGED, *run.answers} <= answers:
            found[path] = (
                "the spans hold the same run, with its models; audit the report alone for its other checks"
            )
    return found


def _answers(spans: Iterable[Span]) -> Iterator[str]:
    """What Pydantic AI's agents answered, and whether pydantic-evals' judges are among them."""
    for span in spans:
        agent = span.attributes.get("gen_ai.agent.name") or span.attributes.get("agent_name")
        if str(agent).startswith("judge_"):
            yield _JUDGED
        elif "final_result" in span.attributes:
            yield pydantic_evals.answer_mark(span.attributes["final_result"])


def _result_of(file: ConfigFile, runs: dict[str, Run]) -> str | None:
    """A configuration that names a model which no result shows has something of its own to say."""
    part = read_part(file)
    if part.format != PROMPTFOO:
        return None
    components = [one for point in part.config.points.values() for one in point.components.values()]
    declared = {
        identify(one.model.text).key for one in components if one.model and not one.unresolved_because
    }
    for path, run in runs.items():
        is_full = run.tool == promptfoo.TOOL and run.detail > promptfoo.AS_CSV
        if is_full and declared and declared <= {identify(model).key for model in run.models}:
            return path
    return None

"""The result document, which the command, the API and the reports all share."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Final

from auditor.core.assessment import Assessment
from auditor.core.clock import to_rfc3339
from auditor.core.config import Config
from auditor.core.coverage import JUDGE_RULES, missing_judge
from auditor.core.events import EVERY_POINT, Canary, Event
from auditor.core.experiments.block import project_experiments
from auditor.core.history import History
from auditor.core.point_audit import PointAudit
from auditor.core.prose import counted, listed
from auditor.core.results.document import Blocks, Point, ResultDocument
from auditor.core.results.experiments import PointExperiment
from auditor.core.results.findings import Exposure, Finding, NotAssessed
from auditor.core.rules.base import rank
from auditor.core.waivers import with_waiver

FORMAT: Final = 1


def worst_first(finding: Finding) -> tuple[bool, int, str, str, str]:
    return finding["waived"], -rank(finding["severity"]), finding["point"], finding["rule"], finding["cause"]


def build_document(
    parts: Iterable[tuple[str, Assessment]], findings: Iterable[Finding], config: Config, now: int
) -> ResultDocument:
    points: dict[str, Point] = {}
    experiments: dict[str, dict[str, PointExperiment]] = {}
    not_assessed: list[NotAssessed] = []
    for point, part in sorted(parts, key=lambda pair: pair[0]):
        entry = points.setdefault(point, {"assessed": []})
        blocks = part.blocks.copy()
        experiments.setdefault(point, {}).update(blocks.pop("experiments", {}))
        shown: Blocks = blocks
        points[point] = {**entry, **shown, "assessed": sorted(entry["assessed"] + part.assessed)}
        not_assessed += part.not_assessed
    # Only here do the seats, which outlast a window, meet the count of calls.
    not_assessed += [
        {"rule": rule, "point": name, "reason": reason}
        for name, point in points.items()
        if (reason := missing_judge(point))
        for rule in JUDGE_RULES
    ]
    return {
        "format": FORMAT,
        "as_of": to_rfc3339(now),
        "findings": sorted(findings, key=worst_first),
        "not_assessed": sorted(
            not_assessed, key=lambda entry: (entry["point"], entry["rule"], entry["reason"])
        ),
        "warnings": [*config.notes, *_warnings(points)],
        "points": points,
        "experiments": project_experiments(experiments),
    }


def _warnings(points: dict[str, Point]) -> Iterator[str]:
    envs = sorted({env for point in points.values() for env in point.get("activity", {}).get("envs", ())})
    if len(envs) > 1:
        yield f"Events come from the environments {listed(envs)}, and are pooled. Use one project for each."
    for name, point in points.items():
        for caution in point.get("coverage", {}).get("cautions", ()):
            yield f"At {name}: {caution}"
        if unreadable := point.get("repair", {}).get("unreadable_verdicts"):
            yield (
                f"At {name}, the repair loops skip {counted(unreadable, 'verdict')} that said neither pass "
                "nor fail. Set the point's `pass` or `threshold`."
            )


def with_exposure(finding: Finding, exposure: Exposure | None) -> Finding:
    if not exposure:
        return finding
    evidence = finding["evidence"]
    events, traces = (
        evidence.get("events") or exposure["events"],
        evidence.get("traces") or exposure["traces"],
    )
    return {**finding, "evidence": {**evidence, "events": events, "traces": traces, "exposure": exposure}}


def audit(events: Iterable[Event], config: Config, now: int) -> ResultDocument:
    """Audit everything given, as a finished record: no window, and every loop has ended."""
    by_point: dict[str, list[Event]] = defaultdict(list)
    for event in events:
        by_point[event.point].append(event)
    everywhere = by_point.pop(EVERY_POINT, [])
    canaries = [event for own in by_point.values() for event in own if isinstance(event, Canary)]
    parts, findings = [], []
    for point in {*by_point, *config.points}:
        history = History(point, by_point.pop(point, []) + everywhere, config, now, all_ended=True)
        audited = PointAudit(history, canaries)
        exposed = {key: exposure.block() for key, exposure in audited.exposures().items()}
        for part in audited.parts:
            findings += [with_exposure(one, exposed.get(one["id"])) for one in part.findings]
            parts.append((point, part))
    return build_document(parts, (with_waiver(one, config.waivers, now) for one in findings), config, now)

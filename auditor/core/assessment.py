"""Runs rules on a point and writes their answers in the form of the result document."""

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import TypeVar

from auditor.core.analysis import Analysis
from auditor.core.clock import to_rfc3339
from auditor.core.config import RuleConfig
from auditor.core.events import canonical_json
from auditor.core.lineup.block import models_block
from auditor.core.lineup.seats import Lineup
from auditor.core.results.document import StoredBlocks
from auditor.core.results.findings import Finding, NotAssessed
from auditor.core.rules.base import CannotTell, Hit, Rule, located
from auditor.core.rules.registry import ANALYSIS_RULES, LINEUP_RULES

S = TypeVar("S", Lineup, Analysis)


@dataclass
class Assessment:
    blocks: StoredBlocks = field(default_factory=StoredBlocks)
    findings: list[Finding] = field(default_factory=list)
    not_assessed: list[NotAssessed] = field(default_factory=list)
    assessed: list[str] = field(default_factory=list)
    # The traces behind each finding, by its id.
    traces: dict[str, Collection[str]] = field(default_factory=dict)


def finding_id(rule: str, point: str, cause: str) -> str:
    return hashlib.sha256(canonical_json([rule, point, cause])).hexdigest()[:16]


def assess_lineup(lineup: Lineup) -> Assessment:
    models = models_block(lineup)
    return _assess(((rule, lineup) for rule in LINEUP_RULES), {"models": models} if models else {})


def assess_analysis(analysis: Analysis, whole: Analysis | None = None) -> Assessment:
    """`analysis` may be a window of `whole`. Neither an incident nor an experiment ages out of view."""
    whole = whole or analysis
    pairs = (
        (rule, whole if rule.incident or rule.topic == "experiments" else analysis) for rule in ANALYSIS_RULES
    )
    blocks = analysis.blocks()
    if whole.experiments:
        blocks["experiments"] = whole.experiments
    return _assess(pairs, blocks)


def _assess(pairs: Iterable[tuple[Rule[S], S]], blocks: StoredBlocks) -> Assessment:
    assessment = Assessment(blocks)
    for rule, subject in pairs:
        if not rule.applies(subject):
            continue
        settings = subject.config.rules.get(rule.id, RuleConfig())
        outcomes = (
            [CannotTell(f"it would rest on a guess. {subject.unsure.removesuffix('.')}")]
            if rule.compares_judges and subject.unsure
            else list(rule.check(subject, {**rule.thresholds, **settings.thresholds}))
        )
        hits = [outcome for outcome in outcomes if isinstance(outcome, Hit)]
        doubts = [outcome for outcome in outcomes if isinstance(outcome, CannotTell)]
        if rule.statistical and isinstance(subject, Analysis):
            hits = [replace(hit, latest=subject.latest) for hit in hits]
        assessment.findings += [_finding(rule, subject.point, hit, settings) for hit in hits]
        for hit in hits:
            assessment.traces[finding_id(rule.id, subject.point, hit.cause)] = hit.traces or hit.evidence.get(
                "traces", ()
            )
        for doubt in doubts:
            gap: NotAssessed = {"rule": rule.id, "point": subject.point, "reason": doubt.reason}
            if doubt.components:
                gap["components"] = sorted(set(doubt.components))
            assessment.not_assessed.append(gap)
        if not doubts:
            assessment.assessed.append(rule.id)
    return assessment


def _finding(rule: Rule[S], point: str, hit: Hit, settings: RuleConfig) -> Finding:
    evidence = hit.evidence.copy()
    if hit.at:
        evidence["location"] = located(hit.at)
    if hit.latest is not None:
        evidence["latest"] = to_rfc3339(hit.latest)
    return {
        "id": finding_id(rule.id, point, hit.cause),
        "rule": rule.id,
        "rule_version": rule.version,
        "severity": settings.severity or hit.severity or rule.severity,
        "point": point,
        "cause": hit.cause,
        "components": sorted(set(hit.components)),
        "models": sorted(set(hit.models)),
        "summary": hit.summary,
        "remedy": hit.remedy,
        "evidence": evidence,
        "waived": False,
    }

"""The result document, and the blocks of a point."""

from typing import Literal, TypedDict

from auditor.core.results.corroboration import Corroboration
from auditor.core.results.cost import Cost
from auditor.core.results.coverage import Activity, Coverage, Window
from auditor.core.results.experiments import Experiment, PointExperiment
from auditor.core.results.findings import Finding, NotAssessed
from auditor.core.results.models import Models
from auditor.core.results.panel import Panel
from auditor.core.results.repair import RepairLoops
from auditor.core.results.values import Time
from auditor.core.results.watchdog import Supervision


class Blocks(TypedDict, total=False):
    """A block is absent where a point has nothing of its kind."""

    models: Models
    activity: Activity
    coverage: Coverage
    panel: Panel
    repair: RepairLoops
    corroboration: Corroboration
    watchdog: Supervision
    cost: Cost
    window: Window


class StoredBlocks(Blocks, total=False):
    """The document takes the experiments out of their points."""

    experiments: dict[str, PointExperiment]


class Point(Blocks):
    """A place where a model decides. `assessed` lists the rules that could tell."""

    assessed: list[str]


class ResultDocument(TypedDict):
    """The result of an audit. Keys may be added, and are never renamed."""

    format: Literal[1]
    as_of: Time
    findings: list[Finding]
    not_assessed: list[NotAssessed]
    warnings: list[str]
    points: dict[str, Point]
    experiments: dict[str, Experiment]

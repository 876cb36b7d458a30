"""Prometheus gauges. All are read from the database, so every web process gives the same answer."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

from django.db.models import Count, Max
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from auditor import __version__, limits
from auditor.core.rules.base import SEVERITIES
from auditor.store.backlog import due_jobs, load_of
from auditor.store.heartbeats import SCHEDULER, alive
from auditor.store.models import Delivery, Finding, Lane, PointResult, Project, Retention
from auditor.store.queues import QUEUES
from auditor.web.point_gauges import GAUGES, Sample, samples

Labels = TypeVar("Labels", bound=tuple[str, ...])
_UNRESOLVED = [state for state in Finding.State.values if state != Finding.State.RESOLVED]
_UNSENT = [Delivery.State.PENDING.value, Delivery.State.FAILED.value]


def _gauge(name: str, meaning: str, labels: str, values: Mapping[Labels, float]) -> Metric:
    gauge = GaugeMetricFamily(f"auditor_{name}", meaning, labels=labels.split())
    for key, value in values.items():
        gauge.add_metric(key, value)
    return gauge


class _Point(NamedTuple):
    name: str
    events: int
    samples: list[Sample]


def _figures(points: Mapping[str, list[_Point]]) -> Iterator[Metric]:
    """Of each project's busiest points."""
    values: dict[str, dict[tuple[str, ...], float]] = {name: {} for name in GAUGES}
    for slug, own in points.items():
        for point in sorted(own, key=lambda one: (-one.events, one.name))[: limits.METRICS_POINTS]:
            for sample in point.samples:
                values[sample.gauge][slug, point.name, *sample.labels] = sample.value
    for name, (labels, meaning) in GAUGES.items():
        yield _gauge(name, meaning, f"project point {labels}", values[name])
    left_out = {(slug,): max(0, len(own) - limits.METRICS_POINTS) for slug, own in points.items()}
    yield _gauge(
        "points_left_out", "Points without gauges, beyond AUDITOR_METRICS_POINTS.", "project", left_out
    )


class StoreCollector(Collector):
    """Reports counts of zero too, since an alert cannot compare a series that is absent."""

    def __init__(self, projects: Sequence[Project]) -> None:
        self._slugs = {project.id: project.slug for project in projects}

    def collect(self) -> Iterator[Metric]:
        yield _gauge("build_info", "The release that answered.", "version", {(__version__,): 1})
        roles = Counter(beat.role for beat in alive())
        counts = {(role,): roles[role] for role in (SCHEDULER, *QUEUES)}
        yield _gauge("processes", "Schedulers and workers that are running.", "role", counts)
        yield from self._queues()
        yield from self._results()
        yield self._findings()
        yield self._deliveries()

    def _queues(self) -> Iterator[Metric]:
        jobs = due_jobs(self._slugs)
        loads = {
            (slug, queue): load_of((one for one in jobs if one.job.project_id == project_id), queue)
            for project_id, slug in self._slugs.items()
            for queue in QUEUES
        }
        lags = {key: load.lag.total_seconds() for key, load in loads.items()}
        yield _gauge("queue_lag_seconds", "The longest that a job has been waiting.", "project queue", lags)
        for state in ("waiting", "running", "failing"):
            counts = {key: getattr(load, state) for key, load in loads.items()}
            yield _gauge(f"jobs_{state}", f"Jobs that are {state}.", "project queue", counts)

    def _results(self) -> Iterator[Metric]:
        results = PointResult.objects.filter(project_id__in=self._slugs, lane=Lane.ANALYSIS)
        # The analysis has counted them already. Counting the events' own table would take seconds.
        events = {(slug,): 0 for slug in self._slugs.values()}
        points: dict[str, list[_Point]] = {slug: [] for slug in self._slugs.values()}
        for project_id, name, blocks in results.values_list("project_id", "point", "blocks").iterator(20):
            slug, count = self._slugs[project_id], blocks.get("activity", {}).get("events", 0)
            events[slug,] += count
            if found := list(samples(blocks)):
                points[slug].append(_Point(name, count, found))
        yield from _figures(points)
        yield _gauge("analysed_events", "Events in the statistical windows of all points.", "project", events)
        analyses = results.values_list("project_id").annotate(at=Max("analysed_at"))
        passes = Retention.objects.filter(project_id__in=self._slugs).values_list("project_id", "passed_at")
        for name, rows in (("analysis", analyses), ("retention", passes)):
            times = {(self._slugs[project_id],): at.timestamp() for project_id, at in rows if at}
            yield _gauge(f"last_{name}_timestamp_seconds", f"When {name} last finished.", "project", times)

    def _findings(self) -> Metric:
        slugs = self._slugs.values()
        counts = {
            (slug, state, severity): 0 for slug in slugs for state in _UNRESOLVED for severity in SEVERITIES
        }
        findings = Finding.objects.filter(project_id__in=self._slugs, state__in=_UNRESOLVED)
        for project_id, state, data in findings.values_list("project_id", "state", "data").iterator():
            counts[self._slugs[project_id], state, data["severity"]] += 1
        return _gauge("findings", "Findings that are not resolved.", "project state severity", counts)

    def _deliveries(self) -> Metric:
        counts = {(slug, state): 0 for slug in self._slugs.values() for state in _UNSENT}
        unsent = Delivery.objects.filter(channel__project_id__in=self._slugs, state__in=_UNSENT)
        for project_id, state, count in unsent.values_list("channel__project_id", "state").annotate(
            n=Count("id")
        ):
            counts[self._slugs[project_id], state] = count
        return _gauge(
            "unsent_messages", "Messages that have not reached their channel.", "project state", counts
        )

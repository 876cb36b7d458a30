"""Keeps a point's samples, roles and readings up to date with the traces that one run derives."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import msgspec

from auditor.core.answers import Reading
from auditor.core.events import GENERATOR
from auditor.core.spans import SeenRole
from auditor.readers.otlp.learning import SAMPLE_TRACES, learn
from auditor.readers.otlp.samples import Sample
from auditor.store.models import Project, Retention
from auditor.store.roles import point_readings, save_steps
from auditor.store.samples import Row, bodies_of, latest, rows_of_point, save_rows

# A step is learned at once when one in so many of its samples is new. So the cost follows the traffic.
NEW_SHARE = 10

_decode = msgspec.json.Decoder(Sample).decode
_encode = msgspec.json.Encoder(order="deterministic").encode


class Saved(NamedTuple):
    # Traces that were derived earlier would now be read otherwise.
    changes_past: bool
    is_unfinished: bool


def _counts(rows: Iterable[Row]) -> Counter[str]:
    return Counter(step for row in rows for step in row.steps)


class Lesson:
    """What the traces of one run, `trace_ids`, change at one point. `before` has their stored samples."""

    def __init__(
        self,
        project: Project,
        point: str,
        trace_ids: set[str],
        samples: Mapping[str, Sample],
        before: Mapping[str, str],
    ) -> None:
        self.project, self.point, self.trace_ids = project, point, trace_ids
        self.readings = point_readings(project, point)
        self._stored = rows_of_point(project.id, point)
        learned = {row.trace for row in self._stored if row.is_learned}
        self._new: dict[str, Row] = {}
        for trace_id, sample in samples.items():
            body = _encode(sample).decode()
            is_learned = trace_id in learned and before.get(trace_id) == body
            self._new[trace_id] = Row(sample.at, trace_id, dict.fromkeys(sample.components), is_learned, body)
        self._has_lost = any(body and trace_id not in samples for trace_id, body in before.items())
        self._learned: dict[str, Reading] = {}
        self._covered: set[int | None] = set()

    def _window(self, stored: list[Row]) -> list[Row]:
        others = (row for row in stored if row.trace not in self.trace_ids)
        return latest([*others, *self._new.values()], SAMPLE_TRACES)

    def learn(self, *, fully: bool, is_asked: bool) -> None:
        """Unless `fully`, it learns only the steps that have many new samples."""
        rows = self._window(self._stored)
        every, new = _counts(rows), _counts(row for row in rows if not row.is_learned)
        due = {step for step in new if new[step] * NEW_SHARE >= every[step]}
        self._has_lost |= is_asked
        if due == every.keys() or (fully and (new or self._has_lost)):
            due, self._has_lost = set(every), False
            self._covered = {row.id for row in rows if row.id}
            self._new = {trace_id: row._replace(is_learned=True) for trace_id, row in self._new.items()}
        if due:
            bodies = bodies_of([row for row in rows if not due.isdisjoint(row.steps)])
            # While no sample has been let go, an earlier reading adds only the accidents of arrival.
            has_forgotten = (
                max(every.values()) >= SAMPLE_TRACES
                or Retention.objects.filter(project=self.project).exists()
            )
            found = learn(map(_decode, bodies), self.readings if has_forgotten else {})
            self._learned = {step: found.get(step, Reading()) for step in due}
            self.readings |= self._learned

    def note(self, trace_id: str, at: int, seen: SeenRole) -> None:
        if trace_id not in self._new:
            self._new[trace_id] = Row(at, trace_id, {}, is_learned=True)
        self._new[trace_id].steps[seen.component] = seen.role, seen.source

    def save(self) -> Saved:
        # Read again, since the project's other derivation job may have saved meanwhile.
        stored, known = rows_of_point(self.project.id, self.point), point_readings(self.project, self.point)
        rows = [
            row._replace(is_learned=True) if row.id in self._covered else row for row in self._window(stored)
        ]
        save_rows(self.project.id, self.point, stored, rows)
        present = _counts(rows)
        readings = {step: one for step, one in (known | self._learned).items() if step in present}
        # A reading is kept with its step's role, so whatever has one is listed.
        roles = {step: (GENERATOR, "default") for step, one in readings.items() if one != Reading()}
        # The latest trace decides, but any reason for a role beats none.
        for row in reversed(rows):
            for step, seen in row.steps.items():
                if seen and (seen[1] != "default" or roles.get(step, seen)[1] == "default"):
                    roles[step] = seen
        save_steps(self.project, self.point, roles, readings)

        earlier = _counts(row for row in stored if row.trace not in self.trace_ids)
        changes_past = any(
            (earlier[step] or count >= SAMPLE_TRACES)
            and readings[step].effect != known.get(step, Reading()).effect
            for step, count in _counts(stored).items()
            if step in readings
        )
        return Saved(changes_past, self._has_lost or not all(row.is_learned for row in rows))

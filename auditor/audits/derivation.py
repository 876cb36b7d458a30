"""Turns stored spans into events, trace by trace, so that any order of arrival gives one result."""

import gc
import logging
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import transaction

from auditor.audits.learning import Lesson
from auditor.audits.shares import BYTES_A_RUN, NAMES_A_RUN, Share, share_of
from auditor.core.config import Config
from auditor.core.events import Event
from auditor.core.spans import Span
from auditor.readers.otlp.calls import response_id
from auditor.readers.otlp.derive import Trace, worth_sampling
from auditor.readers.otlp.samples import Sample
from auditor.store.bulk import Among, batches
from auditor.store.configs import current_config
from auditor.store.ingest import EventBatch
from auditor.store.jobs import REST, Claim, Kind
from auditor.store.labels import follow_drafts
from auditor.store.models import Project, Refusal, StoredEvent
from auditor.store.names import Room, note_refusal, review_refused_traces
from auditor.store.removal import delete_events
from auditor.store.roles import corrected_answers, corrected_roles
from auditor.store.samples import bodies_of_traces
from auditor.store.spans import (
    DERIVED,
    ToDerive,
    derive_everything_later,
    derive_later,
    derive_slowly,
    derived_events,
    main_trace_of,
    note_responses,
    spans_by_trace,
    spans_elsewhere,
)

logger = logging.getLogger(__name__)

# The slow job rests after work that it may soon be asked to repeat, but never longer than this.
LONGEST_REST = timedelta(minutes=1)


def derive_traces(project: Project, claim: Claim) -> None:
    share = share_of(claim)
    try:
        _derive(project, claim, share)
    except _TraceError as error:
        if claim.job.kind == Kind.DERIVE_SLOWLY:
            raise
        # The slow job goes on failing where people see it, and the other traces get their alerts.
        logger.exception("In project %s, trace %s is left to the slow job.", project.slug, error)
        with claim.finishing():
            share.rest.trace_ids += [trace_id for trace_id in share.trace_ids if trace_id != str(error)]
            share.large.append(str(error))
            _hand_on(claim, share, {})
    if share.bytes >= BYTES_A_RUN:
        # A trace's tree has cycles, and the collector counts objects, not their size.
        gc.collect()


class _TraceError(Exception):
    """Names a trace on which the reader failed."""


@contextmanager
def _reading(trace_id: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise _TraceError(trace_id) from error


def _derive(project: Project, claim: Claim, share: Share) -> None:
    started, is_slow = time.thread_time(), claim.job.kind == Kind.DERIVE_SLOWLY
    spans = spans_by_trace(project.id, share.trace_ids)
    _find_responses(project, spans)
    config, corrected, answers = (
        current_config(project.id),
        corrected_roles(project),
        corrected_answers(project),
    )
    elsewhere = spans_elsewhere(project.id, spans)
    traces = {}
    for trace_id, own in spans.items():
        with _reading(trace_id):
            traces[trace_id] = Trace(
                own, config, corrected, answers=answers, elsewhere=elsewhere.get(trace_id, ())
            )

    refusals = _refusals(project, config, traces)
    traces = {trace_id: trace for trace_id, trace in traces.items() if trace_id not in refusals}
    before = bodies_of_traces(project.id, share.trace_ids)
    if later := _beyond_one_run(traces, before):
        share.put_off(later)
        traces = {trace_id: trace for trace_id, trace in traces.items() if trace_id not in later}
        before = {
            point: kept
            for point, bodies in before.items()
            if (kept := {trace_id: body for trace_id, body in bodies.items() if trace_id not in later})
        }
    lessons = _lessons(project, share, traces, before, fully=is_slow)
    readings = {
        (point, step): one for point, lesson in lessons.items() for step, one in lesson.readings.items()
    }
    events: dict[str, Event] = {}
    problems: set[str] = set()
    for trace_id, trace in traces.items():
        with _reading(trace_id):
            derived, at = trace.derive(readings), min(span.start for span in spans[trace_id])
        events |= {event.id: event for event in derived.events}
        problems.update(derived.problems)
        for seen in sorted(derived.roles, key=lambda seen: (seen.source != "default", seen)):
            if seen.point not in lessons:
                lessons[seen.point] = Lesson(project, seen.point, set(share.trace_ids), {}, {})
            lessons[seen.point].note(trace_id, at, seen)
    for problem in sorted(problems)[:5]:
        logger.warning("In project %s: %r", project.slug, problem)

    stored = _stored_ids(project, set(share.trace_ids), {event.trace for event in events.values()})
    gone = stored - events.keys()
    new = EventBatch(project, [event for event in events.values() if event.id not in stored], config)
    with claim.finishing():
        # The quick job and the slow one take turns to save.
        Project.objects.select_for_update(no_key=True).get(id=project.id)
        follow_drafts(
            project,
            {trace_id: spans[trace_id] for trace_id in spans.keys() & map(main_trace_of, gone)},
            events.values(),
        )
        for ids in batches(gone):
            delete_events(project, StoredEvent.objects.filter(project=project, event_id__in=ids))
        new.insert(DERIVED)
        review_refused_traces(project.id, starts_pass=share.starts_pass)
        if refusals:
            note_refusal(project.id, Refusal.Sort.TRACES, next(reversed(refusals.values())))
        _hand_on(claim, share, lessons)
        if is_slow and (stored or not traces):
            claim.rest(min(timedelta(seconds=REST * (time.thread_time() - started)), LONGEST_REST))


def _beyond_one_run(traces: dict[str, Trace], before: dict[str, dict[str, str]]) -> set[str]:
    """Each point and step costs queries of its own. So a run takes the traces of only so many, old or new."""
    names: dict[str, set[object]] = {trace_id: set() for trace_id in traces}
    for point, bodies in before.items():
        for trace_id in bodies.keys() & names.keys():
            names[trace_id].add(point)
    taken: set[object] = set()
    later = set()
    for trace_id, trace in traces.items():
        own = names[trace_id]
        own.update(
            trace.turns, ((point, turn.component) for point, turns in trace.turns.items() for turn in turns)
        )
        if len(taken) < NAMES_A_RUN or own <= taken:
            taken |= own
        else:
            later.add(trace_id)
    return later


def _refusals(project: Project, config: Config, traces: dict[str, Trace]) -> dict[str, str]:
    """Why each trace with a name past the limits must wait. Half a trace would mislead, so it waits whole."""
    room = Room(project.id, config, {point for trace in traces.values() for point in trace.turns})
    reasons = {}
    for trace_id, trace in traces.items():
        names = {point: {turn.component for turn in turns} for point, turns in trace.turns.items()}
        if refusal := room.refusal(names):
            reasons[trace_id] = refusal[1]
    if not reasons:
        return {}
    # One that has been audited before must not lose its events.
    named = {name for trace_id in reasons for name in traces[trace_id].given_names}
    audited = set(map(main_trace_of, _stored_ids(project, set(reasons), named)))
    return {trace_id: reason for trace_id, reason in reasons.items() if trace_id not in audited}


def _find_responses(project: Project, spans: dict[str, list[Span]]) -> None:
    """An earlier release looked for a response's id in fewer places."""
    unnamed = [span for own in spans.values() for span in own if span.response_id is None]
    for span in unnamed:
        span.response_id = response_id(span)
    if found := [span for span in unnamed if span.response_id]:
        with transaction.atomic():
            note_responses(project.id, found)
            derive_later(project.id, ToDerive(responses=[span.response_id or "" for span in found]))


def _lessons(
    project: Project,
    share: Share,
    traces: dict[str, Trace],
    before: dict[str, dict[str, str]],
    *,
    fully: bool,
) -> dict[str, Lesson]:
    """Learning comes before deriving, so that no finding rests on a guess which these very traces overturn."""
    samples: dict[str, dict[str, Sample]] = defaultdict(dict)
    for point, trace in worth_sampling(traces.values()):
        with _reading(trace.id):
            samples[point][trace.id] = trace.sample(point)
    listed = set(project.roles.values_list("point", flat=True)) if share.ends_pass else set()
    if len(listed) > NAMES_A_RUN:
        share.points_for_later, listed = listed, set()
    lessons = {}
    for point in {
        *(point for trace in traces.values() for point in trace.turns),
        *before,
        *share.points,
        *listed,
    }:
        lessons[point] = Lesson(project, point, set(share.trace_ids), samples[point], before.get(point, {}))
        lessons[point].learn(fully=fully, is_asked=point in share.points)
    return lessons


def _stored_ids(project: Project, trace_ids: set[str], named: set[str]) -> set[str]:
    """Of the events that were derived from these traces before. `named` are other names that they go by."""
    stored = derived_events(project.id).values_list("event_id", flat=True)
    return {
        event_id
        for traces in batches(trace_ids | named)
        for event_id in stored.filter(Among("trace", traces))
        if main_trace_of(event_id) in trace_ids
    }


def _hand_on(claim: Claim, share: Share, lessons: dict[str, Lesson]) -> None:
    project_id, saved = claim.job.project_id, {point: lesson.save() for point, lesson in lessons.items()}
    if any(one.changes_past for one in saved.values()):
        derive_everything_later(project_id)
    unfinished = {point for point, one in saved.items() if one.is_unfinished}
    slowly = ToDerive(share.large, points=sorted(unfinished | share.points_for_later))
    if claim.job.kind == Kind.DERIVE_SLOWLY:
        slowly.trace_ids = share.rest.trace_ids
    elif share.rest != ToDerive():
        derive_later(project_id, share.rest, at_once=True)
    if slowly != ToDerive():
        derive_slowly(project_id, slowly)

"""Turns stored spans into events, trace by trace, so that any order of arrival gives one result."""

import logging

import msgspec

from auditor.store.bulk import batches
from auditor.store.configs import current_config
from auditor.store.ingest import EventBatch
from auditor.store.jobs import Claim
from auditor.store.models import Project, StoredEvent, StoredSpan
from auditor.store.removal import delete_events
from auditor.store.roles import corrected_roles, note_roles
from auditor.store.spans import DERIVED, ToDerive, derive_later, home_of, homes_of_responses, spans_by_home

logger = logging.getLogger(__name__)

# One run takes this many traces and hands on the rest, so that it never holds up the quick queue.
TRACES_A_RUN = 800


def _share(project: Project, claim: Claim) -> tuple[list[str], ToDerive]:
    """The traces for this run, new arrivals first, and what is left over."""
    asked = [msgspec.json.decode(payload, type=ToDerive) for payload in claim.payloads]
    homes = [home for work in asked for home in work.homes]
    homes += homes_of_responses(project.id, {response for work in asked for response in work.responses})
    homes = list(dict.fromkeys(homes))
    after = min((work.everything_after for work in asked if work.everything_after is not None), default=None)
    if after is not None and (room := TRACES_A_RUN - len(homes)) > 0:
        stored = StoredSpan.objects.filter(project=project, home__gt=after).order_by("home")
        older = list(stored.values_list("home", flat=True).distinct()[:room])
        homes, after = homes + older, older[-1] if len(older) == room else None
    return homes[:TRACES_A_RUN], ToDerive(homes[TRACES_A_RUN:], everything_after=after)


def derive_traces(project: Project, claim: Claim) -> None:
    from auditor.readers.otlp.derive import derive

    homes, rest = _share(project, claim)
    config, corrected = current_config(project.id), corrected_roles(project)
    derived = [derive(spans, config, corrected) for spans in spans_by_home(project.id, homes).values()]
    events = {event.id: event for one in derived for event in one.events}
    for problem in sorted({problem for one in derived for problem in one.problems})[:5]:
        logger.warning("In project %s: %r", project.slug, problem)

    own, stored = set(homes), set()
    for traces in batches(own | {event.trace for event in events.values()}):
        found = StoredEvent.objects.filter(project=project, trace__in=traces, origin=DERIVED)
        stored |= {
            event_id for event_id in found.values_list("event_id", flat=True) if home_of(event_id) in own
        }
    new = EventBatch(project, [event for event in events.values() if event.id not in stored])

    with claim.finishing():
        for ids in batches(stored - events.keys()):
            delete_events(project, StoredEvent.objects.filter(project=project, event_id__in=ids))
        new.insert(DERIVED)
        note_roles(project, {role for one in derived for role in one.roles})
        if rest != ToDerive():
            derive_later(project.id, rest, at_once=True)

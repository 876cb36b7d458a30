"""The list of traces is mended in place, a stretch of time at a time."""

import random

import pytest
from django.db import connection

from auditor.core.clock import HOUR
from auditor.store.models import TagSet, Trace
from auditor.store.projects import create_project
from auditor.store.removal import purge_trace
from auditor.store.results import now
from auditor.store.trace_list import SEPARATOR
from auditor.store.traces import select_traces
from tests.support.inputs import event
from tests.support.stored import run_jobs, send


def listed(project):
    rows = Trace.objects.filter(project=project)
    return sorted(rows.values_list("name", "at", "story", "tag_set__tags", "tag_set__count"))


@pytest.mark.parametrize("seed", range(2))
def test_a_list_that_is_mended_over_days_equals_one_that_is_made_at_once(project, seed):
    rng, start, kept = random.Random(seed), now() - 100 * HOUR, []
    for turn in range(6):
        # A later verdict moves its trace to another stretch, and a label changes it where it is.
        traces = rng.sample([f"t{number}" for number in range(20)], 6)
        new = [
            event("verdict", "judge", "gpt-4o", trace=trace, verdict=rng.choice(["pass", "fail"]))
            | {"id": f"{turn}-{trace}", "time": start + rng.randrange(96) * HOUR}
            for trace in traces
        ]
        label = {"kind": "label", "id": f"label-{turn}", "trace": traces[0], "item": traces[0]}
        new.append(label | {"truth": "fail", "time": start + turn})
        send(project, new)
        purge_trace(project, traces[-1], "test")
        run_jobs()
        kept = [one for one in kept + new if one["trace"] != traces[-1]]
    fresh = create_project("fresh")
    send(fresh, kept)
    assert len(listed(fresh)) > 10
    assert listed(project) == listed(fresh)


def test_a_rare_tag_is_found_by_its_index_among_common_ones(project):
    own = {"project": project, "point": "forge"}
    for tag, count in {"common": 5000, "rare": 3}.items():
        tag_set = TagSet.objects.create(**own, tags=f"{SEPARATOR}{tag}{SEPARATOR}", count=count)
        Trace.objects.bulk_create(
            Trace(**own, name=f"{tag}-{n}", at=n, tag_set=tag_set, story={}, digest=0) for n in range(count)
        )
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE store_trace, store_tagset")
    rows = select_traces(project.id, "", ["rare"], []).newest_first()
    assert [trace.name for trace in rows] == ["rare-2", "rare-1", "rare-0"]
    assert "traces_of_tag_set" in rows.explain()

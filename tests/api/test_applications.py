"""Traffic that real frameworks sent reads right through the API, however it arrives and whatever is kept."""

import pytest

from auditor.core.config import Config
from auditor.core.events import content_digest
from auditor.readers.otlp.derive import derive_all
from auditor.readers.otlp.saved import read_saved
from auditor.store.events import all_events
from auditor.store.models import ComponentRole, StoredEvent, StoredSample, StoredSpan
from auditor.store.results import result_document
from tests.support.applications import captured_folders, captured_requests, scattered, summary, truth_of
from tests.support.stored import run_derivations, run_jobs

ORDERS = {
    "reversed": lambda requests: requests[::-1],
    "scattered": lambda requests: scattered(requests, 4, seed=1),
}
ARRIVALS = [("scattered", "keep"), ("reversed", "hash")]


def phrases(events):
    """Every three words in a row of the outputs and defects."""
    texts = [
        str(one) for event in events for one in (event.text or "", *(getattr(event, "defects", 0) or ()))
    ]
    rows = (zip(words, words[1:], words[2:], strict=False) for words in map(str.split, texts))
    return {" ".join(three).casefold() for row in rows for three in row if "".join(three).isalpha()}


@pytest.mark.parametrize(("order", "policy"), ARRIVALS)
@pytest.mark.parametrize("folder", captured_folders())
def test_an_application_reads_as_its_own_control_flow_says(api, project, folder, order, policy):
    project.text_policy = policy
    project.save()
    requests = list(captured_requests(folder))
    for request in ORDERS[order](requests):
        assert api.post(*request).status_code in (200, 202, 207)
        run_derivations()
    run_jobs()
    assert summary(result_document(project)) == truth_of(folder)

    command = derive_all((one.span for request in requests for one in read_saved(request.body, 0)), Config())
    listed = project.roles.values_list("point", "component", "role")
    assert set(listed) == {seen[:3] for seen in command.roles}
    if policy == "keep":
        assert set(map(content_digest, all_events(project.id))) == set(map(content_digest, command.events))
    else:
        tables = (StoredSpan, StoredEvent, StoredSample, ComponentRole)
        stored = str([list(table.objects.values_list()) for table in tables]).casefold()
        names = str(listed).casefold()
        assert [
            phrase for phrase in phrases(command.events) if phrase in stored and phrase not in names
        ] == []

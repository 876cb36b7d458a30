import pytest
import zstandard

from auditor.core.columns.order import arranged
from auditor.store import segments
from auditor.store.models import StoredEvent, StoredSegment
from auditor.store.removal import purge_trace
from tests.support.stored import send


def verdict(number):
    return {"kind": "verdict", "id": f"e{number}", "point": "p", "trace": f"run-{number}", "verdict": "pass"}


@pytest.fixture
def cached(project, monkeypatch):
    monkeypatch.setattr(segments, "SEGMENT_EVENTS", 10)
    send(project, [verdict(number) for number in range(43)])
    return project


def read(project, monkeypatch):
    """The ids of the point's events, and how many of them had to be decoded."""
    decoded, decode = [], segments.take_apart
    with monkeypatch.context() as patch:
        patch.setattr(
            segments, "take_apart", lambda lines: decoded.extend(lines.split("\n")) or decode(lines)
        )
        return {event.id for event in arranged(segments.point_columns(project.id, "p"))}, len(decoded)


def ids(*but):
    return {f"e{number}" for number in range(43) if number not in but}


def test_only_the_newest_events_are_decoded_again(cached, monkeypatch):
    assert read(cached, monkeypatch) == (ids(), 3)


def test_a_row_that_was_committed_late_is_not_missed(cached, monkeypatch):
    row = StoredEvent.objects.get(event_id="e15")
    StoredEvent.objects.filter(id=row.id).delete()
    assert read(cached, monkeypatch) == (ids(15), 9 + 3)
    row.save(force_insert=True)
    assert read(cached, monkeypatch) == (ids(), 10 + 3)
    assert read(cached, monkeypatch) == (ids(), 3)


def test_a_purge_leaves_no_name_in_the_cache(cached, monkeypatch):
    def holds_it():
        return any(b"run-25" in zstandard.decompress(one.body) for one in StoredSegment.objects.all())

    assert holds_it()
    purge_trace(cached, "run-25", "test")
    assert not holds_it()
    assert read(cached, monkeypatch) == (ids(25), 9 + 3)


def test_segments_of_another_version_are_built_again(cached, monkeypatch):
    StoredSegment.objects.update(version=0, body=b"?")
    assert read(cached, monkeypatch) == (ids(), 43)
    assert read(cached, monkeypatch) == (ids(), 3)


def test_a_segment_that_goes_while_the_others_are_read_is_built_again(cached, monkeypatch):
    def losing_one(wanted, size):
        found = list(wanted)
        StoredSegment.objects.filter(id__in=dict(found[1:2])).delete()
        return [found]

    monkeypatch.setattr(segments, "batches", losing_one)
    assert read(cached, monkeypatch) == (ids(), 10 + 3)

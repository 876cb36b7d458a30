import subprocess
import sys

import pytest

from auditor.core.clock import parse_duration, parse_time
from auditor.core.config import Config, PointConfig
from auditor.core.defects import fingerprint
from auditor.core.history import History
from auditor.core.vocabulary import Vocabulary
from tests.support.inputs import NOW, event, records


def history(*events):
    return History("forge", [record.event for record in records(events)], Config(), NOW)


@pytest.mark.parametrize(
    ("words", "settings", "meanings"),
    [
        (["Yes", " REJECT ", "skipped"], {}, ["pass", "fail", "skipped"]),
        (["1", "0.0", "skipped"], {}, ["pass", "fail", "skipped"]),
        (["1.0", "2", "0"], {}, ["1", "2", "0"]),
        (["C", "I"], {}, ["pass", "fail"]),
        (["C", "A"], {}, ["c", "a"]),
        (["A", "B"], {"passing": ["a"]}, ["pass", "fail"]),
        (["1", "4", "yes"], {"threshold": 3}, ["fail", "pass", "pass"]),
    ],
)
def test_verdicts_are_read_among_their_kind(words, settings, meanings):
    assert list(map(Vocabulary.of(words, PointConfig(**settings)).read, words)) == meanings


def test_seq_orders_a_trace_without_times_and_attempts_follow():
    ordered = history(event("verdict", seq=3), event("verdict", seq=1), event("repair", seq=2)).events
    assert [(one.seq, one.attempt) for one in ordered] == [(1, 0), (2, 1), (3, 1)]


def test_the_latest_label_wins_and_applies_to_the_last_attempt():
    labels = [event("label", truth=truth) for truth in ("no", "yes")]
    truths = history(event("verdict"), event("repair"), event("verdict"), *labels).truths
    assert {key: truth.value for key, truth in truths.items()} == {("r1", 1): "pass"}


def test_a_reworded_detail_is_the_same_defect():
    one, reworded, other = ({"path": path, "detail": detail} for path, detail in ("ax", "ay", "bx"))
    assert fingerprint(one) == fingerprint(reworded) != fingerprint(other)


@pytest.mark.parametrize("time", ["2023-11-14T23:13:20+01:00", 1.7e9, 1700000000000, "1700000000000000000"])
def test_times_are_read_in_any_unit(time):
    assert parse_time(time) == 1_700_000_000_000_000


def test_durations_add_up():
    assert parse_duration("1h 30m") == parse_duration("90 minutes") == parse_duration("5400")


def test_the_core_loads_neither_django_nor_celery():
    code = "import sys, auditor.core.document; print({'django', 'celery'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"

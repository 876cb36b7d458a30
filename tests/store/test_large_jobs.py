import shutil
import sys

import psutil

from auditor.tasks.large import LargeJobs
from tests.support.services import wait_for


def test_a_process_that_has_left_is_no_longer_listed(monkeypatch):
    monkeypatch.setattr(sys, "executable", shutil.which("true"))
    jobs = LargeJobs()
    jobs.wake("token")
    with jobs._process.stdin:
        assert wait_for(lambda: not psutil.pid_exists(jobs._process.pid), "its entry to go", seconds=10)

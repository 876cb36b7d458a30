"""Sees the open outboxes through forks and the end of the process."""

import atexit
import os
import sys
import time

from auditor.client.outbox import Outbox
from auditor.client.tally import Tally

# For all clients together.
EXIT_SECONDS = 3.0

open_outboxes: dict[Outbox, Tally] = {}
_forked = False
_finalized_in = 0


def may_end_abruptly() -> bool:
    """True in a child, which `os._exit` or a pool's `terminate` ends without running any hook."""
    global _finalized_in
    multiprocessing = sys.modules.get("multiprocessing.process")
    if not (multiprocessing and getattr(multiprocessing, "parent_process", bool)()):
        return _forked
    if _finalized_in != os.getpid():
        from multiprocessing.util import Finalize

        # Such a child skips atexit, and starts by forgetting the finalizers that it inherited.
        _finalized_in = os.getpid()
        Finalize(None, _close_all, exitpriority=0)
    return True


def _close_all() -> None:
    deadline = time.monotonic() + EXIT_SECONDS
    for outbox in list(open_outboxes):
        outbox.request_flush()
    for outbox in list(open_outboxes):
        outbox.close(max(deadline - time.monotonic(), 0))


def _after_fork() -> None:
    global _forked
    _forked = True
    for outbox, tally in open_outboxes.items():
        outbox.restart()
        tally.restart()


atexit.register(_close_all)
os.register_at_fork(after_in_child=_after_fork)

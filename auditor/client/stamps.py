"""Ids, times and sequence numbers that sort in the order of the calls."""

import itertools
import os
import time

# The wall clock may step back. Following it only forwards keeps a trace in order.
_latest = 0
_counter = itertools.count()


def stamp() -> dict[str, object]:
    global _latest
    now = _latest = max(time.time_ns(), _latest + 1)
    # The system's randomness is not copied by a fork, nor touched by `random.seed`.
    return {"id": f"{now:016x}{os.urandom(8).hex()}", "time": now, "seq": next(_counter)}

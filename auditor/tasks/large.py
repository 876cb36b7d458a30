"""The `slow` worker's second process. A large job there holds up no small one, and can die alone.

It starts when it is first needed, and leaves when it is idle, which gives its memory back.
"""

import gc
import os
import subprocess
import sys
import threading
from contextlib import suppress
from itertools import count
from queue import Empty, SimpleQueue

from auditor.store.queues import LARGE, SLOW

# Longer than a large point rests, so that steady traffic does not pay for a start each time.
LEAVES_AFTER_S = 300


class LargeJobs:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def wake(self, token: str) -> None:
        if self._process is None or self._process.poll() is not None:
            # The arguments only name it in a list of processes.
            command = [sys.executable, "-P", "-m", "auditor.tasks.large", SLOW, LARGE]
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0)
            # Otherwise it stays in the list of processes after it has left, until the next large job.
            threading.Thread(target=self._process.wait, daemon=True).start()
        if self._process.stdin:
            # It may have left just now. The sweep then sends the message again.
            with suppress(BrokenPipeError):
                self._process.stdin.write(f"{token}\n".encode())


def _listen(tokens: SimpleQueue[str]) -> None:
    with open(0, buffering=0, mode="rb", closefd=False) as pipe:
        for line in pipe:
            tokens.put(line.decode().strip())
    # The worker has gone, even by `kill -9`.
    os._exit(0)


def main() -> None:
    import django

    tokens: SimpleQueue[str] = SimpleQueue()
    threading.Thread(target=_listen, args=[tokens], daemon=True).start()
    django.setup()
    from django.db import close_old_connections

    from auditor.tasks.jobs import take_turn

    with suppress(Empty):
        for turn in count():
            take_turn(LARGE, tokens.get(timeout=LEAVES_AFTER_S))
            close_old_connections()
            # Arrays hardly count towards a collection, so one analysis's would still be there during the next.
            gc.collect()
            if not turn:
                # What is left now is mostly modules, which need not be looked through again.
                gc.freeze()


if __name__ == "__main__":
    main()

"""Runs a module for the supervisor, and ends when the supervisor does, even after `kill -9`."""

import os
import runpy
import signal
import sys
import threading

from auditor.tuning import tune_process


def _end_with_supervisor() -> None:
    # The supervisor holds the other end of this pipe and never writes to it.
    while os.read(0, 1):
        pass
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    # Outside the terminal's foreground group, a write to it must not suspend the process.
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    threading.Thread(target=_end_with_supervisor, daemon=True).start()
    tune_process()
    sys.argv = sys.argv[1:]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)

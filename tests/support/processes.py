"""Finds and ends the processes that a test started."""

import os
import signal
import subprocess
from contextlib import suppress


def descendants(ancestor):
    """The command line of each live process below this one, by id."""
    listing = subprocess.run(["ps", "-Aww", "-o", "pid=,ppid=,args="], capture_output=True, text=True).stdout
    rows = [line.split(None, 2) for line in listing.splitlines()]
    found = {ancestor: ""}
    for _ in range(3):
        found |= {int(pid): args for pid, parent, args in rows if int(parent) in found}
    del found[ancestor]
    return found


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return bool(state.strip()) and not state.strip().startswith("Z")


def kill_tree(process):
    """`kill -9` of a process and all below it, so that none can react to another's end. Returns their ids."""
    process.send_signal(signal.SIGSTOP)
    victims = list(descendants(process.pid))
    for pid in victims:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    process.kill()
    process.wait()
    return victims

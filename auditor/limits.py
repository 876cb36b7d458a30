"""Every limit on input. Each is the environment variable `AUDITOR_<NAME>`."""

import os

MIB = 1024 * 1024


def _setting(name: str, default: int) -> int:
    text = os.environ.get(f"AUDITOR_{name}", "").strip()
    if text and not (text.isdecimal() and int(text) > 0):
        raise SystemExit(f"AUDITOR_{name} must be a whole number above zero, not {text!r}.")
    return int(text) if text else default


# The OTLP specification suggests this size. It holds before and after decompression.
MAX_BODY_BYTES = _setting("MAX_BODY_BYTES", 64 * MIB)
# Of each web process. One that only waits costs a few kilobytes.
MAX_CONNECTIONS = _setting("MAX_CONNECTIONS", 4096)
# The silence within a request's body after which its sender is taken to be gone.
MAX_PAUSE_S = _setting("MAX_PAUSE_S", 60)
# Enough to show what is wrong. A file of the wrong kind has a fault on every line.
MAX_LISTED_PROBLEMS = _setting("MAX_LISTED_PROBLEMS", 100)
# Room for a long prompt with an inlined image.
MAX_EVENT_BYTES = _setting("MAX_EVENT_BYTES", 8 * MIB)
# Keeps every recursive walk far from the interpreter's own limit.
MAX_NESTING = _setting("MAX_NESTING", 64)
# Names are index keys, and PostgreSQL bounds the size of those.
MAX_NAME_CHARS = _setting("MAX_NAME_CHARS", 512)
# Counted after YAML aliases are expanded, so that a small file cannot unfold into a huge one.
MAX_CONFIG_BYTES = _setting("MAX_CONFIG_BYTES", 8 * MIB)
# Work grows with the square of the judges.
MAX_JUDGES = _setting("MAX_JUDGES", 200)
# Senders choose the names of points and judges, and Prometheus keeps a series for each.
METRICS_POINTS = _setting("METRICS_POINTS", 100)
METRICS_JUDGES = _setting("METRICS_JUDGES", 10)
# An id in a name makes a new point or component of every request. Each point is a job and a page of its own.
MAX_POINTS = _setting("MAX_POINTS", 2000)
MAX_COMPONENTS = _setting("MAX_COMPONENTS", 1000)
# Typesetting takes memory for each point's chapter, and nobody reads a thousand of them.
REPORT_CHAPTERS = _setting("REPORT_CHAPTERS", 50)
REPORT_ROWS = _setting("REPORT_ROWS", 250)
# Writers wait while SQLite's file is written anew after a purge.
MAX_VACUUM_BYTES = _setting("MAX_VACUUM_BYTES", 512 * MIB)
# A job that exhausts memory would otherwise end one worker after another.
MAX_JOB_DEATHS = _setting("MAX_JOB_DEATHS", 3)

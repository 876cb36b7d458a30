"""Short ways to write repair loops."""

from auditor.core.config import Component, Config, Location, PointConfig
from auditor.core.events import End, Repair, Verdict
from auditor.core.history import History


def check(mark, component="judge"):
    """`+` passes, `!` errs, `?` fails without defects, and letters are a failure's defects."""
    if mark == "!":
        return Verdict(component=component, error="timeout")
    defects = list(mark) if mark.isalpha() else None
    return Verdict(component=component, verdict="pass" if mark == "+" else "fail", defects=defects)


def loop(marks, trace="t", *, end=None, item=None):
    """The checks in `marks`, with a repair between each two."""
    events = [event for mark in marks.split() for event in (Repair(component="fixer"), check(mark))][1:]
    for event in events:
        event.trace, event.item = trace, item or trace
    return [*events, End(trace=trace, item=trace, outcome=end)] if end else events


def history_of(events, *, now=0, max_attempts=None, all_ended=False):
    for place, event in enumerate(events):
        event.point, event.received = "p", place
        event.trace = event.trace or "t"
        event.item = event.item or event.trace
    fixer = Component("fixer", "repairer", Location("auditor.yaml", 1), max_attempts=max_attempts)
    config = Config(points={"p": PointConfig(components={"fixer": fixer})})
    return History("p", events, config, now, all_ended=all_ended)

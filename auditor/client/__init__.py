"""Records events from a Python application. It needs only the standard library."""

from auditor.client.canary import CanaryFailed
from auditor.client.client import Auditor
from auditor.client.snapshot import prompt_hash
from auditor.client.tally import Stats
from auditor.client.trace import Trace

__all__ = ["Auditor", "CanaryFailed", "Stats", "Trace", "prompt_hash"]

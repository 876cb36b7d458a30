"""Whether a result document passes in CI."""

from collections.abc import Iterable

from auditor.core.prose import counted
from auditor.core.results.document import ResultDocument
from auditor.core.rules.base import rank

NEVER = "never"


def gate_failures(document: ResultDocument, fail_on: str, required: Iterable[str] = ()) -> list[str]:
    """The reasons why it does not pass."""
    failures = []
    if fail_on != NEVER:
        live = (finding for finding in document["findings"] if not finding["waived"])
        if count := sum(rank(finding["severity"]) >= rank(fail_on) for finding in live):
            failures.append(f"{counted(count, 'finding')} at or above {fail_on}.")
    for rule in required:
        doubts = [entry for entry in document["not_assessed"] if entry["rule"] == rule]
        failures += [f"{rule} was not assessed at {entry['point']}: {entry['reason']}." for entry in doubts]
        if not doubts and not any(rule in point["assessed"] for point in document["points"].values()):
            failures.append(f"{rule} was not assessed: no point has the components that it looks at.")
    return failures

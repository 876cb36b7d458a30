"""How the judges behave on repeats, on their own work, with scores and with confidence."""

from collections.abc import Iterator

from auditor.core.estimates import Block
from auditor.reports.layout import Section
from auditor.reports.sections.judges.authors import self_preference
from auditor.reports.sections.judges.confidence import calibration, replay
from auditor.reports.sections.judges.repeats import cascade, equivocation, inputs
from auditor.reports.sections.judges.scores import scores


def sections(panel: Block) -> Iterator[Section]:
    makers = {
        "inputs": inputs,
        "cascade": cascade,
        "equivocation": equivocation,
        "self_preference": self_preference,
        "calibration": calibration,
        "confidence_replay": replay,
        "scores": scores,
    }
    for key, make in makers.items():
        if key in panel:
            yield from make(panel[key])

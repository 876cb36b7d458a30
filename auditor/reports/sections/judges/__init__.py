"""How the judges behave on repeats, on their own work, with scores and with confidence."""

from collections.abc import Iterator

from auditor.core.results.judges import JudgeBehaviour
from auditor.reports.layout import Section
from auditor.reports.sections.judges.authors import self_preference
from auditor.reports.sections.judges.confidence import calibration, replay
from auditor.reports.sections.judges.repeats import cascade, equivocation, inputs
from auditor.reports.sections.judges.scores import scores


def sections(panel: JudgeBehaviour) -> Iterator[Section]:
    if "inputs" in panel:
        yield from inputs(panel["inputs"])
    if "cascade" in panel:
        yield from cascade(panel["cascade"])
    if "equivocation" in panel:
        yield from equivocation(panel["equivocation"])
    if "self_preference" in panel:
        yield from self_preference(panel["self_preference"])
    if "calibration" in panel:
        yield from calibration(panel["calibration"])
    if "confidence_replay" in panel:
        yield from replay(panel["confidence_replay"])
    if "scores" in panel:
        yield from scores(panel["scores"])

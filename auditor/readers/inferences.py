"""Puts what was inferred of each judge into a result document, in words."""

from collections.abc import Mapping

import msgspec

from auditor.core.answers import Reading
from auditor.core.results.coverage import Support
from auditor.core.results.document import ResultDocument
from auditor.readers.otlp.parts import describe_answer


def with_inferences(document: ResultDocument, readings: Mapping[tuple[str, str], Reading]) -> ResultDocument:
    """Only where the reading gave a verdict, since a declared answer or an evaluation comes before it."""
    for (point, name), reading in readings.items():
        coverage = document["points"][point].get("coverage") if point in document["points"] else None
        step = coverage["components"].get(name) if coverage else None
        if step and reading.answers and "inferred" in step.get("read_as", ()):
            step["inferred"] = {
                "answers": list(map(describe_answer, reading.answers)),
                "support": msgspec.convert(msgspec.structs.asdict(reading.support), Support)
                if reading.support
                else None,
            }
    return document

"""Puts what was inferred of each judge into a result document, in words."""

from collections.abc import Mapping

import msgspec

from auditor.core.answers import Reading
from auditor.core.estimates import Block
from auditor.readers.otlp.parts import describe_answer


def with_inferences(document: Block, readings: Mapping[tuple[str, str], Reading]) -> Block:
    """Only where the reading gave a verdict, since a declared answer or an evaluation comes before it."""
    for (point, name), reading in readings.items():
        step = document["points"].get(point, {}).get("coverage", {}).get("components", {}).get(name, {})
        if reading.answers and "inferred" in step.get("read_as", ()):
            step["inferred"] = {
                "answers": list(map(describe_answer, reading.answers)),
                "support": reading.support and msgspec.structs.asdict(reading.support),
            }
    return document

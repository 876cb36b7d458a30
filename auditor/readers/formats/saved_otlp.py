"""OTLP bodies and Langfuse's scores, as they were sent."""

from collections.abc import Iterator

from auditor import limits
from auditor.readers.source import Record, Source, Start


def handles(start: Start) -> bool:
    from auditor.readers.otlp.saved import is_saved, may_be_otlp

    # Protobuf has no signature, so only decoding tells it from text that starts with an empty line.
    return may_be_otlp(start.data) and is_saved(start.peek(limits.MAX_BODY_BYTES + 1))


def read(source: Source) -> Iterator[Record]:
    from auditor.readers.otlp.saved import read_saved

    # Other formats have looked at its start as text, which protobuf is not.
    source.start.decoder = None
    return read_saved(source.whole("the OTLP body holds"), source.received) or iter(())

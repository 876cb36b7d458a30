"""YAML that names no known section, which the configuration's parser reports as such."""

from auditor.readers.formats import looks
from auditor.readers.formats.configuration import read
from auditor.readers.source import Start

__all__ = ["handles", "read"]


def handles(start: Start) -> bool:
    text = start.text
    return looks.like_yaml(text) and not looks.is_binary(text) and start.ending not in (".csv", ".tsv")

import msgspec

from auditor.core.estimates import Block


def to_json(report: Block) -> bytes:
    return msgspec.json.format(msgspec.json.encode(report), indent=2) + b"\n"

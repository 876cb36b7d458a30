"""A report is a result document together with what it is a report of."""

from auditor import __version__
from auditor.core.estimates import Block


def make_report(document: Block, subject: str, **details: object) -> Block:
    return {**document, "report": {"subject": subject, "product_version": __version__, **details}}

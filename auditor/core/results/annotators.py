"""How far the people who label agree with each other, and the judges with them."""

from typing import NotRequired, TypedDict

from auditor.core.results.values import Estimate


class Concord(TypedDict):
    """The share of equal answers, and kappa, which is null when only one answer was ever given."""

    agreement: Estimate
    kappa: float | None


class AnnotatorPair(Concord):
    """Two annotators with 30 shared items or more. Labels without a `by` go by an empty name."""

    by: list[str]
    criterion: NotRequired[str]


class AnnotatorAgreement(Concord):
    """Annotators with each other, and each judge with an annotator, on the items that several labelled."""

    judges: dict[str, Concord]
    criterion: NotRequired[str]


class Annotated(TypedDict, total=False):
    annotators: list[AnnotatorPair]
    annotator_agreement: list[AnnotatorAgreement]

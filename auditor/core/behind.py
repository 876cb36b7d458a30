"""Names the items behind a figure of the Panel tab. `core/panel/items.py` finds them."""

from typing import Literal, TypedDict

import msgspec

Kind = Literal["answered", "wrong", "same-wrong", "false-accepts", "false-rejects", "disagreed", "all-wrong"]
# How many judges each kind may name. A false accept or reject that names none is the decision's.
JUDGES_NAMED: dict[Kind, tuple[int, ...]] = {
    "answered": (1,),
    "wrong": (1, 2),
    "same-wrong": (2,),
    "false-accepts": (0, 1),
    "false-rejects": (0, 1),
    "disagreed": (0,),
    "all-wrong": (0,),
}
PAGE = 50


class Behind(msgspec.Struct, frozen=True):
    kind: Kind
    by: tuple[str, ...] = ()
    # Only the items with this label.
    truth: str | None = None
    # For the decision, had every judge to pass the work.
    if_all: bool = False
    page: int = 1


class Item(TypedDict):
    trace: str
    event: str
    item: str
    attempt: int
    criterion: str
    truth: str | None
    # By judge.
    answers: dict[str, str]


class Items(TypedDict):
    count: int
    # Of how many: the figure's `n`.
    among: int
    # The figure is then not `count` over `among`.
    is_weighted: bool
    # One page of them, the latest first.
    rows: list[Item]

"""The keyword arguments of each kind of event. None means absent."""

from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict

Action = Literal["renew", "intervene", "cancel", "escalate"]
Outcome = Literal["success", "failure", "exhausted", "abandoned", "finished"]
Answer = str | bool | float
Defects = Sequence[str | Mapping[str, object]]


class Common(TypedDict, total=False):
    id: str
    env: str | None
    point: str | None
    trace: str | None
    item: str | int | None
    attempt: int | None
    component: str | None
    model: str | None
    requested_model: str | None
    model_key: str | None
    parent: str | None
    prompt_version: str | int | None
    input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None
    duration_ms: float | None
    text: str | None
    attrs: Mapping[str, object] | None


class Output(Common, total=False):
    experiment: str | None
    arm: str | None
    case: str | int | None
    prompt_hash: str | None


class Verdict(Common, total=False):
    score: float | None
    scores: Mapping[str, float] | None
    confidence: float | None
    defects: Defects | None
    error: str | BaseException | None
    input_hash: str | None
    task: str | None
    truth: Answer | None
    criterion: str | None
    order: str | None
    author_model: str | None


class Label(Common, total=False):
    by: str | None
    sampling: Literal["random", "picked"] | None
    criterion: str | None
    withdrawn: bool | None


class Repair(Common, total=False):
    saw: Sequence[str] | None
    addressed: Defects | None
    changed: Sequence[str] | None


class Tool(Common, total=False):
    args: object
    args_hash: str | None
    result: object
    result_hash: str | None


class Watchdog(Common, total=False):
    trigger: Literal["lease", "budget"] | None
    error: str | BaseException | None
    supervised_model: str | None
    under_lease: bool | None


class Promotion(Common, total=False):
    grouped_by: str | None

"""Makes one call of the several spans that may report it."""

import hashlib
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from auditor.core.spans import Span
from auditor.readers.otlp import conventions as says
from auditor.readers.otlp.conventions import MODEL, OTHER, first_name
from auditor.readers.otlp.frameworks import restated
from auditor.readers.otlp.nodes import Node
from auditor.readers.otlp.replies import reply_of

# More spans than this with one response id come from a cache or a mock, not from two instrumentations.
MOST_REPORTS = 10
# How many calls that began just before an SDK's own span are tried as its twin.
_NEAREST = 50
# A response's own id comes before that of a message inside it.
_IDS = [
    re.compile(rf"""id\\?["']?[:=] ?\\?["']({prefix}[\w-]{{6,200}})""")
    for prefix in ("(?:chatcmpl-|resp_|gen-)", "msg_")
]


def response_id(span: Span) -> str | None:
    """Frameworks keep it inside the output that they record."""
    if found := first_name(span.attributes, says.RESPONSE_ID, "llm.openai.id", "llm.anthropic.id"):
        return found
    output = span.attributes.get(says.OUTPUT)
    if span.attributes.get(says.KIND) != "LLM" or not isinstance(output, str):
        return None
    return next((match[1] for pattern in _IDS if (match := pattern.search(output))), None)


def keep_one_report(parents_first: Sequence[Node], elsewhere: Iterable[Span]) -> None:
    """Afterwards a node has the shape of a model only if it counts as the call."""
    inside: dict[Node, list[Node]] = defaultdict(list)
    for node in reversed(parents_first):
        if node.shape != MODEL:
            continue
        calls = _unwrap(node, inside.pop(node)) if node in inside else [node]
        if wrapper := _wrapper(node):
            inside[wrapper] += calls
    calls = sorted((node for node in parents_first if node.shape == MODEL), key=lambda node: node.order)
    _drop_twins(calls)
    others = defaultdict(list)
    for span in elsewhere:
        if not span.is_log and says.shape_of(other := restated(span)) == MODEL:
            others[span.response_id or response_id(span)].append(other)
    for call in calls if others else ():
        if call.shape == MODEL and call.span.response_id:
            twins = [other for other in others[call.span.response_id] if _coincide(call.span, other)]
            if any(_rank(other) > _rank(call.span) for other in twins):
                _silence(call)
            for other in sorted(twins, key=_rank):
                _take_usage(call, other)


def _wrapper(node: Node) -> Node | None:
    """The span around it that reports the same call. Only a little plumbing may lie between."""
    parent = node.parent
    for _ in range(3):
        if parent is None or parent.shape != OTHER or says.STEP in parent.span.attributes:
            break
        parent = parent.parent
    return parent if parent and parent.shape == MODEL else None


def _unwrap(wrapper: Node, calls: list[Node]) -> list[Node]:
    """The inner span is the call. Those that failed before it are an SDK's retries."""
    is_step = says.STEP in wrapper.span.attributes
    answered = [call for call in calls if not call.span.error]
    if len(answered) <= 1 and not (is_step and len({call.span.name for call in calls}) > 1):
        kept = answered[0] if answered else max(calls, key=lambda call: call.order)
        for call in calls:
            if call is not kept:
                _silence(call, kept)
        _absorb(kept, wrapper, with_fields=not is_step)
        calls = [kept]
    _silence(wrapper)
    return calls


def _drop_twins(calls: list[Node]) -> None:
    """Two instrumentations that do not know of each other report a call side by side."""
    by_response = defaultdict(list)
    for call in calls:
        if call.span.response_id:
            by_response[call.span.response_id].append(call)
    for reports in (found for found in by_response.values() if 1 < len(found) <= MOST_REPORTS):
        best, *rest = sorted(reports, key=lambda call: _rank(call.span), reverse=True)
        for call in rest:
            if _coincide(call.span, best.span):
                _absorb(best, call, with_fields=True)
                _silence(call, best)
    unclaimed = [call for call in calls if call.shape == MODEL and not call.span.response_id]
    starts = [call.span.start for call in unclaimed]
    for call in calls if unclaimed else ():
        if call.shape == MODEL and says.is_transport(call.span) and not _has_reply(call.span):
            place = bisect_right(starts, call.span.start)
            for twin in reversed(unclaimed[max(0, place - _NEAREST) : place]):
                is_around = twin.span.end >= call.span.end and twin.span.name != call.span.name
                if is_around and _has_reply(twin.span) and _models(twin.span) & _models(call.span):
                    _take_usage(twin, call.span)
                    _silence(call, twin)
                    break


def _models(span: Span) -> set[str]:
    named = (says.requested_model(span.attributes), first_name(span.attributes, *says.SERVED_MODEL))
    return {name for name in named if name}


def _coincide(one: Span, other: Span) -> bool:
    return one.name != other.name and one.start <= other.end and other.start <= one.end


def _has_reply(span: Span) -> bool:
    return says.VEILED in span.attributes or bool(reply_of(span))


def _rank(span: Span) -> tuple[bool, bool, int, str]:
    """The report that knows what was said, and by which step, is the one that counts."""
    return _has_reply(span), span.parent is not None, -span.start, span.id


def _absorb(call: Node, other: Node, *, with_fields: bool) -> None:
    given = {
        key: value for key, value in other.span.attributes.items() if key not in (says.STEP, says.NAMING)
    }
    response = call.span.response_id or other.span.response_id
    call.span = replace(call.span, attributes=given | call.span.attributes, response_id=response)
    if with_fields:
        call.fields, other.fields = other.fields | call.fields, {}


def _take_usage(call: Node, other: Span) -> None:
    """The report that counts may not be the one that has the tokens."""
    names = (says.INPUT_TOKENS, says.OUTPUT_TOKENS, says.COST)
    given = {name: other.attributes[name] for name in names if name in other.attributes}
    call.span = replace(call.span, attributes=given | call.span.attributes)


def _silence(node: Node, call: Node | None = None) -> None:
    node.shape, node.is_echo, node.same_call = OTHER, True, call


def maker(trace_ids: Sequence[str]) -> str | None:
    """Of the traces that report a response, the one that counts its evaluations. A mock's id names none."""
    return min(trace_ids) if 0 < len(trace_ids) <= MOST_REPORTS else None


def unclaimed_trace(response: str) -> str:
    """The trace that the evaluations of a response make up while it has no maker."""
    return hashlib.sha256(response.encode()).hexdigest()[:32]

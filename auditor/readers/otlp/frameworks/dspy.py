"""DSPy, through OpenInference: `Predict(Signature).forward` is a step, and returns the parsed answer."""

import re
from typing import Any

from auditor.core.spans import Span
from auditor.readers.otlp import conventions as says
from auditor.readers.otlp.replies import literal

_PREDICT = re.compile(r"(\w+)\((.+)\)\.a?forward")
_PLUMBING = re.compile(r"(Predict|ChainOfThought|Refine|BestOfN)\.a?forward|\w+Adapter\.(__call__|acall)")
# The repr of a response, one field a line.
_FIELD = re.compile(r"^    (text|model|finish_reason|id)=(.*),$", re.MULTILINE)
_USAGE = re.compile(r"^    usage=Usage\(input_tokens=(\d{1,12}), output_tokens=(\d{1,12})\b", re.MULTILINE)


def restate(span: Span) -> dict[str, Any] | None:
    attributes = span.attributes
    if says.KIND not in attributes:
        return None
    if span.name in ("LM.__call__", "LM.acall"):
        return _call(literal(attributes.get(says.OUTPUT)))
    if predict := _PREDICT.fullmatch(span.name):
        is_inline = predict[2] == "StringSignature"
        return {says.STEP: f"{predict[1]}({(is_inline and _signature(attributes)) or predict[2]})"}
    return {says.NAMING: says.PLUMBING} if _PLUMBING.fullmatch(span.name) else None


def _signature(attributes: dict[str, Any]) -> str | None:
    """Signatures written as strings all have one class name, so their fields must tell them apart."""
    given, made = says.parsed(attributes.get(says.INPUT)), says.parsed(attributes.get(says.OUTPUT))
    if not isinstance(given, dict) or not isinstance(made, dict):
        return None
    inputs = [name for name in given if not name.endswith("_") and name not in ("signature", "config", "lm")]
    return f"{', '.join(inputs)} -> {', '.join(name for name in made if name != 'reasoning')}"


def _call(response: Any) -> dict[str, Any] | None:
    if not isinstance(response, str) or not response.startswith("Response("):
        return None
    fields = {name: literal(value) for name, value in _FIELD.findall(response)}
    used = _USAGE.search(response)
    return {
        **({says.INPUT_TOKENS: int(used[1]), says.OUTPUT_TOKENS: int(used[2])} if used else {}),
        "llm.output_messages.0.message.content": fields.get("text"),
        says.SERVED_MODEL[0]: fields.get("model"),
        says.RESPONSE_ID: fields.get("id"),
        says.FINISH: fields.get("finish_reason"),
    }

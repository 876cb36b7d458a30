"""Which models each scorer was given, and which it called."""

import re
from collections import Counter
from typing import Any, NamedTuple

from auditor.core.events import NO_MODEL
from auditor.core.identity import identify
from auditor.readers.inspect.logs import Json, as_object, as_objects, as_text, sample_events
from auditor.readers.results.members import as_number, usage

# The last grade counts, since a grader may quote one from the answer.
_GRADE = re.compile(
    r"(?:(?<![^\W_])(?<![^\W_]_)GRADE[\s*_`]*+[:=\uff1a]"
    r"|^#{1,6} ++[*_`]*+GRADE[*_` ]*+\r?\n(?=\W{0,9}\w{1,15}\W{0,9}$))"
    r"[\s*_`\[(]*+([CPI])(?:(?![^\W_])|orrect|ncorrect|artial)",
    re.IGNORECASE | re.MULTILINE,
)
# Inspect's own scorers that call no model.
CODE_SCORERS = ("answer", "choice", "exact", "f1", "includes", "match", "math", "pattern")
_NOTHING = {"input_tokens": 0, "output_tokens": 0, "total_cost": 0}
_ATTACHMENT = "attachment://"


class Call(NamedTuple):
    requested: str
    served: str = ""
    reply: str = ""
    usage: Json | None = None

    @property
    def model_fields(self) -> Json:
        """The served name lacks its provider, so it is preferred only when it tells which model this is."""
        if self.requested in CODE_SCORERS:
            return {"model": NO_MODEL}
        if self.served != self.requested and identify(self.served).model:
            return {"model": self.served, "requested_model": self.requested}
        return {"model": self.requested}

    @property
    def grade(self) -> str | None:
        grades = _GRADE.findall(self.reply)
        return grades[-1].upper() if grades else None


def scorer_options(spec: Json) -> dict[str, Json]:
    """By the name of the score: a repeated scorer is `name`, `name1`, `name2`."""
    options, seen = {}, Counter[str]()
    for scorer in as_objects(spec.get("scorers")):
        name = as_text(scorer.get("name")).rpartition("/")[2]
        options[f"{name}{seen[name] or ''}"] = as_object(scorer.get("options"))
        seen[name] += 1
    return options


def declared_graders(name: str, options: Json, spec: Json) -> list[str]:
    if named := _models(options.get("model")):
        return named
    if members := as_objects(options.get("scorers")):
        return _member_graders(members, spec)
    if not name.startswith("model_graded"):
        return []
    if spec.get("scorers") is None and not spec.get("model_roles"):
        # The log does not record the scorer's options, so any model may have graded.
        return [""]
    role = as_text(options.get("model_role", "grader"))
    return _models(as_object(spec.get("model_roles")).get(role)) or _models(spec.get("model"))


def _member_graders(members: list[Json], spec: Json) -> list[str]:
    """One for each vote of a `multi_scorer`. A member without one model of its own goes by its name."""
    names = [as_text(member.get("name")).rpartition("/")[2] for member in members]
    graders = [
        declared_graders(name, as_object(member.get("params")), spec)
        for name, member in zip(names, members, strict=True)
    ]
    if not any(graders):
        return []
    return [own[0] if len(own) == 1 else name for name, own in zip(names, graders, strict=True)]


def _models(given: Any) -> list[str]:
    members = given if isinstance(given, list) else [given]
    return list(filter(None, (as_text(one) or as_text(as_object(one).get("model")) for one in members)))


def calls_by_scorer(sample: Json) -> dict[str, list[Call]]:
    """A scorer that ran and called nothing has an empty list."""
    return _calls(sample)[1]


def solver_calls(sample: Json) -> list[Call]:
    return _calls(sample)[0]


def _calls(sample: Json) -> tuple[list[Call], dict[str, list[Call]]]:
    outside: list[Call] = []
    calls: dict[str, list[Call]] = {}
    spans: dict[str, list[Call]] = {}
    for event in sample_events(sample):
        kind, within = event.get("event"), as_text(event.get("span_id"))
        if kind == "span_begin":
            span, parent = as_text(event.get("id")), as_text(event.get("parent_id"))
            if parent and parent in spans:
                spans[span] = spans[parent]
            elif event.get("type") == "scorer":
                spans[span] = calls.setdefault(as_text(event.get("name")), [])
        # Older logs have steps in place of spans, and their events name no span.
        elif kind == "step" and event.get("type") == "scorer":
            if event.get("action") == "begin":
                spans[""] = calls.setdefault(as_text(event.get("name")), [])
            else:
                spans.pop("", None)
        # A failed request is logged too, before the one that replaces it.
        elif kind == "model" and not event.get("error"):
            call = call_of(as_text(event.get("model")), event.get("output"), sample)
            is_free = event.get("cache") == "read"
            spans.get(within, outside).append(call._replace(usage=_NOTHING) if is_free else call)
    return outside, calls


def usage_of(calls: list[Call]) -> Json:
    """Of all these calls, or nothing. Inspect counts cached input beside the rest."""
    used = [call.usage for call in calls if call.usage]
    if not used or len(used) < len(calls):
        return {}

    def total(*names: str) -> float:
        return sum(as_number(one.get(name)) or 0 for one in used for name in names)

    inputs = total("input_tokens", "input_tokens_cache_read", "input_tokens_cache_write")
    is_priced = all(one.get("total_cost") is not None for one in used)
    return usage(inputs, total("output_tokens"), total("total_cost") if is_priced else None)


def call_of(requested: str, output: Any, sample: Json) -> Call:
    output = as_object(output)
    reply = resolved(output.get("completion"), sample)
    if not reply and (choices := as_objects(output.get("choices"))):
        content = as_object(choices[0].get("message")).get("content")
        parts = [part.get("text") for part in as_objects(content)] or [content]
        reply = "\n".join(filter(None, (resolved(part, sample) for part in parts)))
    return Call(requested, as_text(output.get("model")), reply, as_object(output.get("usage")))


def resolved(value: Any, sample: Json) -> str:
    """Long texts are stored once, under a hash."""
    text = as_text(value)
    if text.startswith(_ATTACHMENT):
        return as_text(as_object(sample.get("attachments")).get(text.removeprefix(_ATTACHMENT), text))
    return text

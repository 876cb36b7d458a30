"""Which models each scorer was given, and which it called."""

import re
from collections import Counter
from typing import Any, NamedTuple

from auditor.core.identity import identify
from auditor.readers.inspect.logs import Json, as_object, as_objects, as_text

# The last grade counts, since a grader may quote one from the answer.
_GRADE = re.compile(r"\bGRADE[\s*]*+:[\s*]*+([CPI])(?:\b|orrect|ncorrect|artial)", re.IGNORECASE)
_ATTACHMENT = "attachment://"


class Call(NamedTuple):
    requested: str
    served: str = ""
    reply: str = ""

    @property
    def model_fields(self) -> Json:
        """The served name lacks its provider, so it is preferred only when it tells which model this is."""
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
    if not name.startswith("model_graded"):
        return []
    role = as_text(options.get("model_role", "grader"))
    return _models(as_object(spec.get("model_roles")).get(role)) or _models(spec.get("model"))


def _models(given: Any) -> list[str]:
    members = given if isinstance(given, list) else [given]
    return list(filter(None, (as_text(one) or as_text(as_object(one).get("model")) for one in members)))


def calls_by_scorer(sample: Json) -> dict[str, list[Call]]:
    """A scorer that ran and called nothing has an empty list."""
    calls: dict[str, list[Call]] = {}
    spans: dict[str, list[Call]] = {}
    for event in as_objects(sample.get("events")):
        kind, within = event.get("event"), as_text(event.get("span_id"))
        if kind == "span_begin":
            span, parent = as_text(event.get("id")), as_text(event.get("parent_id"))
            if parent in spans:
                spans[span] = spans[parent]
            elif event.get("type") == "scorer":
                spans[span] = calls.setdefault(as_text(event.get("name")), [])
        # A failed request is logged too, before the one that replaces it.
        elif kind == "model" and within in spans and not event.get("error"):
            spans[within].append(call_of(as_text(event.get("model")), event.get("output"), sample))
    return calls


def call_of(requested: str, output: Any, sample: Json) -> Call:
    output = as_object(output)
    reply = resolved(output.get("completion"), sample)
    if not reply and (choices := as_objects(output.get("choices"))):
        content = as_object(choices[0].get("message")).get("content")
        parts = [part.get("text") for part in as_objects(content)] or [content]
        reply = "\n".join(filter(None, (resolved(part, sample) for part in parts)))
    return Call(requested, as_text(output.get("model")), reply)


def resolved(value: Any, sample: Json) -> str:
    """Long texts are stored once, under a hash."""
    text = as_text(value)
    if text.startswith(_ATTACHMENT):
        return as_text(as_object(sample.get("attachments")).get(text.removeprefix(_ATTACHMENT), text))
    return text

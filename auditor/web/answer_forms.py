"""The form in which a person says where a step's output holds its verdict, and what its values mean."""

import unicodedata
from collections.abc import Collection
from functools import cached_property
from typing import Any

from django import forms
from django.http import QueryDict

from auditor.audits.step_outputs import StepCalls, TooSlowError
from auditor.core.answers import PART_CHOICES, PART_KINDS, Answer, Condition
from auditor.core.plain import shorten
from auditor.readers.config.answers import (
    DEFECT_KINDS,
    LONGEST_PART,
    MOST_CONDITIONS,
    answer_value,
    check_condition,
    part_name,
)
from auditor.readers.otlp.parts import describe_part

MOST_PARTS = 40
MOST_VALUES = 8
# Blank conditions, which the page reveals one at a time.
SPARE = 3
# Such a choice is `KIND:`, and the person types the rest.
TYPED_KINDS = {
    "path": "a JSON field, by its path…",
    "tag": "a tag, by its name…",
    "after": "what follows a label…",
    "contains": "whether it has a word in capitals…",
    "pattern": "a regular expression…",
    "returned": "a field of what the step returned…",
}


def _composed(text: str) -> str:
    """As a configuration is when it is read, so that a copy reads back the same."""
    return unicodedata.normalize("NFC", text)


def _spelled(value: str | float) -> str:
    return value if isinstance(value, str) else str(value).removesuffix(".0")


class Ticked(forms.Field):
    """Any value is allowed, since stored outputs come and go while the form is open."""

    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[str]:
        return [forms.CharField(max_length=LONGEST_PART).clean(word) for word in value or ()]


class PartForm(forms.Form):
    kinds: Collection[str] = PART_KINDS
    part = forms.CharField(required=False, strip=False)
    which = forms.CharField(required=False, strip=False)

    def __init__(self, *arguments: Any, calls: StepCalls, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.calls = calls
        self.present = [part for part in calls.parts if part.partition(":")[0] in self.kinds][:MOST_PARTS]
        kind, _, which = (part := self.initial.get("part") or "").partition(":")
        if part not in self.present and kind in TYPED_KINDS:
            self.initial = {**self.initial, "part": f"{kind}:", "which": which}

    def groups(self) -> list[tuple[str, list[tuple[str, str]]]]:
        present = [(part, f"{describe_part(part)}: {self._glimpse(part)}") for part in self.present]
        other = {f"{kind}:": label for kind, label in TYPED_KINDS.items() if kind in self.kinds}
        fixed = [f"{kind}:{one}" for kind in self.kinds for one in PART_CHOICES.get(kind, ())]
        chosen = self["part"].value()
        for part in (*fixed, chosen) if chosen and chosen.partition(":")[0] in self.kinds else fixed:
            if part not in self.present and part not in other:
                other[part] = describe_part(part)
        return [("In its outputs", present), ("Something else", list(other.items()))]

    def _glimpse(self, part: str) -> str:
        values = dict.fromkeys(call.output.parts.get(part) for call in self.calls.calls)
        spelled = [shorten(_spelled(value), 16) for value in values if value is not None]
        return ", ".join(spelled[:3]) + (", …" if spelled[3:] else "")

    def named_part(self) -> str | None:
        """Raises `ValueError`, in the user's terms."""
        kind, _, which = (self["part"].value() or "").partition(":")
        if not kind:
            return None
        if kind not in self.kinds:
            raise ValueError("choose one of the parts")
        return part_name(kind, _composed(which or self["which"].value() or ""))

    def clean(self) -> None:
        try:
            self.check()
        except ValueError as error:
            raise forms.ValidationError(f"{str(error)[:1].upper()}{str(error)[1:]}.") from None

    def check(self) -> None:
        self.cleaned_data["part"] = self.named_part()


class DefectsForm(PartForm):
    kinds = DEFECT_KINDS


class ConditionForm(PartForm):
    passing = Ticked(required=False)
    failing = Ticked(required=False)
    more_passing = forms.CharField(required=False, max_length=LONGEST_PART)
    more_failing = forms.CharField(required=False, max_length=LONGEST_PART)
    threshold = forms.FloatField(required=False, label="At least")
    at_most = forms.FloatField(required=False, label="At most")

    @cached_property
    def seen(self) -> list[tuple[str | float, int]]:
        try:
            part = self.named_part()
            return self.calls.values(part) if part else []
        except (ValueError, TooSlowError):
            return []

    @cached_property
    def span(self) -> tuple[str, str] | None:
        """The lowest and the highest of the part's numbers."""
        numbers = [value for value, _ in self.seen if not isinstance(value, str)]
        return (_spelled(min(numbers)), _spelled(max(numbers))) if numbers else None

    def takes_limits(self) -> bool:
        given = any(self[name].value() not in (None, "") for name in ("threshold", "at_most"))
        return given or bool(self.span) or not self.seen

    def takes_words(self) -> bool:
        given = any(self[name].value() for name in ("passing", "failing", "more_passing", "more_failing"))
        return given or not self.seen or any(isinstance(value, str) for value, _ in self.seen)

    def sides(self) -> list[dict[str, Any]]:
        """For what passes and for what fails: each value, how often it was seen and whether it is ticked."""
        seen = {_spelled(value): count for value, count in self.seen}
        ticked = {name: self[name].value() or () for name in ("passing", "failing")}
        values = dict.fromkeys([*list(seen)[:MOST_VALUES], *ticked["passing"], *ticked["failing"]])
        return [
            {
                "label": label,
                "name": self[name].html_name,
                "more": self[f"more_{name}"],
                "ticks": [(value, seen.get(value), value in ticked[name]) for value in values],
            }
            for name, label in (("passing", "Values that pass"), ("failing", "Values that fail"))
        ]

    def check(self) -> None:
        part, data = self.named_part(), self.cleaned_data
        if part and not self.errors:
            words = self._words("passing"), self._words("failing")
            data["condition"] = Condition(part, *words, data["threshold"], data["at_most"])
            check_condition(data["condition"])

    def _words(self, name: str) -> tuple[str, ...]:
        words = [*self.cleaned_data[name], *self.cleaned_data[f"more_{name}"].split(",")]
        return tuple(dict.fromkeys(answer_value(_composed(word).strip()) for word in words if word.strip()))


class AnswerForm:
    """Some conditions, and the part that lists the defects."""

    def __init__(self, data: QueryDict | None, calls: StepCalls, current: Answer | None = None) -> None:
        initial = [
            {name: getattr(one, name) for name in ("part", "passing", "failing", "threshold", "at_most")}
            for one in (current.conditions if current else ())
        ]
        if data is None:
            count = min(len(initial) + SPARE, MOST_CONDITIONS)
        else:
            count = max((n + 1 for n in range(MOST_CONDITIONS) if f"c{n}-part" in data), default=1)
        self.conditions = [
            ConditionForm(data, prefix=f"c{n}", initial=initial[n] if initial[n:] else None, calls=calls)
            for n in range(count)
        ]
        self.defects = DefectsForm(
            data, prefix="defects", initial={"part": current and current.defects}, calls=calls
        )

    def problems(self) -> list[str]:
        found = [
            f"{form[name].label}: {error}" if name in form.fields else str(error)
            for form in (*self.conditions, self.defects)
            for name, errors in form.errors.items()
            for error in errors
        ]
        if not found and not any(form.cleaned_data.get("condition") for form in self.conditions):
            return ["Choose the part that holds the verdict."]
        return found

    def answer(self) -> Answer | None:
        if self.problems():
            return None
        conditions = [form.cleaned_data.get("condition") for form in self.conditions]
        return Answer(tuple(filter(None, conditions)), self.defects.cleaned_data["part"])

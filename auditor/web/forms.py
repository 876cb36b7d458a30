from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.utils import timezone

from auditor.alerts.channels import kind_for
from auditor.alerts.channels.base import ChannelKind
from auditor.audits.exploration import Question
from auditor.core.clock import DAY, MINUTE, parse_time
from auditor.core.prose import listed
from auditor.core.rules.base import HIGH, SEVERITIES
from auditor.store.models import ApiKey, Membership, Project
from auditor.store.projects import accounts_named, every_project


class NewProjectForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="One project is one environment, such as production.")

    project: Project | None = None

    def clean_name(self) -> Any:
        name = self.cleaned_data["name"]
        if not name.isprintable():
            raise forms.ValidationError("Use only printable characters.")
        # Commands take a slug too, and would begin to write to another project.
        holder = every_project().filter(name=name).first() or every_project().filter(slug=name).first()
        if holder not in (None, self.project):
            raise forms.ValidationError("Another project has this name, or has it in its address.")
        return name


class RenameForm(NewProjectForm):
    name = forms.CharField(
        max_length=100, help_text="Keys and addresses stay as they are, and commands still take the old name."
    )

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data, initial={"name": project.name})
        self.project = project


class DeleteProjectForm(forms.Form):
    name = forms.CharField(label="Type the project's name", widget=forms.TextInput({"autocomplete": "off"}))

    def __init__(self, project: Project, data: Any) -> None:
        super().__init__(data)
        self._name = project.name

    def clean_name(self) -> None:
        if self.cleaned_data["name"].split() != self._name.split():
            raise forms.ValidationError(f"This project's name is “{self._name}”. Nothing was deleted.")


class ProjectForm(forms.ModelForm):  # type: ignore[type-arg]
    window_days = forms.IntegerField(
        label="Window, in days",
        min_value=1,
        max_value=36_500,
        help_text="Statistical rules look at this much event time, up to each point's latest event.",
    )

    class Meta:
        model = Project
        fields = ["window_days", "text_policy"]
        labels = {"text_policy": "Free text"}
        help_texts = {
            "text_policy": "Prompts, outputs, defects, errors, tool arguments and results, on every way in. "
            "Every rule works either way. What is already stored stays as it is."
        }

    def changes(self) -> list[str]:
        return [
            f"Changed “{self[name].label}” from {self.initial[name]} to {self.cleaned_data[name]}."
            for name in self.changed_data
        ]


class RetentionForm(forms.Form):
    days = forms.IntegerField(
        label="Keep traces for this many days",
        required=False,
        min_value=1,
        max_value=36_500,
        help_text="Counted from when the last part of a trace arrived. Leave it empty to keep everything.",
    )


class KeyForm(forms.Form):
    name = forms.CharField(label="What it is for", max_length=100, required=False)
    scope = forms.ChoiceField(choices=ApiKey.Scope.choices)


class MemberForm(forms.Form):
    username = forms.CharField(
        label="Username or e-mail", max_length=150, validators=[UnicodeUsernameValidator()]
    )
    role = forms.TypedChoiceField(choices=Membership.Role.choices, coerce=int)

    def clean_username(self) -> Any:
        """As the account spells it, if there is one."""
        typed = User.normalize_username(self.cleaned_data["username"])
        names = sorted(user.username for user in accounts_named(typed))
        if len(names) > 1:
            raise forms.ValidationError(f"There are accounts {listed(names)}. Type one of them exactly.")
        return names[0] if names else typed


class ResetForm(forms.Form):
    address = forms.EmailField(label="The e-mail address that you sign in with", max_length=150)


class ChannelForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="Such as “On call”.")
    target = forms.CharField(max_length=2000)
    min_severity = forms.ChoiceField(
        label="Minimum severity", choices=[(one, one) for one in SEVERITIES], initial=HIGH
    )

    def __init__(self, kind: ChannelKind, by_operator: bool, data: Any) -> None:
        super().__init__(data)
        self._kind, self._by_operator = kind, by_operator
        self.fields["target"].label, self.fields["target"].help_text = kind.target_label, kind.target_help

    def clean_target(self) -> Any:
        target = self.cleaned_data["target"]
        self.cleaned_data["label"] = kind_for(self._kind.id, target).describe(target, self._by_operator)
        return target


class WaiverForm(forms.Form):
    reason = forms.CharField(max_length=1000, widget=forms.Textarea({"rows": 3}))
    until = forms.DateField(
        label="Through (UTC)",
        widget=forms.DateInput({"type": "date"}),
        initial=lambda: timezone.now().date() + timedelta(days=90),
    )

    def clean_until(self) -> int:
        if self.cleaned_data["until"] < timezone.now().date():
            raise forms.ValidationError("Choose today or a later day.")
        return parse_time(self.cleaned_data["until"].isoformat()) + DAY - 1


def _offset_field() -> forms.IntegerField:
    return forms.IntegerField(required=False, min_value=-1439, max_value=1439, widget=forms.HiddenInput)


def _zone_name(minutes: int) -> str:
    hours, rest = divmod(abs(minutes), 60)
    return f"UTC{'+' if minutes > 0 else '−'}{hours:02}:{rest:02}" if minutes else "UTC"


class RangeForm(forms.Form):
    """Whole days, from the address of a page.

    Pages show local times, so the browser adds how many minutes its clock is ahead of UTC at each end of
    the range. They are in the address so that a link means the same to everyone. Without them, days are UTC's.
    """

    since = forms.DateField(required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(required=False, widget=forms.DateInput({"type": "date"}))
    since_offset = _offset_field()
    until_offset = _offset_field()

    def clean(self) -> None:
        since, until = self.cleaned_data.get("since"), self.cleaned_data.get("until")
        if since and until and until < since:
            raise forms.ValidationError("The range ends before it starts.")

    def _ends(self) -> dict[str, tuple[str, int]]:
        """The day and the offset of each end that is set."""
        given = self.cleaned_data if self.is_valid() else {}
        sides = (side for side in ("since", "until") if given.get(side))
        return {side: (given[side].isoformat(), given[f"{side}_offset"] or 0) for side in sides}

    def range_query(self) -> dict[str, str]:
        ends = self._ends().items()
        offsets = {f"{side}_offset": str(offset) for side, (_, offset) in ends if offset}
        return {side: day for side, (day, _) in ends} | offsets

    def zone(self) -> str:
        """Empty without a range. A range across a change of the clocks has two."""
        return " to ".join(dict.fromkeys(_zone_name(offset) for _, offset in self._ends().values()))

    def bounds(self) -> tuple[int | None, int | None]:
        days = {side: parse_time(day) - offset * MINUTE for side, (day, offset) in self._ends().items()}
        return days.get("since"), days["until"] + DAY - 1 if "until" in days else None


class QuestionForm(RangeForm):
    size = forms.TypedChoiceField(required=False, coerce=int, empty_value=None)
    judge = forms.MultipleChoiceField(required=False)
    # Tells "no judge is ticked" from "the boxes were not sent".
    ticked = forms.BooleanField(required=False)

    def __init__(self, judges: list[str], data: Any) -> None:
        super().__init__(data)
        self.judge_names = judges
        self.fields["judge"].choices = [(name, name) for name in judges]  # type: ignore[attr-defined]
        self.fields["size"].choices = [("", 3), *((n, n) for n in range(5, len(judges) + 1, 2))]  # type: ignore[attr-defined]

    def choices_query(self) -> dict[str, str | Sequence[str]]:
        """The days and the judges, for a link that keeps them."""
        judges = self.question("").judges
        return {**self.range_query(), **({} if judges is None else {"ticked": "1", "judge": judges})}

    def question(self, point: str) -> Question:
        if not self.is_valid():
            return Question(point)
        ticked = set(self.cleaned_data["judge"])
        is_narrowed = self.cleaned_data["ticked"] and ticked != set(self.judge_names)
        return Question(
            point, *self.bounds(), tuple(sorted(ticked)) if is_narrowed else None, self.cleaned_data["size"]
        )

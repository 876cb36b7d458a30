from datetime import timedelta
from typing import Any

from django import forms
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.utils import timezone

from auditor.alerts.channels.base import ChannelKind
from auditor.core.clock import DAY, parse_time
from auditor.core.rules.base import HIGH, SEVERITIES
from auditor.store.models import ApiKey, Membership, Project


class NewProjectForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="One project is one environment, such as production.")

    def clean_name(self) -> Any:
        if Project.objects.filter(name=self.cleaned_data["name"]).exists():
            raise forms.ValidationError("A project of this name exists.")
        return self.cleaned_data["name"]


class ProjectForm(forms.ModelForm):  # type: ignore[type-arg]
    window_days = forms.IntegerField(
        label="Window, in days",
        min_value=1,
        max_value=36_500,
        help_text="Statistical rules look at this much event time, up to each point's latest event.",
    )

    class Meta:
        model = Project
        fields = ["window_days"]


class KeyForm(forms.Form):
    name = forms.CharField(label="What it is for", max_length=100, required=False)
    scope = forms.ChoiceField(choices=ApiKey.Scope.choices)


class MemberForm(forms.Form):
    username = forms.CharField(
        label="Username or e-mail", max_length=150, validators=[UnicodeUsernameValidator()]
    )
    role = forms.TypedChoiceField(choices=Membership.Role.choices, coerce=int)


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
        self.cleaned_data["label"] = self._kind.describe(self.cleaned_data["target"], self._by_operator)
        return self.cleaned_data["target"]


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

from typing import Any

from django import forms
from django.contrib.auth.validators import UnicodeUsernameValidator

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

import re
from typing import Any

from django import forms
from django.core.validators import validate_email

from auditor.reports.stored.scope import Scope, ScopeError, read_scope
from auditor.store.models import Project

MOST_RECIPIENTS = 50


class ReportForm(forms.Form):
    start = forms.CharField(label="From", required=False, widget=forms.TextInput({"type": "date"}))
    end = forms.CharField(label="To, inclusive", required=False, widget=forms.TextInput({"type": "date"}))
    points = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)
    excerpts = forms.BooleanField(label="Quote the text of the events behind findings", required=False)
    scope: Scope

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data)
        self.project = project
        names = set(project.results.values_list("point", flat=True))
        self.fields["points"].choices = [(name, name) for name in sorted(names)]  # type: ignore[attr-defined]

    def clean(self) -> None:
        if not self.errors:
            try:
                self.scope = read_scope(self.project, **self.cleaned_data)
            except ScopeError as error:
                raise forms.ValidationError(str(error)) from None


class WeeklyForm(forms.Form):
    recipients = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="One address a line. Leave it empty to stop the e-mail.",
    )

    def clean_recipients(self) -> list[str]:
        addresses = list(dict.fromkeys(re.findall(r"[^\s,;]+", self.cleaned_data["recipients"])))
        if len(addresses) > MOST_RECIPIENTS:
            raise forms.ValidationError(f"Give at most {MOST_RECIPIENTS} addresses, or a mailing list.")
        for address in addresses:
            try:
                validate_email(address)
            except forms.ValidationError:
                raise forms.ValidationError(f"{address} is not an e-mail address.") from None
        return addresses

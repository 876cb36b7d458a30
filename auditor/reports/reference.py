"""The rule reference in Markdown, written from the rules themselves. `make docs` saves it."""

import textwrap
from typing import Any

from auditor.core.rules.base import Rule
from auditor.core.rules.registry import GROUPS

INTRODUCTION = """\
# Rules

<!-- Written by `make docs` from auditor/core/rules/. Edit the rules, not this page. -->

A finding's id comes from its rule, its point and its cause, so one more judge on a shared model is no new
finding. Most findings are **states**, which resolve when the cause is gone. **Incidents** count occurrences,
are closed by a person, and reopen on new evidence. A rule with too little data is listed as "not assessed",
and resolves nothing. Severities and thresholds can be [configured](configure.md).
A **sequential** limit or level is one that [stays valid under repeated looks](methods-advice.md#repeated-looks).

Who checks whom is judged from the configuration, and from each component's last 20 calls by event time. A
finding stays open while either shows it: a fix that is not yet deployed reads "mended in configuration,
awaiting traffic". Its **exposure** says which decisions were made meanwhile. A judge and a repairer get only
the strongest of the first four rules, and components with `model: none` share nothing. Events that name no
component count as one component a role, so a replaced model drops out. A named component stays until it is waived.
"""


def _paragraph(text: str) -> str:
    return textwrap.fill(text, 110, break_on_hyphens=False, break_long_words=False)


def rule_markdown(rule: Rule[Any]) -> str:
    thresholds = ", ".join(f"`{name}` {value:g}" for name, value in rule.thresholds.items())
    kind = f"{rule.severity}, incident" if rule.incident else rule.severity
    parts = [
        _paragraph(
            f"**{rule.title}** ({kind}). {rule.fires_when}" + f" Defaults: {thresholds}." * bool(thresholds)
        ),
        _paragraph(rule.why),
        f"```yaml\n{rule.example}\n```" if rule.example_is_code else _paragraph(f"Example: {rule.example}"),
        _paragraph(f"Remedy: {rule.remedy}"),
    ]
    return "\n\n".join(parts) + "\n"


def reference() -> str:
    parts = [INTRODUCTION]
    for group, rules in GROUPS.items():
        parts.append(f"## {group}\n")
        parts += [f"### {rule.id}\n\n{rule_markdown(rule)}" for rule in rules]
    return "\n".join(parts)


if __name__ == "__main__":
    print(reference(), end="")

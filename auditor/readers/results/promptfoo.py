"""promptfoo's results as JSON or JSON Lines. Each assertion is a judge, and each provider an author."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from auditor.core.events import NO_MODEL
from auditor.readers.config import foreign
from auditor.readers.config.promptfoo_providers import read_provider
from auditor.readers.config.redaction import REDACTED
from auditor.readers.config.yaml_tree import parse_tree
from auditor.readers.records import Row, UnreadableError
from auditor.readers.results.cases import NO_GRADE, Case, Grade, each_case, numbered, passed, read_cases
from auditor.readers.results.members import (
    Json,
    as_name,
    as_number,
    as_object,
    as_objects,
    as_prose,
    as_text,
    digest,
    is_damaged,
    usage,
)
from auditor.readers.source import Record, Source, Start

TOOL = "promptfoo"
AS_CSV, AS_LINES, AS_JSON = range(3)
TWICE = "Importing the run's JSON into the same project counts the run twice."

# These take the test's grader.
_GRADED = re.compile(
    r".*(?:rubric|factuality|relevance)|g-eval|select-best|trajectory:goal-success"
    r"|(?:model-graded-|context-|promptfoo:redteam:).+"
)
# These call a model too, of a kind that does not write.
_MEASURED = re.compile(r"similar(?::\w+)?|classifier|moderation|guardrails|pi|webhook")
# Only some graders mark their failure, and older versions mark none.
GRADER_FAILED = re.compile(
    r"API (?:call |response )?error|Could not (?:extract JSON|perform remote grading)|Error parsing output"
    r"|No output$|No embedding$|Invalid select-best verdict|[\w -]{1,30} produced (?:a )?malformed response"
)
_GRADER_KINDS = ("text", "embedding", "classification", "moderation")
_MODEL_OPTIONS = ("model", "deploymentName")


def handles(start: Start) -> bool:
    first = start.first
    if _is_result(first):
        return True
    summary = _summary(first)
    is_summary = isinstance(summary.get("results"), list) and {"version", "stats"} <= summary.keys()
    return is_summary or is_damaged(start, "results", "version", "evalId|promptId|testPassCount")


def _is_result(row: Json) -> bool:
    return {"prompt", "success", "namedScores"} <= row.keys() and "kind" not in row


def _summary(document: Json) -> Json:
    """The library returns what the command saves under `results`."""
    return as_object(document.get("results")) or document


def read(source: Source) -> Iterator[Record]:
    if _is_result(source.start.first):
        document, rows = {}, list(source.objects())
    else:
        document = as_object(source.json())
        rows = list(numbered(_summary(document).get("results")))
    results = [row.fields for row in rows if isinstance(row, Row)]
    outcome = outcome_of(
        (as_object(one.get("response")).get("output"), one.get("success") is True) for one in results
    )
    run = _Run(document, results)
    detail, remark = (AS_JSON, "") if document else (AS_LINES, TWICE)
    return read_cases(source, each_case(rows, run.case), TOOL, remark, outcome=outcome, detail=detail)


def outcome_of(results: Iterable[tuple[Any, bool]]) -> str:
    """The same in each form of a run: the answers that passed, and how many results there are."""
    results = list(results)
    # The CSV puts a quote before a cell that a spreadsheet would take for a formula.
    words = (("".join(as_prose(answer).split()).lstrip("'"), passes) for answer, passes in results)
    texts = sorted(words)
    return digest([len(results), [one for one in texts if one[1]] or texts])


class _Run:
    def __init__(self, document: Json, results: list[Json]) -> None:
        config = as_object(document.get("config"))
        self._id = as_name(document.get("evalId")) or digest(results)
        self._time = _summary(document).get("timestamp")
        self._point = as_name(config.get("description")) or None
        self._defaults = as_object(config.get("defaultTest"))
        self._redteam = as_object(config.get("redteam")).get("provider")
        self._source = foreign.Source()
        self._models: dict[str, Json] = {}
        # A result keeps only the id and label of its provider, whose model may be in its configuration.
        declared = [*as_objects(config.get("providers")), *as_objects(config.get("targets"))]
        used = [as_object(result.get("provider")) for result in results]
        self._labelled = {as_name(one.get("label")): one for one in (*used, *declared) if one.get("id")}
        self._labelled.pop("", None)
        ids = [as_text(one.get("id")) for one in declared]
        self._by_id = {
            name: one for name, one in zip(ids, declared, strict=True) if name and ids.count(name) == 1
        }

    def case(self, row: Row) -> Case:
        result = row.fields
        if "success" not in result:
            raise ValueError("not a result: it has no `success`")
        test, response = as_object(result.get("testCase")), as_object(result.get("response"))
        variables = as_object(result.get("vars")) or as_object(test.get("vars"))
        texts = {
            "question": as_object(result.get("prompt")).get("raw"),
            "answer": response.get("output"),
            "context": variables.get("context"),
        }
        case = Case(row.line, f"{self._id}/{row.line}", texts, [], point=self._point, time=self._time)
        for part in _parts(result, test, response):
            assertion = as_object(part.get("assertion"))
            if assertion.get("type") != "human":
                case.grades.append(self._grade(part, assertion, test))
            elif isinstance(part.get("pass"), bool):
                case.labels.append({"truth": passed(part["pass"]), "text": part.get("comment")})
        case.author = self._author(result, test, response)
        return case

    def _author(self, result: Json, test: Json, response: Json) -> Json:
        if test.get("providerOutput"):
            return {"component": "given output"}
        provider = as_object(result.get("provider"))
        label = as_name(provider.get("label"))
        provider = self._labelled.get(label) or self._by_id.get(as_text(provider.get("id"))) or provider
        if test.get("provider") and not _is_helper(test["provider"]):
            provider, label = test["provider"], ""
        model = self._model(provider)
        tokens = as_object(response.get("tokenUsage"))
        spent = usage(tokens.get("prompt"), tokens.get("completion"), result.get("cost"))
        name = label or model.get("model") or model.get("model_key") or "provider"
        return {"component": name} | model | ({} if response.get("cached") else spent)

    def _grade(self, part: Json, assertion: Json, test: Json) -> Grade:
        kind = as_name(assertion.get("type")) or "assertions"
        plain, reason = kind.removeprefix("not-"), as_text(part.get("reason"))
        if _GRADED.fullmatch(plain):
            model = self._model(self._grader(plain, assertion, test))
        elif _MEASURED.fullmatch(plain) or not assertion:
            model = self._model(assertion.get("provider"))
        else:
            model = {"model": NO_MODEL}
        is_code = model.get("model") == NO_MODEL
        tokens = as_object(part.get("tokensUsed"))
        fields = {"model_key": model.get("model_key")} | usage(tokens.get("prompt"), tokens.get("completion"))
        failed = as_object(part.get("metadata")).get("graderError")
        if failed or not isinstance(part.get("pass"), bool) or (not is_code and GRADER_FAILED.match(reason)):
            fields["error"] = reason or NO_GRADE
        else:
            score = None if is_code else as_number(part.get("score"))
            fields |= {"verdict": passed(part["pass"]), "score": score, "text": reason}
        # Graders of different types can be asked one rubric, but `contains` and `equals` check different things.
        value = assertion.get("value")
        asked = [kind != plain, value] if value and _GRADED.fullmatch(plain) else [kind, value]
        rubric = digest([*asked, assertion.get("transform"), is_code and assertion.get("threshold")])
        return Grade(as_name(assertion.get("metric")) or kind, model.get("model"), fields, rubric)

    def _grader(self, kind: str, assertion: Json, test: Json) -> Any:
        own = [assertion.get("provider"), as_object(test.get("options")).get("provider")]
        defaults = [as_object(self._defaults.get("options")).get("provider"), self._defaults.get("provider")]
        # A red-team grader writes the provider that it used into neither the test nor the assertion.
        choices = [*defaults, self._redteam] if kind.startswith("promptfoo:redteam:") else own + defaults
        return next((one for one in choices if one and not _is_helper(one)), None)

    def _model(self, provider: Any) -> Json:
        """A provider's configuration may hold its API key, so only what names the model is looked at."""
        if any(kind in as_object(provider) for kind in _GRADER_KINDS):
            provider = provider.get("text")
        if isinstance(provider, str):
            provider = self._labelled.get(provider) or {"id": provider}
        provider = as_object(provider)
        # A provider that was already loaded is saved as its own attributes.
        name = as_name(provider.get("id")) or as_name(provider.get("modelName"))
        if not name and (known := self._labelled.get(as_name(provider.get("label")))):
            provider, name = known, as_name(known.get("id"))
        if not name or name.startswith(("[object", "promptfoo:redteam")):
            return {}
        config = as_object(provider.get("config"))
        options = {key: option for key in _MODEL_OPTIONS if (option := as_name(config.get(key)))}
        text = json.dumps({"id": name, "config": options} if options else {"id": name})
        if text not in self._models:
            self._models[text] = self._as_configured(text)
        return self._models[text]

    def _as_configured(self, text: str) -> Json:
        try:
            provider = read_provider(self._source, parse_tree(text, TOOL).root)
        except UnreadableError:
            return {}
        if provider.model is None or REDACTED in provider.model.text:
            return {}
        return {"model_key" if provider.unresolved_because else "model": provider.model.text}


def _is_helper(provider: Any) -> bool:
    """A simulated user or an attacker talks to the real provider, and neither answers nor grades."""
    return (as_text(provider) or as_text(as_object(provider).get("id"))).startswith("promptfoo:")


def _parts(result: Json, test: Json, response: Json) -> list[Json]:
    """The result of each assertion, once."""
    grading = as_object(result.get("gradingResult"))
    if not grading:
        # With an answer and an error, it was the grading that broke off.
        broke = result.get("error") and response.get("output") and not response.get("error")
        asked = _assertions(as_objects(test.get("assert"))) if broke else []
        return [{"assertion": assertion, "reason": result["error"]} for assertion in asked]
    parts = as_objects(grading.get("componentResults"))
    if not parts:
        return [grading] if grading.get("assertion") or grading.get("pass") is False else []
    found, place = [], 0
    while place < len(parts):
        part = parts[place]
        members = as_objects(part.get("componentResults"))
        is_set = as_object(part.get("assertion")).get("type", "assert-set") == "assert-set"
        found += members if members and is_set else [part]
        # Members are listed again after their set, as are the parts that a script returned.
        again = parts[place + 1 : place + 1 + len(members)]
        repeated = [_said(one) for one in again] == [_said(one) for one in members]
        place += 1 + (len(members) if repeated else 0)
    return found


def _said(part: Json) -> list[Any]:
    return [part.get("pass"), part.get("score"), part.get("reason")]


def _assertions(assertions: list[Json]) -> list[Json]:
    return [member for one in assertions for member in as_objects(one.get("assert")) or [one]]

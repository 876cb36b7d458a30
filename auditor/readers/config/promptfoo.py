"""promptfoo's configuration: a point whose subjects are generators and whose graders are judges."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import PurePath

from auditor.core.config import Component, Config, Location, PointConfig
from auditor.core.events import DEFAULT_POINT, GENERATOR, JUDGE
from auditor.readers.config.foreign import Source
from auditor.readers.config.nodes import Node
from auditor.readers.config.promptfoo_providers import Provider, read_provider

SECTIONS = ("providers", "targets", "prompts", "tests", "defaultTest", "scenarios", "redteam")
_MODEL_GRADED = re.compile(
    r"(?:not-)?(?:(?:llm|agent|search)-rubric|factuality|g-eval|select-best|(?:answer|conversation)-relevance"
    r"|trajectory:goal-success|(?:model-graded-|context-|promptfoo:redteam:).+)"
)
_GRADER_KINDS = ("text", "embedding", "classification", "moderation")
_BY_ENVIRONMENT = "promptfoo picks its default grader from the credentials in the environment"
_BY_OTHER_FILE = "defaultTest is in another file, which is not read"


def read_promptfoo(root: Node) -> Config:
    suite = _Suite(root)
    point = PointConfig(root.at, suite.components(), imported=True)
    name = PurePath(root.at.file.removesuffix(".gz")).stem or DEFAULT_POINT
    return Config(points={name: point}, notes=suite.source.notes)


class _Suite:
    def __init__(self, root: Node) -> None:
        self.source = Source()
        self._root = root
        self._defaults = self._follow(root["defaultTest"])
        self._subjects = [self._provider(node) for node in self._items(root["providers"] or root["targets"])]
        self._labelled = {subject.name: subject for subject in self._subjects}
        self._graders: dict[str, Provider] = {}

    def components(self) -> dict[str, Component]:
        self._read_tests()
        components: dict[str, Component] = {}
        seats = [(GENERATOR, subject.name, subject) for subject in self._subjects]
        seats += [
            (JUDGE, f"{one.name} (grader)" if one.model else one.name, one) for one in self._graders.values()
        ]
        taken: dict[str, list[tuple[str, str | None]]] = {}
        for role, name, provider in seats:
            namesakes = taken.setdefault(name, [])
            if (seat := (role, provider.model.text if provider.model else None)) not in namesakes:
                namesakes.append(seat)
                unique = f"{name} #{len(namesakes)}" if len(namesakes) > 1 else name
                components[unique] = Component(
                    unique, role, provider.at, provider.model, unresolved_because=provider.unresolved_because
                )
        return components

    def _read_tests(self) -> None:
        root = self._root
        if self._defaults and not self._defaults.is_mapping:
            self.source.note(self._defaults.at, f"{_BY_OTHER_FILE}, so its graders are unknown.")
        if root["redteam"]:
            self.source.note(
                root["redteam"].at, "Red-team tests are generated later; audit the generated file."
            )
        suite_grader = (
            root["commandLineOptions"]["grader"]
            or self._own_grader(self._defaults)
            or self._defaults["provider"]
        )
        empty = Node(root.at, None)
        scenarios = self._written_out(root["scenarios"], "scenarios")
        # With no test at all, promptfoo runs defaultTest once.
        self._run(
            self._written_out(root["tests"], "tests") or ([] if scenarios else [empty]), [], [suite_grader]
        )
        for scenario in scenarios:
            settings = self._written_out(scenario["config"], "settings") or [empty]
            graders = [self._own_grader(setting) or suite_grader for setting in settings]
            self._run(self._written_out(scenario["tests"], "tests") or [empty], settings, graders)

    def _run(self, tests: list[Node], settings: list[Node], inherited: list[Node]) -> None:
        """Each test runs under each of a scenario's settings, whose graders are `inherited`."""
        needy: list[tuple[Node, Location]] = []
        by_default = self._unassigned(self._defaults) if any(map(self._takes_defaults, tests)) else None
        by_setting = [self._unassigned(setting) for setting in settings]
        by_any_setting = next(filter(None, by_setting), None)
        inherits, by_test = False, None
        for test in tests:
            if test["provider"]:
                self._subjects.append(self._provider(test["provider"]))
            need = self._unassigned(test) or (by_default if self._takes_defaults(test) else None)
            if not (own := self._own_grader(test)):
                inherits, by_test = True, by_test or need
            elif need := need or by_any_setting:
                needy.append((own, need))
        for grader, own_need in zip(inherited, by_setting or [None], strict=True):
            if inherits and (need := by_test or own_need):
                needy.append((grader, need))
        for grader, need in needy:
            self._use(grader, need)

    def _takes_defaults(self, test: Node) -> bool:
        return self.source.text(test["options"]["disableDefaultAsserts"]).lower() != "true"

    def _own_grader(self, test: Node) -> Node:
        return self._follow(test["options"])["provider"]

    def _unassigned(self, test: Node) -> Location | None:
        """Takes the graders that assertions name, and gives the place of the first that names none."""
        first = None
        for assertion in self._model_graded(test):
            if assertion["provider"]:
                self._use(assertion["provider"], assertion.at)
            else:
                first = first or assertion.at
        return first

    def _model_graded(self, test: Node) -> Iterator[Node]:
        pending, seen = [test], set()
        while pending:
            for assertion in self._written_out(pending.pop()["assert"], "assertions"):
                kind = unicodedata.normalize("NFKC", self.source.text(assertion["type"])).lower().rstrip(".")
                if kind == "assert-set" and id(assertion.value) not in seen:
                    seen.add(id(assertion.value))
                    pending.append(assertion)
                elif _MODEL_GRADED.fullmatch(kind):
                    yield assertion
                elif assertion and assertion.is_mapping and ("{{" in kind or not kind):
                    self.source.note(assertion.at, "The type of this assertion is not written out.")

    def _use(self, node: Node, needed_at: Location) -> None:
        node = self._follow(node)
        if not node["id"] and any(map(node.has, _GRADER_KINDS)):
            node = node["text"]
        if not node:
            because = _BY_OTHER_FILE if self._defaults and not self._defaults.is_mapping else _BY_ENVIRONMENT
            grader = Provider("default grader", needed_at, None, because)
        elif subject := self._labelled.get(self.source.text(node)):
            grader = Provider(subject.name, node.at, subject.model, subject.unresolved_because)
        else:
            grader = self._provider(node)
        self._graders.setdefault(grader.model.text if grader.model else grader.name, grader)

    def _provider(self, node: Node) -> Provider:
        provider = read_provider(self.source, self._follow(node))
        if provider.name.startswith("file://") or (provider.model and "{{" in provider.model.text):
            self.source.note(
                provider.at, f"The model of {provider.name} is not in this file, so it is unknown."
            )
        return provider

    def _items(self, node: Node) -> list[Node]:
        return [self._follow(item) for item in self._follow(node).items()]

    def _written_out(self, node: Node, what: str) -> list[Node]:
        items = self._items(node)
        for item in items:
            if item and (not item.is_mapping or item["path"] or item["$ref"]):
                self.source.note(item.at, f"These {what} are not in this file, so their graders are unknown.")
        return items

    def _follow(self, node: Node) -> Node:
        """What a `$ref` within the file points at. Any other node stands for itself."""
        pointer = self.source.text(node["$ref"])
        if not pointer.startswith("#/"):
            return node
        target = self._root
        for step in pointer[2:].split("/"):
            if isinstance(target.value, list) and step.isdecimal() and int(step) < len(target.value):
                target = target.value[int(step)]
            else:
                target = target[step.replace("~1", "/").replace("~0", "~")]
        return target or node

"""promptfoo's configuration: a point whose subjects are generators and whose graders are judges."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePath

from auditor.core.config import Component, Config, Location, PointConfig
from auditor.core.events import DEFAULT_POINT, GENERATOR, JUDGE
from auditor.readers.config.foreign import Source
from auditor.readers.config.nodes import Node
from auditor.readers.config.promptfoo_providers import Provider, read_provider
from auditor.readers.config.redaction import REDACTED

SECTIONS = ("providers", "targets", "prompts", "tests", "defaultTest", "scenarios", "redteam")
_MODEL_GRADED = re.compile(
    r"(?:not-)?(?:(?:llm|agent|search)-rubric|factuality|g-eval|select-best|(?:answer|conversation)-relevance"
    r"|trajectory:goal-success|(?:model-graded-|context-|promptfoo:redteam:).+)"
)
_RED_TEAM = "promptfoo:redteam:"
_DEFAULT_FILE = "promptfooconfig"
_GRADER_KINDS = ("text", "embedding", "classification", "moderation")
_BY_ENVIRONMENT = "promptfoo picks its default grader from the credentials in the environment"
_BY_EARLIER_RELEASE = "its name was removed when this file was stored; give the file again"
_BY_OTHER_FILE = "defaultTest is in another file, which is not read"


Subjects = frozenset[Provider]


def read_promptfoo(root: Node) -> Config:
    name = PurePath(root.at.file.removesuffix(".gz")).stem or DEFAULT_POINT
    suite = _Suite(root, is_default_file=name == _DEFAULT_FILE)
    point = PointConfig(root.at, suite.components(), imported=True)
    return Config(points={name: point}, notes=suite.source.notes)


@dataclass
class _Needs:
    """What one block of assertions asks for: the graders that it names, and its first assertion with none."""

    named: list[str] = field(default_factory=list)
    unassigned: Location | None = None


class _Suite:
    def __init__(self, root: Node, *, is_default_file: bool) -> None:
        self.source = Source()
        self._root = root
        self._is_default_file = is_default_file
        self._defaults = self._follow(root["defaultTest"])
        self._targets = [self._provider(node) for node in self._items(root["providers"] or root["targets"])]
        self._labelled = {target.name: target for target in self._targets}
        self._stand_ins: list[Provider] = []
        self._filtered: dict[tuple[str, ...], Subjects] = {}
        self._graders: dict[str, Provider] = {}
        self._graded: dict[str, set[Subjects]] = {}
        self._command_grader = root["commandLineOptions"]["grader"]

    def components(self) -> dict[str, Component]:
        self._read_tests()
        components: dict[str, Component] = {}
        taken: dict[str, list[tuple[str, str | None]]] = {}

        def seat(role: str, name: str, provider: Provider, skips: frozenset[str] = frozenset()) -> str:
            namesakes = taken.setdefault(name, [])
            if (own := (role, provider.model.text if provider.model else None)) not in namesakes:
                namesakes.append(own)
            unique = f"{name} #{number + 1}" if (number := namesakes.index(own)) else name
            because = provider.unresolved_because
            components.setdefault(
                unique,
                Component(unique, role, provider.at, provider.model, unresolved_because=because, skips=skips),
            )
            return unique

        names = {one: seat(GENERATOR, one.name, one) for one in (*self._targets, *self._stand_ins)}
        for key, grader in self._graders.items():
            graded = {names[one] for subjects in self._graded.get(key, ()) for one in subjects}
            name = f"{grader.name} (grader)" if grader.model else grader.name
            seat(JUDGE, name, grader, frozenset(names.values()) - graded)
        return components

    def _read_tests(self) -> None:
        root = self._root
        if self._defaults and not self._defaults.is_mapping:
            self.source.note(self._defaults.at, f"{_BY_OTHER_FILE}, so its graders are unknown.")
        if self._command_grader and not self._is_default_file:
            self.source.note(
                self._command_grader.at,
                f"promptfoo takes commandLineOptions.grader only from {_DEFAULT_FILE}.yaml, so it is left out.",
            )
            self._command_grader = Node(root.at, None)
        suite_grader = self._command_grader or self._own_grader(self._defaults) or self._default_provider()
        empty = Node(root.at, None)
        scenarios = self._written_out(root["scenarios"], "scenarios")
        # With no test at all, promptfoo runs defaultTest once.
        self._run(
            self._written_out(root["tests"], "tests") or ([] if scenarios else [empty]),
            [empty],
            [suite_grader],
        )
        for scenario in scenarios:
            settings = self._written_out(scenario["config"], "settings") or [empty]
            graders = [self._own_grader(setting) or suite_grader for setting in settings]
            self._run(self._written_out(scenario["tests"], "tests") or [empty], settings, graders)
        if root["redteam"]:
            self.source.note(
                root["redteam"].at, "Red-team tests are generated later; audit the generated file."
            )
            grader = self._red_team_grader()
            if grader and not root["tests"] and not self._was_not_kept(grader):
                self._give([self._use(grader, grader.at)], [self._subjects(empty, empty)])

    def _run(self, tests: list[Node], settings: list[Node], inherited: list[Node]) -> None:
        """Each test runs under each of a scenario's settings, whose graders are `inherited`."""
        by_default = self._needs(self._defaults) if any(map(self._takes_defaults, tests)) else _Needs()
        by_setting = [self._needs(setting) for setting in settings]
        by_any_setting = next(filter(None, (needs.unassigned for needs in by_setting)), None)
        # Settings that choose no subjects of their own are all alike in that.
        choosers = list({self._chooses(one) and id(one): one for one in settings}.values())
        needy: list[tuple[Node, Location, set[Subjects]]] = []
        everyone: set[Subjects] = set()
        with_defaults: set[Subjects] = set()
        inheriting: set[Subjects] = set()
        wanting: set[Subjects] = set()
        by_test = None
        for test in tests:
            subjects = {self._subjects(test, setting) for setting in choosers}
            everyone |= subjects
            needs = self._needs(test)
            self._give(needs.named, subjects)
            need = needs.unassigned
            if self._takes_defaults(test):
                with_defaults |= subjects
                need = need or by_default.unassigned
            if not (own := self._own_grader(test)):
                inheriting |= subjects
                wanting |= subjects if need else set()
                by_test = by_test or need
            elif need := need or by_any_setting:
                needy.append((own, need, subjects))
        self._give(by_default.named, with_defaults)
        for grader, needs in zip(inherited, by_setting, strict=True):
            self._give(needs.named, everyone)
            if inheriting and (need := by_test or needs.unassigned):
                needy.append((grader, need, inheriting if needs.unassigned else wanting))
        for grader, need, subjects in needy:
            self._give([self._use(grader, need)], subjects)

    def _give(self, graders: Iterable[str], subjects: Iterable[Subjects]) -> None:
        for grader in graders:
            self._graded.setdefault(grader, set()).update(subjects)

    def _chooses(self, test: Node) -> bool:
        return bool(test["provider"] or test["providers"])

    def _subjects(self, test: Node, setting: Node) -> Subjects:
        """Who answers in this test: a provider that stands in for the targets, or those that it lists."""
        layers = (test, setting, self._defaults)
        if node := next(filter(None, (layer["provider"] for layer in layers)), None):
            stand_in = self._labelled.get(self.source.text(node)) or self._provider(node)
            if not stand_in.drives_target and stand_in.id != REDACTED:
                self._stand_ins.append(stand_in)
                return frozenset([stand_in])
        listing = next(filter(None, (layer["providers"] for layer in layers)), None)
        references = tuple(map(self.source.text, listing.items())) if listing else ()
        if listing and not references:
            return frozenset()
        if references not in self._filtered:
            chosen = [[one for one in self._targets if one.answers_to(name)] for name in references]
            # A name that fits no target may be one of those that another file defines.
            is_plain = references and all(chosen)
            self._filtered[references] = frozenset().union(*chosen) if is_plain else frozenset(self._targets)
        return self._filtered[references]

    def _takes_defaults(self, test: Node) -> bool:
        return self.source.text(test["options"]["disableDefaultAsserts"]).lower() != "true"

    def _own_grader(self, test: Node) -> Node:
        return self._follow(test["options"])["provider"]

    def _default_provider(self) -> Node:
        node = self._defaults["provider"]
        return Node(node.at, None) if node and self._provider(node).drives_target else node

    def _red_team_grader(self) -> Node:
        """Neither a test nor an assertion can choose it."""
        node = self._default_provider() or self._command_grader or self._own_grader(self._defaults)
        return node or self._root["redteam"]["provider"]

    def _was_not_kept(self, node: Node) -> bool:
        return self.source.text(node["id"] or node) == REDACTED

    def _needs(self, test: Node) -> _Needs:
        needs = _Needs()
        for assertion in self._model_graded(test):
            if _RED_TEAM in self.source.text(assertion["type"]):
                needs.named.append(self._use(self._red_team_grader(), assertion.at))
            elif assertion["provider"]:
                needs.named.append(self._use(assertion["provider"], assertion.at))
            else:
                needs.unassigned = needs.unassigned or assertion.at
        return needs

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

    def _use(self, node: Node, needed_at: Location) -> str:
        """Takes a grader, and gives its key."""
        node = self._follow(node)
        if not node["id"] and any(map(node.has, _GRADER_KINDS)):
            node = node["text"]
        if not node:
            because = _BY_OTHER_FILE if self._defaults and not self._defaults.is_mapping else _BY_ENVIRONMENT
            grader = Provider("default grader", needed_at, None, because)
        elif self._was_not_kept(node):
            grader = Provider("default grader", needed_at, None, _BY_EARLIER_RELEASE)
        elif subject := self._labelled.get(self.source.text(node)):
            grader = Provider(subject.name, node.at, subject.model, subject.unresolved_because)
        else:
            grader = self._provider(node)
        key = grader.model.text if grader.model else grader.name
        self._graders.setdefault(key, grader)
        return key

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

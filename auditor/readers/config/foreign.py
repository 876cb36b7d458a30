"""What the readers of other tools' files share: taking a value without its secrets, and noting gaps."""

import re

from auditor.core.config import Location
from auditor.readers.config.nodes import Node, Scalar
from auditor.readers.config.redaction import REDACTED

_PLAIN_FILE = re.compile(r"file://[\w./*-]+(?::\w+)?")
_PLAIN_TEMPLATE = re.compile(r"\{\{\s*[\w.]+\s*\}\}")
_ENDPOINT = re.compile(r"(?:https?|wss?|file)://|(?:exec|webhook|python|golang|ruby|package):", re.IGNORECASE)
_CREDENTIAL = re.compile(
    r"://|\n|[?&;]\w+=|:[^\s:@]+@[\w-]+\.[a-z]|(?i:bearer\s|(?:key|token|secret|password)\s*=)"
    r"|\b(?:(?:sk|gsk|hf|pplx|nvapi)[-_]|AIza|AKIA|eyJ)[\w-]{16}"
)
_AZURE = re.compile(r"azure(?:_text|_?openai)?[/:]", re.IGNORECASE)


class Source:
    """A reader sees values only through this, so it cannot learn more than the stored text will hold."""

    def __init__(self) -> None:
        self._hidden: dict[str, int] = {}
        self._notes: dict[str, None] = {}

    def text(self, node: Node) -> str:
        """Empty for anything but a single value."""
        return self._keep(node, node.value) if isinstance(node.value, Scalar) else ""

    def key(self, node: Node) -> str:
        return self._keep(node, node.key) if node.key else ""

    def note(self, at: Location, sentence: str) -> None:
        self._notes[f"{at}: {sentence}"] = None

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(self._notes)

    def _keep(self, node: Node, scalar: Scalar) -> str:
        scalar.kept = self._harmless(scalar.text.strip())
        node.check_length(scalar.kept)
        return scalar.kept

    def _harmless(self, text: str) -> str:
        """What may carry a credential gives way to a number, so that equal values stay equal."""
        if _PLAIN_FILE.fullmatch(text):
            return text
        if endpoint := _ENDPOINT.match(text):
            form = f"{endpoint[0]}%s"
        elif re.search(r"\{[{%]", _PLAIN_TEMPLATE.sub("", text)):
            form = "{{%s}}"
        elif _CREDENTIAL.search(text) or re.fullmatch(rf"{REDACTED}-\d+", text):
            form = "%s"
        else:
            return text
        return form % f"{REDACTED}-{self._hidden.setdefault(text, len(self._hidden) + 1)}"


def why_opaque(name: str) -> str | None:
    """A clause on why the spelling of this name says nothing about the model."""
    if "os.environ/" in name or "{{" in name or "${" in name:
        return "its model comes from the environment or a template, which is not read"
    if name.startswith("file://"):
        return "it is defined in another file, which is not read"
    if _ENDPOINT.match(name) or name.startswith((REDACTED, "litellm_proxy/")):
        return "it is an endpoint or a script, which may call any model"
    if _AZURE.match(name):
        return "the name of an Azure deployment is its owner's choice and proves nothing"
    return None

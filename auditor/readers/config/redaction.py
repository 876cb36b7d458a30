"""Rewrites another tool's file so that it holds only what a reader needed, on the same lines."""

import json
import re
from collections.abc import Iterable
from typing import Any

from ruamel.yaml import YAML, tokens

from auditor.readers.config.nodes import Scalar

REDACTED = "redacted"

# A slip such as {api_key:sk-1} makes a secret a key, so keys that no reader needs stay only if listed.
_FAMILIAR_KEY = re.compile(
    r"<<|api_(?:key|base|version)|api(?:Key|BaseUrl|Host)|aws_(?:access_key_id|secret_access_key|region_name)"
    r"|master_key|environment_variables|routing_strategy|num_retries|timeout|[rt]pm|weight|hidden|mode"
    r"|description|vars|value|threshold|metric|metadata|env|config|headers|body|url|temperature|max_tokens"
    r"|id|label|model|provider|options|type|assert"
)
_COMMENT = re.compile(r"[ \t]*#.*")


def redact(text: str, scalars: Iterable[Scalar]) -> str:
    by_end = {scalar.end: scalar for scalar in scalars}
    anchors: dict[str, int] = {}
    pieces, position = [], 0
    for token in YAML(typ="safe", pure=True).scan(text):
        start, end = token.start_mark.index, token.end_mark.index
        if isinstance(token, tokens.ScalarToken) and end in by_end:
            safe = _scalar(by_end[end], token, text[start:end])
        elif isinstance(token, tokens.AnchorToken | tokens.AliasToken):
            # An unquoted password that starts with & or ! reads as an anchor or a tag.
            safe = f"{text[start]}anchor{anchors.setdefault(token.value, len(anchors) + 1)}"
        elif isinstance(token, tokens.TagToken):
            safe = "!"
        elif isinstance(token, tokens.DirectiveToken) and token.name != "YAML":
            safe = ""
        else:
            continue
        pieces += [_COMMENT.sub("", text[position:start]), safe]
        position = end
    return "".join(pieces) + _COMMENT.sub("", text[position:])


def _scalar(scalar: Scalar, token: Any, source: str) -> str:
    kept = scalar.kept
    if kept is None and scalar.is_key and _FAMILIAR_KEY.fullmatch(scalar.text):
        kept = scalar.text
    is_block = token.style in ("|", ">")
    if kept == scalar.text and not is_block and "\n" not in source:
        return source
    # JSON needs no space after a quoted key, so what was quoted stays quoted.
    value = (
        REDACTED
        if kept is None and (token.plain or is_block)
        else json.dumps(REDACTED if kept is None else kept)
    )
    if "\n" not in source:
        return value
    last_line = source.rpartition("\n")[2]
    return value + "\n" * source.count("\n") + " " * (len(last_line) - len(last_line.lstrip(" ")))

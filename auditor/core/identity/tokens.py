"""Splits a name into words, numbers and sizes, with one spelling for each."""

import re

from auditor.core.identity.families import BY_LINE

_MONTH, _DAY = r"(?:0[1-9]|1[0-2])", r"(?:0[1-9]|[12]\d|3[01])"
_LINES = "|".join(sorted((line for line in BY_LINE if line.isalpha()), key=len, reverse=True))

_RESPELLINGS = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\+", "-plus"),
        (r"(?<=\d)p(?=\d)", "."),
        (r"(?<![a-z\d])(?:[it]?q\d(?:_[a-z01]{1,3}){0,2}|fp8_e\dm\d)(?![a-z\d])", "-"),
        (r"(?<=[-_]\d)_(?=\db)", "."),
        (r"[\s_@(),-]+|(?<!\d)\.|\.(?!\d)", "-"),
        (r"-{2,}", "-"),
        (r"-i?q\d(?:-[k01](?:-(?:s|m|l|xl))?)\b", ""),
        (rf"-(?:20\d\d-{_MONTH}-{_DAY}|{_MONTH}-20\d\d|{_MONTH}-{_DAY})\b", ""),
        (rf"\b({_LINES})(?=v?\d)", r"\1-"),
        (r"\b(?:code-(llama|qwen|gemma))\b", r"code\1"),
        (r"\bllamaguard", "llama-guard-"),
        (r"\bguard(?=\d)", "guard-"),
        (r"\b(large|medium|small)(?=\d)", r"\1-"),
        (r"\bgpt-4-o\b", "gpt-4o"),
        (r"\bgpt-4-1106-vision\b", "gpt-4-vision"),
        # These two previews are GPT-4 Turbo, not snapshots of GPT-4.
        (r"\bgpt-4-(?:1106|0125)\b", "gpt-4-turbo"),
        (r"\bmamba-codestral\b", "codestral-mamba"),
        (r"(?<=\d)(v|vl)\b", r"-\1"),
        # Hosts that forbid dots write 1.5b as 1-5b.
        (r"\b(qwen|qwen-2-5|qwen-2\.5|coder)-1-5b\b", r"\1-1.5b"),
        (r"\bqwen-3-1-7b\b", "qwen-3-1.7b"),
        (r"(?<!granite-\d)-0-([56]b)\b", r"-0.\1"),
    )
)
_SIZE = re.compile(r"(?:\d{1,3}x|e)?\d{1,4}(?:\.\d{1,2})?[bmt]")
_NUMBER = re.compile(r"[vrkmhx]?\d{1,2}(?:\.\d{1,2}){0,2}[on]?|o\d")
_MAJOR = re.compile(r"[vrkm]?\d")
_MINOR = re.compile(r"\d|[1-9]\d")


def tokenise(text: str) -> list[str]:
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    tokens: list[str] = []
    for token in filter(None, text.split("-")):
        last = tokens[-1] if tokens else ""
        if last == "gpt" and f"gpt-{token}" in BY_LINE:
            tokens[-1] = f"gpt-{token}"
        elif _MAJOR.fullmatch(last) and _MINOR.fullmatch(token):
            tokens[-1] = f"{last}.{token}"
        elif last in BY_LINE and re.fullmatch(r"[2-9][1-9]", token):
            tokens.append(".".join(token))  # gpt-35, qwen25
        else:
            tokens.append(token)
    return tokens


def is_size(token: str) -> bool:
    return bool(_SIZE.fullmatch(token))


def is_version(token: str) -> bool:
    return bool(_NUMBER.fullmatch(token))

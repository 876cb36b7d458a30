"""What one word is by itself, however it is spelled: a yes or a no, a number, or a sign of failure."""

import math
import re
import unicodedata
from functools import lru_cache

PASS, FAIL = "pass", "fail"

_YES = ("pass", "passed", "true", "yes", "accept", "accepted", "correct")
_NO = ("fail", "failed", "false", "no", "reject", "rejected", "incorrect")
YES_NO = dict.fromkeys(_YES, PASS) | dict.fromkeys(_NO, FAIL)

# Signs that tell `A+` from `A-`, `C#` from `C` and `A>B` from `A=B` are no decoration.
_DECORATION = " *_`~\"'“”„‘’«»「」『』【】()[]{}.,;:!¡。、"
_TAG = re.compile(r"</?[a-z][a-z_]*\s?/?>")
_WRAPPER = re.compile(r"^(?:#{1,6} |[-•>] |\\(?:boxed|text|textbf)(?=\{))")
_JOINER = re.compile(r"(?<=[^\W\d_])[ _-]+(?=[^\W\d_])")
_SIDE = re.compile(r"(?:model|response|assistant|answer|output|option|candidate) \(?([a-d])\)?")
# Longer text is prose, which no respelling makes a verdict.
_LONGEST_WORD = 200

_NO_ANSWER = re.compile(
    r"""n/a|n\.a|na|<na>|nan|null|nil|undefined|\?+|[-–—]+|not\ (?:available|applicable)
    |time\ ?out|timed\ out|rate\ limit(?:ed)?|exception|err
    |(?:un|non\ ?|not\ )pars(?:e?able|ed)|(?:failed|unable)\ to\ parse|could\ not\ parse
    |(?:parse|parsing|parser|api|judge|grader|llm|json|timeout|rate\ limit)\ ?(?:error|fail(?:ed|ure)?)
    |no\ (?:verdict|grade)|invalid\ (?:json|verdict|grade)|(?:\w*error|exception)\ ?:.*
    # Spreadsheets translate their errors, but keep the mark before them and most often one after.
    |\#(?:n/[a-z]|n\.a|nv|nd|nb|н/д|yok|saknas|puuttuu|i/t|hiányzik|δ/υ|\#+)|err:\d+|fehler:\d+""",
    re.VERBOSE | re.DOTALL,
)
_SHEET_ERROR = re.compile(r"#[¡¿]?[^\W\d][\w/. ]{0,20}[!?]")
# These mean "no answer" too, unless a point uses them as classes.
MAYBE_NO_ANSWER = frozenset(("error", "none", "unknown", "invalid", "missing"))


def number(word: str) -> float | None:
    try:
        found = float(word)
    except ValueError:
        return None
    return found if math.isfinite(found) and "_" not in word and abs(found) < 1e15 else None


def spelling(word: str) -> str:
    """Without case, width, markup or the punctuation around it, and with `1`, `1.0` and `01` alike."""
    return _spelling(word) if len(word) <= _LONGEST_WORD else word.strip().casefold()


@lru_cache(maxsize=4096)
def _spelling(word: str) -> str:
    word = unicodedata.normalize("NFKC", word).casefold().replace("−", "-")
    word = " ".join("".join(one for one in word if unicodedata.category(one) != "Cf").split())
    if number(word) is None and not _SHEET_ERROR.fullmatch(word):
        word = _bare(word) or word
    if (found := number(word)) is None:
        return word
    return str(int(found)) if found.is_integer() else repr(found)


def _bare(word: str) -> str:
    inner = _WRAPPER.sub("", _TAG.sub("", word).strip()).rstrip(_DECORATION)
    bare = inner.lstrip(_DECORATION)
    if bare[:1].isdigit() and inner.removesuffix(bare).endswith("."):
        return f".{bare}"
    return f"{bare})" if bare.count("(") > bare.count(")") else bare


def fold(word: str) -> str:
    """Equal for words that say the same, as `not_relevant` and `Not relevant` or `A` and `model_a` do."""
    word = _JOINER.sub(" ", spelling(word))
    return side[1] if (side := _SIDE.fullmatch(word)) else word


def is_no_answer(folded: str) -> bool:
    return bool(_NO_ANSWER.fullmatch(folded) or _SHEET_ERROR.fullmatch(folded))

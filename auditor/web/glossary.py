"""Terms of art, each explained in one line wherever a page uses it."""

import re

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

ROLES = {
    "generator": "Does the work that others check.",
    "judge": "Passes or fails a piece of work.",
    "repairer": "Fixes what the judge failed.",
    "watchdog": "Decides whether a long run lives.",
    "extractor": "Turns conversations into facts, which are promoted once several agents agree.",
    "grouper": "Decides which extracted facts count as the same fact.",
}
CONCEPTS = {
    "alpha": "Krippendorff's measure of agreement: 1 when judges always agree, 0 when only by chance.",
    "Byzantine": "Failing by giving wrong answers, even different ones to different askers, and not by stopping.",
    "canary": "A marker pushed through the prompt builder, to prove that an arm's change reaches the model.",
    "converge": "A repair loop converges when its last check passes.",
    "decision point": "A place where a model's answer decides something: a judge, repair loop or watchdog.",
    "effective vote": "How many judges with unrelated errors would protect you as well as this panel does.",
    "exposure": "The decisions that were made while this fault was in place.",
    "fail-safe": "What a watchdog does by default when its model errs or does not answer.",
    "false accept": "A bad item that a judge passed.",
    "false kill": "A healthy run that the watchdog cancelled or intervened in, at any of its looks.",
    "false reject": "A good item that a judge failed.",
    "false renewal": "A stuck run that the watchdog let go on.",
    "family": "Models of one lineage, which tend to share their mistakes.",
    "guard": "A check that is no model: a count, a type, a clock, a test or a person.",
    "held-out": "Measured on items that had no say in choosing it.",
    "in-sample": "Chosen and measured on the same items, which flatters it.",
    "independent vote": "A vote whose errors are unrelated to those of the other judges.",
    "lookup chain": "The model keys that a component tries in order, until one is bound to a model.",
    "noise floor": "The difference that appears when the same arm is run twice.",
    "promotion": "A fact being accepted into shared memory.",
    "repair loop": "Rounds of check and repair on one piece of work, from its first failed check.",
    "shadow mode": "The watchdog's verdicts are recorded, but not acted on.",
    "φ": "How strongly two judges' errors go together: 0 when unrelated, 1 when identical.",
}
MEANINGS = dict(sorted((ROLES | CONCEPTS).items(), key=lambda pair: pair[0].lower()))

_BY_LOWER = {name.lower(): meaning for name, meaning in MEANINGS.items()}
# Roles are left out, since nearly every sentence has one. So are words that are part of a name.
_IN_PROSE = re.compile(
    rf"`([^`]+)`|(?<![\w./-])({'|'.join(map(re.escape, CONCEPTS))})[sd]?(?![\w/-])", re.IGNORECASE
)


def term(text: str, name: str = "") -> SafeString:
    """A button, so that keyboard and touch reach the meaning. An unknown word stays plain."""
    meaning = _BY_LOWER.get((name or text).lower())
    if meaning is None:
        return escape(text)
    return format_html('<button type="button" class="term" data-meaning="{}">{}</button>', meaning, text)


def explained(prose: str) -> SafeString:
    """Shows `this` as code, and explains the first use of each term. Everything else stays text."""
    parts, seen, done = [], set(), 0
    for match in _IN_PROSE.finditer(prose):
        code, name = match[1], (match[2] or "").lower()
        if code or name not in seen:
            marked = format_html("<code>{}</code>", code) if code else term(match[0], name)
            parts += [escape(prose[done : match.start()]), marked]
            seen.add(name)
            done = match.end()
    return mark_safe("".join(parts) + escape(prose[done:]))

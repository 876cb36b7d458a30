"""Names that are neither surely one model nor surely two."""

from auditor.core.identity.tokens import is_size
from auditor.core.identity.vocabulary import SPEEDS, words

# Some makers sell a reasoning mode or faster serving under these words, and others another model.
_MODES = words("chat non reasoner reasoning think thinking") | SPEEDS
# A line's bare name may lead to any tier, but not to a cut-down relative or a specialist.
_RELATIVES = words("""
    air airx lite micro mini nano tiny
    audio code codex coder cyber deep distill embed embedding guard image instruct math multimodal ocr prover
    realtime research reward search transcribe translate tts vision vl
""")
_KNOWN_APART = ({"gpt-4", "gpt-4-turbo"}, {"grok-4", "grok-4-fast"}, {"o1", "o1-preview"})


def models_may_be_same(one: str, other: str) -> bool:
    """Of two different models, as `identify` spells them."""
    if {one, other} in _KNOWN_APART:
        return False
    shorter, longer = sorted((_without_modes(one), _without_modes(other)), key=len)
    added = [token for token in longer if token not in shorter]
    if [token for token in longer if token in shorter] != shorter:
        return False
    # A host may add the size that the maker leaves out.
    tiers = [token for token in added if not is_size(token)]
    if not tiers:
        return True
    is_bare = not any(token.isalpha() or is_size(token) for token in shorter[1:])
    has_version = any(map(str.isdigit, "".join(shorter)))
    return is_bare and has_version and all(tier.isalpha() and tier not in _RELATIVES for tier in tiers)


def _without_modes(model: str) -> list[str]:
    line, *rest = model.split("-")
    # After a model's size, `ultra` is a host's class of service. Nemotron has a tier of that name.
    hosted = {"ultra"} if any(map(is_size, rest)) and "nemotron" not in model else set()
    return [line, *(token for token in rest if token not in _MODES and token not in hosted)]

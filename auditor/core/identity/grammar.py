"""Reads a name as a line, a version, variant words and a size, in any order."""

import re
from dataclasses import dataclass
from itertools import dropwhile, pairwise, takewhile

from auditor.core.identity.aliases import DISTINCT_PREVIEWS, LIBRARY_ALIAS, completion_model, usual_name
from auditor.core.identity.families import BY_LINE, Family
from auditor.core.identity.hosts import Listing
from auditor.core.identity.tokens import is_size, is_version
from auditor.core.identity.vocabulary import (
    DEPLOYMENT,
    PACKAGING,
    PREFIXES,
    ROUTERS,
    SERVICE,
    SPEEDS,
    VARIANTS,
)

_MONTH_DAY = r"(?:0[1-9]|1[0-2])[0-3]\d"
_YEAR_MONTH = re.compile(r"[23]\d(?:0[1-9]|1[0-2])")
_SNAPSHOT = re.compile(rf"(?:(?:20)?[23]\d)?{_MONTH_DAY}|{_YEAR_MONTH.pattern}|00\d")
_PRECISION = re.compile(
    r"(?:nv|mx)?(?:fp|bf|f|nf|int)\d{1,2}|\dbits?|w\da\d{1,2}|\d{2,3}g|g\d{2,3}|i1"
    r"|\d(?:\.\d{1,2})?bpw|exl\d|ggmlv\d"
)
_CONTEXT = re.compile(r"\d{1,4}k|4096|8192|32768|131072")
_EXPERTS = re.compile(r"a\d{1,3}(?:\.\d)?[bm]|\d{1,3}e")
_O_SERIES = re.compile(r"o[1-9]")
# Their makers never put a bare "v" before the version, though some hosts do.
_UNMARKED_VERSIONS = ("claude", "gemma", "llama", "qwen")


@dataclass(frozen=True)
class _Parts:
    line: str
    versions: list[str]
    words: list[str]
    sizes: list[str]


def parse(listing: Listing) -> tuple[str | None, str | None]:
    """The model and the family."""
    tokens = _without_makers(list(listing.tokens))
    if not tokens or ROUTERS.intersection(tokens):
        return None, None
    for end in (3, 2):
        if found := completion_model(tokens[:end]):
            additions = _essential([tokens[0], *tokens[end:]], BY_LINE[found[1]])[1:]
            return None if additions else found[0], found[1]
    if _O_SERIES.fullmatch(tokens[0]):
        tokens = ["gpt", *tokens]
    elif tokens[0] in ("haiku", "sonnet", "opus") and any(map(is_version, tokens)):
        tokens = ["claude", *tokens]
    # Hermes is a line of fine-tunes: where the base is named too, the base gives the family.
    lines = [token for token in tokens if token in BY_LINE]
    line = next((line for line in lines if not BY_LINE[line].everyday), lines[0] if lines else None)
    family = BY_LINE[line] if line else Family(tokens[0])
    tokens = _essential(tokens, family)
    if line == tokens[0]:
        model = _model_of_line(tokens, family, listing)
    else:
        model = _model_outside_table(tokens, line, listing)
    if model:
        return model, family.name if line else model.partition("-")[0]
    proven = line and (not family.everyday or (line == tokens[0] and _looks_like_a_model(tokens)))
    return None, family.name if proven else None


def _without_makers(tokens: list[str]) -> list[str]:
    start = 0
    for token, following in pairwise(tokens):
        repeats_maker = token in BY_LINE and BY_LINE.get(following) == BY_LINE[token]
        hosts_another = (token, following) in (("gemini", "gemma"), ("moonshot", "kimi"))
        if not (token in PREFIXES or repeats_maker or hosts_another):
            break
        start += 1
    return tokens[start:]


def _essential(tokens: list[str], family: Family) -> list[str]:
    """Only the tokens that tell one model from another."""
    kept, sized, quantised = tokens[:1], False, False
    for token in tokens[1:]:
        quantised = quantised or token in ("awq", "gptq")
        if token in family.keeps or (family.name == "mistral" and _YEAR_MONTH.fullmatch(token)):
            kept.append(token)
        elif not (
            token in PACKAGING
            or token in SERVICE
            or token in family.ignores
            or (sized and (token in SPEEDS or token == "1m"))
            or (sized and quantised and token in ("4b", "8b"))  # bits, not parameters
            or (sized and _EXPERTS.fullmatch(token))
            or any(pattern.fullmatch(token) for pattern in (_SNAPSHOT, _PRECISION, _CONTEXT))
        ):
            kept.append(token)
            sized = sized or is_size(token)
    return kept


def _model_of_line(tokens: list[str], family: Family, listing: Listing) -> str | None:
    parts = _sort(tokens, family)
    if not _is_pinned(parts, family) or not _is_makers_name(parts, family, listing):
        return None
    # A name that cites its base, as a distill does, has a second version that must stay with it.
    cites_base = len(parts.versions) > 1 and any(word in BY_LINE for word in parts.words)
    middle = [token for token in tokens[1:] if not is_size(token)] if cites_base else None
    ordered = middle or [*parts.versions[:1], *parts.words, *parts.versions[1:]]
    name = "-".join([parts.line, *ordered, *parts.sizes])
    if listing.from_library and LIBRARY_ALIAS.fullmatch(name):
        return None
    model = usual_name(name)
    stage = DISTINCT_PREVIEWS.get(model or "")
    return f"{model}-{stage}" if stage in listing.tokens else model


def _sort(tokens: list[str], family: Family) -> _Parts:
    parts = _Parts(tokens[0], [], [], [])
    for token in tokens[1:]:
        if is_size(token):
            parts.sizes.append(token)
        elif is_version(token) or _YEAR_MONTH.fullmatch(token):
            version = token.removesuffix(".0")
            bare = family.name in _UNMARKED_VERSIONS and not parts.versions
            parts.versions.append(version.removeprefix("v") if bare else version)
        else:
            parts.words.append(token)
    return parts


def _is_pinned(parts: _Parts, family: Family) -> bool:
    """False of a moving alias, which leaves the version or the size to the host."""
    if family.needs == "version":
        return bool(parts.versions)
    if family.needs == "size":
        return bool(parts.sizes or parts.words)
    # Mistral's tiers go on to the alias table, which knows those that were released only once.
    return bool(parts.versions or parts.sizes) or family.needs == "nothing" or family.name == "mistral"


def _is_makers_name(parts: _Parts, family: Family, listing: Listing) -> bool:
    """False of a name that somebody has added their own words or numbers to."""
    if DEPLOYMENT.intersection(parts.words):
        return False
    if listing.owner_named and SERVICE.intersection(listing.tokens):
        return False
    if len(parts.sizes) > 1 or not all(word.isascii() and word.isalnum() for word in parts.words):
        return False
    if not parts.sizes and any(re.fullmatch(r"\d{1,2}", extra) for extra in parts.versions[1:]):
        return False
    is_hosted = family.needs == "version"
    known = family.variants.union(family.keeps, () if is_hosted else BY_LINE)
    unseen = [word for word in parts.words if word not in known]
    if not unseen:
        return not (is_hosted and parts.versions[1:] and family.name != "claude")
    if listing.owner_named or not all(word.isalpha() for word in unseen):
        return False
    major = re.search(r"\d+", parts.versions[0]) if parts.versions else None
    is_new_tier = unseen == parts.words[:1] and major is not None and int(major[0]) >= family.open_from
    # Publishers put their word before the size (Llama-3.1-Tulu-8B), and owners add theirs at the end.
    after_size = set(dropwhile(lambda token: not is_size(token), listing.tokens))
    return is_new_tier or (bool(parts.sizes) and not is_hosted and after_size.isdisjoint(unseen))


def _model_outside_table(tokens: list[str], base: str | None, listing: Listing) -> str | None:
    """A line that we have never heard of counts if it states a size, or a dotted version and a tier."""
    if listing.owner_named or DEPLOYMENT.intersection(tokens) or tokens[0] in VARIANTS | PACKAGING:
        return None
    tokens = [*re.sub(r"^([a-z]{2,})(?=\d)", r"\1-", tokens[0]).split("-"), *tokens[1:]]
    # hermes-3-llama-3.1-70b is a release with a version of its own. acme-llama-3.1-70b is a deployment.
    if base in tokens and tokens[0] not in BY_LINE:
        own = takewhile(lambda token: token != base, tokens)
        if not any(map(is_version, own)):
            return None
    sizes = [token for token in tokens if is_size(token)]
    rest = [token for token in tokens[1:] if not is_size(token)]
    if not sizes:
        rest.sort(key=is_version, reverse=True)
        is_tiered = len(rest) > 1 and is_version(rest[0]) and "." in rest[0] and VARIANTS.issuperset(rest[1:])
        if base or not is_tiered:
            return None
    name = "-".join([tokens[0], *rest, *sizes])
    return name if len(sizes) < 2 and re.fullmatch(r"[a-z][a-z0-9.-]+", name) else None


def _looks_like_a_model(tokens: list[str]) -> bool:
    return len(tokens) == 1 or tokens[1] in VARIANTS or is_version(tokens[1]) or is_size(tokens[1])

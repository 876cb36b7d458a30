"""Money and tokens as words, which findings, pages and reports share."""

from auditor.core.results.cost import Spend


def dollars(usd: float) -> str:
    """Small sums keep two significant digits, so that none reads as nothing."""
    if 0 < usd < 0.000001:
        return "under $0.000001"
    places = 0 if usd >= 1000 else 2
    while 0 < usd < 10 ** (1 - places):
        places += 1
    return f"${usd:,.{places}f}"


def tokens_of(spend: Spend) -> int:
    return (spend["input_tokens"] or 0) + (spend["output_tokens"] or 0)


def is_partial(spend: Spend) -> bool:
    return bool(spend["unpriced_calls"] or spend["unrecorded_calls"])


def amount(spend: Spend) -> str | None:
    """Such as `$1.20`, `an estimated $1.20` or `3,400 tokens`. None when nothing is known."""
    if spend["priced_usd"] or spend["usd"] is not None:
        money = f"{'an estimated ' if spend['estimated_usd'] else ''}{dollars(spend['priced_usd'])}"
        return f"{money} or more" if is_partial(spend) else money
    if tokens := tokens_of(spend):
        return f"{tokens:,} tokens{' or more' if spend['unrecorded_calls'] else ''}"
    return None

"""The Cost tab: what was spent, what bought nothing, and who spent it."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial

from auditor.core.cost.spending import added
from auditor.core.cost.words import amount, dollars, is_partial, tokens_of
from auditor.core.events import JUDGE
from auditor.core.prose import counted, listed, percent
from auditor.core.results.cost import ComponentCost, Cost, LoopCost, Spend
from auditor.core.results.document import Point
from auditor.reports.layout import Bar, Bars, Cell, Figure, Figures, Part, Row, Section, Table, Text

UNKNOWN, TOKENS = "Unknown", "tokens"
MOST_SHOWN = 12
_COST_HELP = "What the model calls here cost, each call once."
_WASTE_HELP = "All calls on work whose loop ended without a pass, and the attempts that followed a pass."


def headline(block: Cost) -> list[Figure]:
    total = _figure("Cost", block, _COST_HELP, _tokens(block) or counted(block["calls"], "call"))
    wasted = block.get("wasted")
    if not (wasted and wasted["calls"]):
        return [total]
    share = _share(wasted, block)
    detail = f"{share} of the {_measure(block)}" if share else counted(wasted["calls"], "call")
    return [total, _figure("Wasted in loops", wasted, _WASTE_HELP, detail)]


def sections(block: Cost) -> Iterator[Section]:
    yield _total(block)
    if "wasted" in block:
        yield _waste(block)
    yield _components(block)


def cost_lines(points: Mapping[str, Point]) -> Iterator[str]:
    """For a terminal, under the headline figures."""
    for name, point in points.items():
        if block := point.get("cost"):
            shares = (
                f"{part or 'unnamed'} {_money(one) if _has_money(one) else _tokens(one) or 'not recorded'}"
                for part, one in _ranked(block)
            )
            yield " ".join(
                [f"{name}: {listed(shares, MOST_SHOWN)}.", *(one.text for one in _cautions(block))]
            )


def overall(points: Iterable[Point]) -> str | None:
    """One sentence on all these points."""
    blocks = [point["cost"] for point in points if "cost" in point]
    if not blocks:
        return None
    wasted = added(block["wasted"] for block in blocks if "wasted" in block)
    waste = f" Loops wasted {spent}." if wasted["calls"] and (spent := amount(wasted)) else ""
    return _spent(added(blocks)) + waste


def _spent(spend: Spend) -> str:
    verb = "cost" if _has_money(spend) else "used"
    return f"{counted(spend['calls'], 'model call')} {verb} {amount(spend) or 'no tokens'}."


def _size(spend: Spend, block: Cost) -> float:
    return tokens_of(spend) if _measure(block) == TOKENS else spend["priced_usd"]


def _ranked(block: Cost) -> list[tuple[str, ComponentCost]]:
    return sorted(block["components"].items(), key=lambda pair: -_size(pair[1], block))


def _total(block: Cost) -> Section:
    figures = [_figure("Cost", block, "", counted(block["calls"], "call"))]
    if block["traces"] and block["priced_usd"]:
        each = _money(block, 1 / block["traces"])
        figures.append(Figure("Cost of a trace", each, f"the mean of {counted(block['traces'], 'trace')}"))
    for label, tokens in ("Input tokens", block["input_tokens"]), ("Output tokens", block["output_tokens"]):
        figures.append(Figure(label, "Not recorded" if tokens is None else f"{tokens:,}"))
    return Section(
        "What the calls cost",
        _spent(block),
        [Figures(figures), *_cautions(block)],
        "A cost that a call states is taken as it is. Otherwise its tokens are priced at the list price of its model "
        "on its day, from the table in genai-prices. That is an estimate, which knows no discounts for caching, "
        "batches or contracts. A call with no known price is never counted as free.",
    )


def _cautions(block: Cost) -> Iterator[Text]:
    if estimated := block["estimated_usd"]:
        part = "The cost" if estimated == block["priced_usd"] else f"Of the cost, {dollars(estimated)}"
        yield Text(
            f"{part} is an estimate from tokens and list prices, without discounts for caching.", "note"
        )
    if unpriced := block["unpriced_calls"]:
        models = block["unpriced_models"]
        which = f" ({listed(models)})" if models else ""
        yield Text(
            f"No price is known for {counted(unpriced, 'call')}{which}. To count them, send their cost in dollars.",
            "gap",
        )
    if unrecorded := block["unrecorded_calls"]:
        names = listed(
            name or "unnamed" for name, one in block["components"].items() if one["unrecorded_calls"]
        )
        yield Text(f"Neither tokens nor a cost came with {counted(unrecorded, 'call')} ({names}).", "gap")


def _waste(block: Cost) -> Section:
    wasted, failed, passed = block["wasted"], block["never_passed"], block["after_passing"]
    kinds: list[tuple[Cell, LoopCost]] = [
        (Cell("Loops that never passed", "from the first draft on"), failed)
    ]
    if passed["loops"]:
        kinds.append((Cell("Attempts after a pass", "the work had passed already"), passed))
    if late := block.get("past_useful"):
        name = (
            f"Attempts after repair {late['repairs']}, where they stop paying"
            if late["repairs"]
            else "Every repair"
        )
        kinds.append(
            (
                Cell(name, f"they brought {counted(late['passed'], 'pass', 'passes')}; overlaps the above"),
                late,
            )
        )
    rows = [[name, f"{one['loops']:,}", *_cells(one, block)] for name, one in kinds]
    if not wasted["calls"]:
        return Section("What the loops wasted", "No call went into a loop that ended without a pass.")
    share = _share(wasted, block)
    lead = f"{counted(wasted['calls'], 'call')} in loops brought no passing work."
    if spent := amount(wasted):
        lead += f" That is {spent}{f', or {share} of the {_measure(block)}' if share else ''}."
    return Section(
        "What the loops wasted",
        lead,
        [Table(["Spent on", "Loops", *_columns(block)], rows, numbers_from=1)],
        "A loop counts once it has ended, and not when its last answer cannot be read. Waste is not all a saving, "
        "since a loop must be tried to be seen failing. The Repair tab shows what a smaller budget would save.",
    )


def _components(block: Cost) -> Section:
    ranked, size = _ranked(block), partial(_size, block=block)
    rows = [
        [Cell(name or "unnamed", _role(one)), *_cells(one, block), _per_thousand(one)] for name, one in ranked
    ]
    parts: list[Part] = [Table(["Component", *_columns(block), "Cost of 1,000 calls"], rows, numbers_from=1)]
    lead = "Each component's own calls."
    if len(ranked) > 1 and (share := _share(ranked[0][1], block)):
        lead = f"{ranked[0][0] or 'An unnamed component'} takes the most: {share} of the {_measure(block)}."
        judges = [one for _, one in ranked if one["roles"] == [JUDGE]]
        if 1 < len(judges) < len(ranked) and all(_share(one, block) for one in judges):
            lead += (
                f" The {len(judges)} judges together take {percent(sum(map(size, judges)) / size(block))}."
            )
        bars = [
            Bar(
                name or "unnamed",
                size(one),
                _money(one) if _measure(block) != TOKENS else f"{tokens_of(one):,}",
            )
            for name, one in ranked[:MOST_SHOWN]
            if size(one)
        ]
        parts.insert(0, Bars(bars))
    return Section("What each component costs", lead, parts)


def _role(component: ComponentCost) -> str:
    return "advisory judge" if component["advisory"] else ", ".join(component["roles"])


def _columns(block: Cost) -> list[str]:
    return ["Calls", "Input tokens", "Output tokens", "Cost", f"Share of {_measure(block)}"]


def _cells(spend: Spend, block: Cost) -> Row:
    tokens = [
        "—" if count is None else f"{count:,}" for count in (spend["input_tokens"], spend["output_tokens"])
    ]
    return [f"{spend['calls']:,}", *tokens, _money(spend), _share(spend, block) or "—"]


def _per_thousand(spend: Spend) -> str:
    priced = spend["calls"] - spend["unpriced_calls"] - spend["unrecorded_calls"]
    return dollars(1000 * spend["priced_usd"] / priced) if priced else "—"


def _has_money(spend: Spend) -> bool:
    return bool(spend["priced_usd"]) or spend["usd"] is not None


def _money(spend: Spend, factor: float = 1) -> str:
    if not _has_money(spend):
        return UNKNOWN
    return f"{'≥ ' if is_partial(spend) else ''}{dollars(spend['priced_usd'] * factor)}"


def _measure(block: Cost) -> str:
    """Shares of money say little where most calls have no price."""
    if tokens_of(block) and (not block["priced_usd"] or 2 * block["unpriced_calls"] > block["calls"]):
        return TOKENS
    return "known cost" if is_partial(block) else "cost"


def _share(part: Spend, block: Cost) -> str | None:
    if _measure(block) == TOKENS:
        return percent(tokens_of(part) / tokens_of(block)) if tokens_of(part) else None
    return (
        percent(part["priced_usd"] / block["priced_usd"])
        if block["priced_usd"] and _has_money(part)
        else None
    )


def _tokens(spend: Spend) -> str | None:
    return f"{tokens_of(spend):,} tokens" if tokens_of(spend) else None


def _figure(label: str, spend: Spend, help: str, detail: str) -> Figure:
    note = "estimate · " if spend["estimated_usd"] else "" if _has_money(spend) else "no known price · "
    return Figure(label, _money(spend), note + detail, help)

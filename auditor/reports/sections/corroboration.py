from collections.abc import Iterator

from auditor.core.prose import counted
from auditor.core.results.corroboration import Corroboration, FactSupport
from auditor.reports.layout import Bar, Bars, Cell, Figure, Part, Row, Section, Table, Text

# Each standing with its colour, name and meaning.
STANDINGS = {
    "thin": ("bad", "Thin", "too few agents or sessions"),
    "unknown": ("plain", "Cannot tell", "the evidence does not name them"),
    "one_model": ("warn", "One model", "enough witnesses, all read by one extractor"),
    "sound": ("good", "Corroborated", "enough agents and sessions"),
}


def headline(block: Corroboration) -> list[Figure]:
    standings, label = block["standings"], "Thinly corroborated facts"
    help = "Facts promoted on fewer distinct agents or sessions than the point requires."
    known = block["promotions"] - standings["unknown"]
    if not known:
        return [Figure(label, "Cannot tell", "the evidence names no agents or sessions", help)]
    return [Figure(label, f"{standings['thin']:,}", f"of {counted(known, 'promotion')}", help)]


def sections(block: Corroboration) -> Iterator[Section]:
    standings = block["standings"]
    bars = [
        Bar(f"{name}: {meaning}", standings[key], f"{standings[key]:,}", tone)
        for key, (tone, name, meaning) in STANDINGS.items()
        if standings[key]
    ]
    yield Section(
        "What promoted facts rest on",
        f"{standings['sound'] + standings['one_model']:,} of {counted(block['promotions'], 'promotion')} showed "
        f"the required {counted(block['min_agents'], 'agent')} and {counted(block['min_sessions'], 'session')}.",
        [Bars(bars)],
        "Distinct agents, sessions and models are counted from each promotion's evidence. A count that the "
        "sender states is ignored, and two spellings of one model are one model.",
    )
    columns = ["Fact", "Standing", "Agents", "Extractor models", "Sessions", "Sightings"]
    parts: list[Part] = [Table(columns, [_row(fact) for fact in block["facts"]], numbers_from=2)]
    if block["left_out"]:
        parts.append(Text(f"Not listed: {counted(block['left_out'], 'more promotion')}.", "note"))
    yield Section("Promoted facts", "The weakest come first, and among equals the newest.", parts)


def _row(fact: FactSupport) -> Row:
    tone, name, _ = STANDINGS[fact["standing"]]
    return [
        Cell(fact["item"], fact["time"][:10], trace=fact["trace"]),
        Cell(name, tone=tone),
        _count(fact["agents"], fact["agent_names"]),
        _count(fact["models"], fact["model_names"]),
        _count(fact["sessions"], []),
        f"{fact['sightings']:,}",
    ]


def _count(number: int, names: list[str]) -> Cell:
    if not number:
        return Cell("—", "none named")
    return Cell(f"{number:,}", ", ".join(names) + (", …" if 0 < len(names) < number else ""))

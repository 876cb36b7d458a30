from collections import defaultdict
from collections.abc import Iterator, Sequence

from auditor.core.events import JUDGE, NO_MODEL, REPAIRER, WATCHDOG
from auditor.core.lineup.calls import GROUPER
from auditor.core.lineup.seats import WRITERS
from auditor.core.prose import counted, listed
from auditor.core.results.models import ModelRoute, Models, SeatModels
from auditor.core.results.panel import Tolerance
from auditor.reports.layout import (
    Cell,
    Diagram,
    Edge,
    Figure,
    Node,
    Part,
    Row,
    Section,
    Table,
    Text,
    traces_with,
)
from auditor.reports.palette import UNKNOWN
from auditor.reports.phrases import place_text
from auditor.reports.sections.cells import model_cell

# What a checker shares with what it checks, closest first: its label and tone.
SHARES = {
    "key": ("same key", "bad"),
    "model": ("same model", "bad"),
    "fallback": ("same fallback", "warn"),
    "family": ("same family", "warn"),
    "unknown": ("cannot tell", "plain"),
    "distinct": ("", "plain"),
}
# Past this many, the seats on one model are drawn as one box.
MOST_BOXES = 10
MOST_EARLIER = 3
_CHECKERS = (JUDGE, WATCHDOG, GROUPER)


def headline(models: Models) -> list[Figure]:
    return []


class ShownSeat(SeatModels):
    roles: list[str]


def current_models(seat: SeatModels) -> list[Cell]:
    """What the seat was seen on, else what it is declared on."""
    routes: Sequence[ModelRoute] = seat["observed"] or [
        route for route in seat["declared"] if not route["fallback"]
    ]
    cells = dict.fromkeys(model_cell(route["key"], route["family"]) for route in routes)
    return list(cells) or [model_cell(None, None)]


def _same_writer(number: int, seat: SeatModels) -> object:
    """Equal for the two seats of a component that writes and repairs on the same models."""
    return (seat["component"], frozenset(current_models(seat))) if seat["role"] in WRITERS else number


def shown_seats(seats: list[SeatModels]) -> list[ShownSeat]:
    """Each with its `roles`, since a generator that also repairs is shown once."""
    shown: dict[object, ShownSeat] = {}
    for number, seat in enumerate(seats):
        first = shown.setdefault(_same_writer(number, seat), {**seat, "roles": [], "observed": []})
        first["role"] = seat["role"]
        first["roles"].append(seat["role"])
        first["observed"] += seat["observed"]
    return list(shown.values())


def unknown_names(models: Models) -> list[str]:
    routes = (route for seat in models["seats"] for route in seat["declared"] + seat["observed"])
    return list(
        dict.fromkeys(route["name"] for route in routes if not route["model"] and route["key"] != NO_MODEL)
    )


def _boxes(seats: dict[int, SeatModels]) -> tuple[list[Node], dict[int, int]]:
    """One side's boxes, and the box of each seat."""
    groups: dict[object, list[int]] = defaultdict(list)
    for number, seat in seats.items():
        is_crowded = len(seats) > MOST_BOXES
        groups[(seat["role"], *current_models(seat)) if is_crowded else _same_writer(number, seat)].append(
            number
        )
    members = list(groups.values())
    if len(members) > 2 * MOST_BOXES:
        members[2 * MOST_BOXES - 1 :] = [
            [number for group in members[2 * MOST_BOXES - 1 :] for number in group]
        ]
    nodes = []
    for group in members:
        first = seats[group[0]]
        cells = list(dict.fromkeys(cell for number in group for cell in current_models(seats[number])))
        names = {seats[number]["component"] for number in group}
        name = first["component"] if len(names) == 1 else f"{len(names)} components"
        writes_and_repairs = {seats[number]["role"] for number in group} == set(WRITERS)
        role = "writes, repairs" if writes_and_repairs else first["role"]
        nodes.append(Node(name, role, listed((cell.text for cell in cells), most=2), cells[0].colour))
    return nodes, {number: box for box, group in enumerate(members) for number in group}


def _diagram(models: Models) -> Diagram | None:
    seats = dict(enumerate(models["seats"]))
    checkers, left = _boxes({number: seat for number, seat in seats.items() if seat["role"] in _CHECKERS})
    checked, right = _boxes({number: seat for number, seat in seats.items() if number not in left})
    if not checkers:
        return None
    if not checked:
        work = Node("The work", "", "author not reported", UNKNOWN)
        return Diagram("Who checks whom", checkers, [work], [Edge(box, 0) for box in range(len(checkers))])
    weakest_first = sorted(models["checks"], key=lambda check: -list(SHARES).index(check["shares"]))
    closest = {(left[check["checker"]], right[check["checked"]]): check["shares"] for check in weakest_first}
    return Diagram(
        "Who checks whom", checkers, checked, [Edge(*boxes, *SHARES[how]) for boxes, how in closest.items()]
    )


def _lead(models: Models) -> str:
    seats = models["seats"]
    checkers = [seat for seat in seats if seat["role"] in _CHECKERS]
    if not checkers:
        return "No step is known to check the work at this point."
    if not models["checks"]:
        names = {cell.text for seat in checkers for cell in current_models(seat)}
        return f"{counted(len(checkers), 'checker')} on {listed(sorted(names), most=3)}."
    check = min(
        models["checks"],
        key=lambda check: (list(SHARES).index(check["shares"]), seats[check["checked"]]["role"] != REPAIRER),
    )
    checker, checked = seats[check["checker"]]["component"], seats[check["checked"]]["component"]
    if check["shares"] == "distinct":
        return "Every checker runs on a model distinct from what it checks."
    if check["shares"] == "unknown":
        return f"We cannot tell whether {checker} and {checked} share a model."
    return f"{checker} checks {checked} on the {SHARES[check['shares']][0]}."


def _guards(guards: list[str] | None) -> Text:
    if guards:
        return Text(f"Last word: {listed(guards)}, as declared and not verified.", "note")
    if guards is None:
        return Text("Last word: unknown, because no guards are declared for this point.", "note")
    return Text("Last word: no guard is declared, so the checkers' decision stands.", "note")


def routes_cell(routes: Sequence[ModelRoute], absent: str, calls: int = 0) -> Cell:
    if not routes:
        return Cell("—", absent)
    names = [route["key"] + " (fallback)" * route["fallback"] for route in routes]
    steps = routes[0]["steps"]
    via = " → ".join(step["name"] for step in steps if step["kind"] in ("key", "alias"))
    details = [f"via {via}" * bool(via), place_text(steps[-1]) if "file" in steps[-1] else ""]
    if calls:
        details[1] = f"last {counted(calls, 'call')}"
    return model_cell(listed(names), routes[0]["family"], " · ".join(filter(None, details)))


def _seat_row(seat: ShownSeat) -> Row:
    return [
        Cell(seat["component"], query=traces_with(component=seat["component"]) if seat["observed"] else ""),
        Cell(listed(seat["roles"]), "guessed from its name" if seat["role_guessed"] else ""),
        routes_cell(seat["declared"], "not declared"),
        routes_cell(seat["observed"], "not seen", sum(route["calls"] for route in seat["observed"])),
    ]


def _tolerance(tolerance: Tolerance) -> Section:
    judges, models = len(tolerance["seats"]["groups"]), tolerance["models"]["majority"]
    if judges == 1:
        return Section("Faults tolerated", "A lone judge tolerates no fault.")
    survived = counted(models, "faulty model") if models else "no faulty model"
    levels = {level: tolerance[level] for level in ("seats", "models", "families")}
    rows = [
        [
            level.capitalize(),
            f"{len(counts['groups'])}, the largest with {counted(counts['groups'][0], 'seat')}",
            str(counts["majority"]),
            str(counts["byzantine"]),
        ]
        for level, counts in levels.items()
    ]
    columns = ("Failing together as", "Groups", "A majority survives", "Byzantine agreement survives")
    return Section(
        "Faults tolerated",
        f"A majority of these {judges} judges survives {survived}.",
        [Table(columns, rows, 2)],
        "Of k seats, a majority survives ⌊(k − 1) / 2⌋ wrong ones and Byzantine agreement ⌊(k − 1) / 3⌋. Each row "
        "counts how many of its largest groups fit within that. Unknown models are one group. Different groups "
        "can still err together: only labels show that.",
    )


def sections(models: Models) -> Iterator[Section]:
    diagram = _diagram(models)
    parts: list[Part] = [diagram, _guards(models["guards"])] if diagram else []
    lead = _lead(models)
    if past := models.get("earlier"):
        earlier = past["found"] + [f"We cannot tell what was shared: {reason}." for reason in past["unknown"]]
        lead = f"Earlier in the time of this report: {' '.join(earlier[:MOST_EARLIER])}"
        lead += f" And {len(earlier) - MOST_EARLIER:,} more." * (len(earlier) > MOST_EARLIER)
        parts.insert(0, Text(f"At the end of that time, as shown below: {_lead(models)}"))
    yield Section("Who checks whom", lead, parts)
    if "tolerance" in models:
        yield _tolerance(models["tolerance"])
    yield Section(
        "Declared beside observed",
        "",
        [
            Table(
                ("Component", "Role", "Declared", "Observed"),
                list(map(_seat_row, shown_seats(models["seats"]))),
            )
        ],
        "Observed models are those of each component's last 20 calls, by event time.",
    )

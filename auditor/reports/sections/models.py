from collections.abc import Iterator

from auditor.core.estimates import Block
from auditor.core.prose import counted, listed
from auditor.reports.layout import Cell, Figure, Section, Table, traces_with
from auditor.reports.sections.cells import model_cell


def headline(models: Block) -> list[Figure]:
    return []


def current_models(seat: Block) -> list[Cell]:
    """What the seat was seen on, else what it is declared on."""
    routes = seat["observed"] or [route for route in seat["declared"] if not route["fallback"]]
    return list(dict.fromkeys(model_cell(route["key"], route["family"]) for route in routes)) or [
        model_cell(None, None)
    ]


def _routes_cell(routes: list[Block], absent: str) -> Cell:
    if not routes:
        return Cell("—", absent)
    names = [route["key"] + " (fallback)" * route["fallback"] for route in routes]
    via = [step["name"] for step in routes[0]["steps"] if step["kind"] in ("key", "alias")]
    return model_cell(listed(names), routes[0]["family"], f"via {' → '.join(via)}" if via else "")


def sections(models: Block) -> Iterator[Section]:
    seats = models["seats"]
    rows = [
        [
            Cell(
                seat["component"], query=traces_with(component=seat["component"]) if seat["observed"] else ""
            ),
            seat["role"],
            _routes_cell(seat["declared"], "not declared"),
            _routes_cell(seat["observed"], "not seen"),
        ]
        for seat in seats
    ]
    yield Section(
        "Components and their models",
        f"{counted(len(seats), 'component')} at this point.",
        [Table(("Component", "Role", "Declared", "Observed"), rows)],
        "Observed models are those of each component's last 20 calls, by event time.",
    )

"""Draws who checks whom: checkers on the left, what they check on the right."""

from auditor.reports.drawing import element, label, picture
from auditor.reports.layout import Diagram, Node
from auditor.reports.palette import TONES
from auditor.reports.plain import shorten

WIDTH, BOX, HEIGHT, GAP, TOP = 760, 240, 48, 12, 22


def _box(node: Node, x: float, y: float) -> str:
    frame = {"x": x, "y": y, "height": HEIGHT, "rx": 8}
    shapes = [
        element(
            "rect",
            **frame,
            width=BOX,
            fill=node.colour,
            fill_opacity="0.1",
            stroke=node.colour,
            stroke_width=1.5,
        ),
        label(x + 12, y + 20, shorten(node.name, 22), "start", 13, font_weight=600),
        label(x + BOX - 10, y + 20, node.role, "end", 10, opacity="0.8"),
        element("circle", cx=x + 16, cy=y + 34, r=4, fill=node.colour),
        label(x + 26, y + 38, shorten(node.model, 34), "start", 11),
    ]
    return element("g", "".join(shapes))


def draw_diagram(diagram: Diagram) -> str:
    rows = max(len(diagram.checkers), len(diagram.checked))

    def top(place: int, count: int) -> float:
        return TOP + (place + (rows - count) / 2) * (HEIGHT + GAP)

    left, right, middle = BOX + 1, WIDTH - BOX - 1, WIDTH / 2
    lines: list[str] = []
    tags: list[tuple[float, str]] = []
    for edge in sorted(diagram.edges, key=lambda edge: bool(edge.label)):
        start = top(edge.checker, len(diagram.checkers)) + HEIGHT / 2
        end = top(edge.checked, len(diagram.checked)) + HEIGHT / 2
        colour, strong = TONES[edge.tone], edge.tone == "bad"
        curve = f"M{left} {start:.1f}C{middle} {start:.1f} {middle} {end:.1f} {right - 8} {end:.1f}"
        dashes = "5 4" if edge.label and not strong else "none"
        lines.append(
            element(
                "path",
                d=curve,
                fill="none",
                stroke=colour,
                stroke_width=3 if strong else 1.3,
                stroke_dasharray=dashes,
            )
        )
        lines.append(element("path", d=f"M{right} {end:.1f}l-9 -5v10z", fill=colour))
        if edge.label:
            y, width = (start + end) / 2, 14 + 6.2 * len(edge.label)
            # Edges that cross in the middle take turns, so that their labels do not cover each other.
            taken = sum(place == y for place, _ in tags)
            y_shown = y + 20 * ((taken + 1) // 2) * (-1) ** taken
            pill = element(
                "rect",
                x=middle - width / 2,
                y=y_shown - 9,
                width=width,
                height=18,
                rx=9,
                class_="pill",
                fill="#fff",
                stroke=colour,
            )
            tags.append((y, pill + label(middle, y_shown + 4, edge.label, size=10.5, font_weight=600)))
    shapes = [
        label(1, 12, "Checks", "start", opacity="0.8"),
        label(right, 12, "Is checked", "start", opacity="0.8"),
    ]
    shapes += lines + [tag for _, tag in tags]
    for nodes, x in ((diagram.checkers, 1), (diagram.checked, right)):
        shapes += [_box(node, x, top(place, len(nodes))) for place, node in enumerate(nodes)]
    return picture(diagram.title, WIDTH, TOP + rows * (HEIGHT + GAP) - GAP + 2, shapes)

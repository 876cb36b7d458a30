"""Draws who checks whom: checkers on the left, what they check on the right."""

from auditor.core.plain import shorten
from auditor.reports.drawing import element, label, picture
from auditor.reports.layout import Diagram, Node
from auditor.reports.palette import TONES

WIDTH, BOX, TAG, HEIGHT, GAP, TOP = 780, 240, 92, 48, 12, 22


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
        label(x + 12, y + 20, shorten(node.name, min(22, 31 - len(node.role))), "start", 13, font_weight=600),
        label(x + BOX - 10, y + 20, node.role, "end", 10, opacity="0.8"),
        element("circle", cx=x + 16, cy=y + 34, r=4, fill=node.colour),
        label(x + 26, y + 38, shorten(node.model, 34), "start", 11),
    ]
    return element("g", "".join(shapes))


def draw_diagram(diagram: Diagram) -> str:
    rows = max(len(diagram.checkers), len(diagram.checked))

    def top(place: int, count: int) -> float:
        return TOP + (place + (rows - count) / 2) * (HEIGHT + GAP)

    left, right = BOX + 1, WIDTH - BOX - 1
    shapes = [
        label(1, 12, "Checks", "start", opacity="0.8"),
        label(right, 12, "Is checked", "start", opacity="0.8"),
    ]
    # The closest edge into a box is drawn last, and only it is labelled, so that labels never collide.
    edges = sorted(
        diagram.edges, key=lambda edge: (edge.tone == "bad", edge.tone == "warn", bool(edge.label))
    )
    closest = {edge.checked: edge for edge in edges if edge.label}
    for edge in edges:
        start = top(edge.checker, len(diagram.checkers)) + HEIGHT / 2
        end = top(edge.checked, len(diagram.checked)) + HEIGHT / 2
        bend = right - TAG - 16
        middle = (left + bend) / 2
        curve = f"M{left} {start:.1f}C{middle} {start:.1f} {middle} {end:.1f} {bend} {end:.1f}H{right - 8}"
        line = (
            {"stroke_width": 3}
            if edge.tone == "bad"
            else {"stroke_dasharray": "5 4" if edge.label else "none"}
        )
        shapes.append(element("path", d=curve, fill="none", stroke=TONES[edge.tone], **line))
        shapes.append(element("path", d=f"M{right} {end:.1f}l-9 -5v10z", fill=TONES[edge.tone]))
    for box, edge in closest.items():
        x, y = right - TAG - 16, top(box, len(diagram.checked)) + HEIGHT / 2
        pill = {"class_": "pill", "fill": "#fff", "stroke": TONES[edge.tone]}
        shapes.append(element("rect", x=x, y=y - 10, width=TAG, height=20, rx=10, **pill))
        shapes.append(label(x + TAG / 2, y + 4, edge.label, size=10.5, font_weight=600))
    for nodes, x in ((diagram.checkers, 1), (diagram.checked, right)):
        shapes += [_box(node, x, top(place, len(nodes))) for place, node in enumerate(nodes)]
    return picture(diagram.title, WIDTH, TOP + rows * (HEIGHT + GAP) - GAP + 2, shapes)

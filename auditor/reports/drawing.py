"""SVG elements, with every value escaped."""

from html import escape

from auditor.core.plain import printable

INK, GRID = "#3a4252", "#e2e5ec"
FONTS = "Inter, 'Helvetica Neue', Arial, 'Liberation Sans', 'DejaVu Sans', sans-serif"


def element(name: str, content: str = "", /, **attributes: object) -> str:
    def text(value: object) -> str:
        return escape(f"{value:.1f}" if isinstance(value, float) else str(value))

    pairs = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{text(value)}"' for key, value in attributes.items()
    )
    return f"<{name}{pairs}>{content}</{name}>"


def label(
    x: float, y: float, text: str, anchor: str = "middle", size: float = 11, **attributes: object
) -> str:
    content = escape(printable(text).replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd"))
    return element(
        "text", content, x=x, y=y, text_anchor=anchor, font_size=size, **{"fill": INK, **attributes}
    )


def picture(title: str, width: float, height: float, shapes: list[str]) -> str:
    return element(
        "svg",
        "".join(shapes),
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width:.0f} {height:.0f}",
        width=round(width),
        height=round(height),
        role="img",
        aria_label=title,
        font_family=FONTS,
    )

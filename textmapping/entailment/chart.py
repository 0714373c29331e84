"""The label shares as a bar chart in SVG."""

from collections.abc import Mapping

from lxml import etree

from textmapping.entailment.analysis import Analysis, Shares
from textmapping.entailment.labels import display_name

NAMESPACE = "http://www.w3.org/2000/svg"
MARGIN, TOP, ROW, BAR = 20, 92, 26, 16
PANEL_WIDTH, NAME_WIDTH, FULL_BAR = 360, 122, 160
INK, FAINT, OURS, THEIRS = "#1f2937", "#6b7280", "#4f6bdc", "#d9730d"
TITLES = {"verb": "Verbs", "participant": "Aligned participants", "clause": "Clauses"}


def panels(analysis: Analysis) -> dict[str, Shares]:
    return {"verb": analysis.verb, "participant": analysis.participant, "clause": analysis.clause}


def draw_shares(analysis: Analysis, title: str, paper: Mapping[str, Shares] | None = None) -> bytes:
    """Draws the chart. `paper` holds shares to mark beside ours, under the keys of `TITLES`."""
    shown = panels(analysis)
    width, height = 2 * MARGIN + len(shown) * PANEL_WIDTH, TOP + ROW * max(map(len, shown.values()))
    size = {"width": str(width), "height": str(height), "viewBox": f"0 0 {width} {height}"}
    svg = etree.Element(f"{{{NAMESPACE}}}svg", size, nsmap={None: NAMESPACE})  # type: ignore[dict-item]
    svg.attrib.update({"role": "img", "font-family": "sans-serif", "font-size": "12"})
    _add(svg, "title", title)
    _add(svg, "rect", width=width, height=height, fill="white")
    _add(svg, "text", title, x=MARGIN, y=28, fill=INK, font_size=16, font_weight="bold")
    legend = f"Share of each label, over {len(analysis.labelled):,} event mentions."
    legend += " Orange marks show the paper's shares, where it gives them." if paper else ""
    _add(svg, "text", legend, x=MARGIN, y=47, fill=FAINT)
    for column, (name, shares) in enumerate(shown.items()):
        panel = _add(svg, "g", transform=f"translate({MARGIN + column * PANEL_WIDTH} {TOP})")
        _add(panel, "text", TITLES[name], y=-14, fill=INK, font_size=13, font_weight="bold")
        for row, (label, share) in enumerate(shares.items()):
            _add_row(panel, row * ROW, label, share, (paper or {}).get(name, {}).get(label))
    return etree.tostring(svg, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def _add_row(panel: etree._Element, y: int, label: str, share: float, mark: float | None) -> None:
    baseline = y + BAR - 4
    _add(panel, "text", display_name(label), y=baseline, fill=INK)
    _add(panel, "rect", x=NAME_WIDTH, y=y, width=round(share * FULL_BAR, 1), height=BAR, fill=OURS)
    after = round(NAME_WIDTH + max(share, mark or 0) * FULL_BAR + 6)
    figure = _add(panel, "text", f"{share:.0%}", x=after, y=baseline, fill=INK)
    if mark is not None:
        x = round(NAME_WIDTH + mark * FULL_BAR - 1, 1)
        _add(panel, "rect", x=x, y=y - 3, width=2, height=BAR + 6, fill=THEIRS)
        _add(figure, "tspan", f"{mark:.0%}", dx=5, fill=THEIRS)


def _add(
    parent: etree._Element, tag: str, text: str | None = None, **attributes: str | float
) -> etree._Element:
    named = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
    element = etree.SubElement(parent, f"{{{NAMESPACE}}}{tag}", named)
    element.text = text
    return element

"""Scripts: inducing, storing, reviewing and exporting them."""

from alignment.script.structure import Script


def _to_svg(script: Script) -> str:
    from alignment.formats.drawing import draw  # Graphviz is slow to import.

    return draw(script, "svg").decode()


Script.to_svg = _to_svg

"""Writing a script to a file, in the format that its name asks for."""

import re
from collections.abc import Callable
from functools import partial
from os import PathLike
from pathlib import Path

from alignment.formats.drawing import draw
from alignment.formats.script_json import script_json
from alignment.script.structure import Script
from loomcore.files.writing import write_file
from loomcore.messages.refusal import unknown


def _undated_pdf(script: Script) -> bytes:
    """The same script gives the same bytes. Spaces keep the file's offsets right."""
    return re.sub(rb"/CreationDate \(D:[^)]*\)", lambda x: b" " * len(x[0]), draw(script, "pdf"))


def _graphml(script: Script) -> bytes:
    from alignment.formats.graphml import script_graphml  # networkx is slow to import.

    return script_graphml(script)


WRITERS: dict[str, Callable[[Script], bytes]] = {
    ".json": script_json,
    ".graphml": _graphml,
    ".dot": partial(draw, format="dot"),
    ".svg": partial(draw, format="svg"),
    ".png": partial(draw, format="png"),
    ".pdf": _undated_pdf,
}


def write_script(script: Script, path: str | PathLike[str]) -> Path:
    suffix = Path(path).suffix.lower()
    if suffix not in WRITERS:
        raise unknown("script format", suffix, WRITERS)
    return write_file(Path(path), WRITERS[suffix](script))


def write_script_files(script: Script, folder: Path, slug: str) -> list[Path]:
    return [write_script(script, folder / f"{slug}{suffix}") for suffix in (".json", ".svg")]

"""A draft's files: its script as JSON and SVG, and its typical sequences as a table of steps."""

import io
from collections.abc import Callable, Iterable
from pathlib import Path

from acquisition.formats.steps_table import COLUMNS
from alignment.formats.drawing import draw
from alignment.formats.script_json import script_json
from loomcore.files.tables import write_table
from loomcore.files.writing import write_file
from prediction.formats.step_lists import Steps, model_written
from prediction.generator.consensus import Draft


def steps_table(scenario: str, sequences: Iterable[Steps], model: str = "") -> bytes:
    """A table of steps. One more column names the model, where that is known."""
    named = {"language_model": model} if model else {}
    rows = (
        [scenario, one.id, step.position, step.text, *named.values()]
        for one in model_written(scenario, sequences)
        for step in one.steps
    )
    write_table(file := io.StringIO(newline=""), [*COLUMNS, *named], rows)
    return file.getvalue().encode()


FORMATS: dict[str, Callable[[Draft], bytes]] = {
    "json": lambda draft: script_json(draft.script),
    "svg": lambda draft: draw(draft.script, "svg", full=True),
    "csv": lambda draft: steps_table(draft.script.scenario, draft.sequences, draft.model),
}


def file_name(slug: str, format: str) -> str:
    """Name a draft's file apart from that of the crowd's script, which may lie beside it."""
    return f"{slug}-draft.{format}"


def write_draft(draft: Draft, folder: Path, slug: str) -> list[Path]:
    return [write_file(folder / file_name(slug, x), write(draft)) for x, write in FORMATS.items()]

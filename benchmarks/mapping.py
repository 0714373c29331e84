"""Measures the mapping of stories, and prints the tables as Markdown.

    python -m benchmarks.mapping [PART ...]

SCRIPTLOOM_CORPORA names the folder that holds `bench/` and `descript/`.
"""

from collections.abc import Callable, Sequence
from typing import Annotated

import typer

from benchmarks import mapping_accuracy, mapping_extras, mapping_speed
from benchmarks.corpora import corpora_folder
from benchmarks.mapping_setup import StoryCase, scenarios
from loomcore.messages.refusal import Refusal, unknown

PARTS: dict[str, Callable[[Sequence[StoryCase]], str]] = {
    "speed": mapping_speed.all_stories,
    "one-story": mapping_speed.one_story,
    "script": mapping_accuracy.with_script,
    "stories": mapping_accuracy.with_stories,
    "induced": mapping_accuracy.with_induced_script,
    "coreference": mapping_accuracy.coreference,
    "choosing": mapping_extras.choosing,
    "implied": mapping_extras.implied_events,
}


def main(
    parts: Annotated[
        list[str] | None, typer.Argument(help=f"Of {', '.join(PARTS)}. Default: all.")
    ] = None,
) -> None:
    """Measure the mapping of stories."""
    try:
        for part in set(parts or ()) - set(PARTS):
            raise unknown("part", part, PARTS)
        found = scenarios(corpora_folder())
        for part in parts or PARTS:
            print(PARTS[part](found), flush=True)
    except Refusal as refusal:
        raise SystemExit(str(refusal)) from refusal


if __name__ == "__main__":
    typer.run(main)

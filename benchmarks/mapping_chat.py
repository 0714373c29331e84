"""Measures how much a chat model adds to the mapping of stories, through prompt files.

    python -m benchmarks.mapping_chat FOLDER [--replied-by NAME]

It writes the prompts to FOLDER and exits with 3. Give each to a model in a new chat, save the
replies beside them, and run it again. SCRIPTLOOM_CORPORA names the folder that holds `bench/`.
"""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer

from benchmarks.corpora import corpora_folder
from benchmarks.mapping_accuracy import LEFT_OUT
from benchmarks.mapping_setup import StoryCase, scenarios
from benchmarks.markdown import Cell, section
from loomcore.messages.refusal import Refusal
from scriptloom.cli.chat import RepliedBy, chatting
from textmapping.corrections.chat.labelling import Target, with_model_labels
from textmapping.corrections.chat.outline import Outline
from textmapping.formats.mentions_jsonl import write_mentions
from textmapping.formats.reading import read_labelled_stories
from textmapping.mapping.scoring import score_mapping
from textmapping.stories.mentions import MappedStory

HEADER = ["Scenario", "`event_f1` alone", "With the model", "Gain", "Share of mentions asked"]


def main(
    folder: Annotated[Path, typer.Argument(help="For the prompts and replies.")],
    replied_by: RepliedBy = "",
) -> None:
    """Measure the mapping of stories with a chat model."""
    try:
        cases = scenarios(corpora_folder())
        mapped = _mapped(cases, folder / "unaided.jsonl")
        targets = {one.script.scenario: Target(Outline(one.script), None) for one in cases}
        with chatting(folder, folder, replied_by) as (chat, _):
            labelled = with_model_labels(mapped, targets, chat)
    except Refusal as refusal:
        raise SystemExit(str(refusal)) from refusal
    figures = {case.folder.name: _figures(case, mapped, labelled) for case in cases}
    figures["**Mean**"] = list(map(fmean, zip(*figures.values(), strict=True)))
    rows: list[list[Cell]] = [[name, *row] for name, row in figures.items()]
    method = (
        f"The `test/` stories from raw text, given the gold paraphrase sets. {LEFT_OUT} "
        f"The replies are by {chat.model}, which saw only the prompts."
    )
    print(section("With the script and a chat model", method, HEADER, rows))


def _mapped(cases: Sequence[StoryCase], path: Path) -> list[MappedStory]:
    """Refitting takes minutes and varies in the last digits, which would change the prompts."""
    if not path.exists():
        write_mentions(path, [story for case in cases for story in case.mapped])
    return read_labelled_stories([path])


def _figures(
    case: StoryCase, mapped: Sequence[MappedStory], labelled: Sequence[MappedStory]
) -> list[float]:
    own = [story for story in labelled if story.scenario == case.script.scenario]
    before, after = (score_mapping(some, case.gold).event_f1 for some in (mapped, own))
    asked = fmean(one.model is not None for story in own for one in story.events)
    return [before, after, after - before, asked]


if __name__ == "__main__":
    typer.run(main)

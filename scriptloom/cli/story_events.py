"""`story-events`: what the models of prediction read in stories, file to file."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from loomcore.messages.wording import counted
from scriptloom.cli.options import check_out_file
from scriptloom.cli.terminal import progress_bar, say

FILES_HELP = "Files of stories or steps, or folders or zip archives."


def story_events(
    stories: Annotated[list[Path], Argument(help=FILES_HELP)],
    out: Annotated[Path, Option(metavar="FILE", help="The JSON Lines file to write.")],
) -> None:
    """Write each story's events, triples and chains, with no project."""
    check_out_file(out, stories, "events.jsonl")
    from prediction.formats.events_file import write_narratives
    from prediction.formats.reading import read_narratives

    with progress_bar() as report:
        narratives = read_narratives(stories, report)
    write_narratives(out, narratives)
    events = counted(sum(len(narrative.events) for narrative in narratives), "event")
    say(f"{out}: {events} of {counted(len(narratives), 'document')}")

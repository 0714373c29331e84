"""`map` and `evaluate mapping`: stories to mentions, file to file."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from loomcore.messages.refusal import Place, Refusal
from loomcore.messages.wording import counted
from scriptloom.cli.options import AsJson, check_out_file
from scriptloom.cli.terminal import note, progress_bar, say, show_table

if TYPE_CHECKING:
    from textmapping.stories.mentions import MappedStory

commands = Typer()
evaluations = Typer()

STORIES_HELP = "Text, JSON Lines or InScript files, or folders or zip archives of them."
SCRIPT_HELP = "A script's JSON file. Given several, or a folder, each story gets the one that fits."
TRAIN_HELP = "Labelled stories to learn from: InScript, or mentions that are marked confirmed."


@commands.command("map")
def map_stories(
    stories: Annotated[list[Path], Argument(help=STORIES_HELP)],
    script: Annotated[list[Path], Option(metavar="FILE", help=SCRIPT_HELP)],
    out: Annotated[Path, Option(metavar="FILE", help="The JSON Lines file to write.")],
    train: Annotated[list[Path] | None, Option(metavar="DIR", help=TRAIN_HELP)] = None,
    entailment: Annotated[bool, Option(help="Label how each event entails its pattern.")] = True,
) -> None:
    """Link the mentions in stories to a script, with no project."""
    from alignment.formats.script_reading import read_script
    from loomcore.language.encoder import load_encoder
    from textmapping.formats.mentions_jsonl import write_mentions
    from textmapping.formats.reading import read_stories
    from textmapping.mapping.mapper import Mapper
    from textmapping.mapping.routing import Router

    check_out_file(out, [*stories, *script, *(train or [])], "mentions.jsonl")
    found, labelled = read_stories(stories), _labelled(train) if train else []
    scripts = [read_script(file) for path in script for file in _script_files(path)]
    mapper: Mapper | Router
    if len(script) > 1 or script[0].is_dir():
        mapper = Router(scripts, load_encoder(), labelled, entailment=entailment)
    else:
        mapper = Mapper(scripts[0], load_encoder(), labelled, entailment=entailment)
    counts = Counter[str]()
    write_mentions(out, _counting(mapper.map_all(found), len(found), counts))
    if counts["unfit"]:
        note(f"No script fits {counts['unfit']:,} of the stories. They have no mentions.")
    told = counted(len(found), "story")
    say(f"{out}: {counted(counts['events'], 'script event')} in {told}")


@evaluations.command("mapping")
def evaluate_mapping(
    gold: Annotated[Path, Argument(help="Labelled stories, such as a folder of InScript files.")],
    mentions: Annotated[Path, Argument(help="The JSON Lines file that `map` wrote.")],
    as_json: AsJson = False,
) -> None:
    """Score the events, participants and chains of mapped stories."""
    from loomcore.files.sources import read_source
    from textmapping.formats.mentions_jsonl import read_lines
    from textmapping.mapping.scoring import score_chains, score_mapping

    truth = _labelled([gold])
    mapped = [story for _, story in read_lines(read_source(mentions), need_text=False)]
    figures = asdict(score_mapping(mapped, truth))
    if missing := figures.pop("missing_stories"):
        note(f"{mentions} lacks {missing:,} of the labelled stories. They count as missed.")
    figures["coreference_f1"] = score_chains(mapped, truth).conll
    if as_json:
        return say(json.dumps(figures))
    return show_table(["Measure", "Score"], [(name, f"{x:.3f}") for name, x in figures.items()])


def _script_files(path: Path) -> list[Path]:
    files = sorted(path.glob("*.json")) if path.is_dir() else [path]
    if not files:
        raise Place(str(path)).refusal("It holds no .json file. Write scripts with `induce`.")
    return files


def _labelled(paths: list[Path]) -> list["MappedStory"]:
    from textmapping.formats.reading import read_labelled_stories

    if labelled := [story for story in read_labelled_stories(paths) if story.is_labelled]:
        return labelled
    raise Refusal(
        f"No story in {', '.join(map(str, paths))} is labelled. Give InScript files, or JSON "
        'Lines whose mentions have "confirmed": true.'
    )


def _counting(
    stories: Iterable["MappedStory"], total: int, counts: Counter[str]
) -> Iterator["MappedStory"]:
    with progress_bar() as report:
        for number, story in enumerate(stories, start=1):
            counts["unfit"] += story.scenario is None
            counts["events"] += sum(mention.type is not None for mention in story.events)
            report(number / total, "Mapping stories")
            yield story

"""`map` and `map-stories`: stories to mentions, from file to file or in the stored project."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from loomcore.messages.progress import Progress
from loomcore.messages.refusal import Place, Refusal
from loomcore.messages.wording import counted
from scriptloom.cli.chat import ByHand, RepliedBy, chatting, complete_run
from scriptloom.cli.options import check_out_file
from scriptloom.cli.terminal import note, progress_bar, say, wait_and_tell
from scriptloom.operations.project import open_project

if TYPE_CHECKING:
    from acquisition.models import Scenario
    from textmapping.stories.mentions import MappedStory


STORIES_HELP = "Text, JSON Lines or InScript files, or folders or zip archives of them."
SCRIPT_HELP = "A script's JSON file. Given several, or a folder, each story gets the one that fits."
TRAIN_HELP = "Labelled stories to learn from: InScript, or mentions that are marked confirmed."
REMOVE_HELP = "First remove the labels that a chat model gave. Corrections stay."
LLM_HELP = "Have a chat model decide the most doubtful event mentions, a third at most."

Llm = Annotated[bool, Option("--llm", help=LLM_HELP)]


def map_files(
    stories: Annotated[list[Path], Argument(help=STORIES_HELP)],
    script: Annotated[list[Path], Option(metavar="FILE", help=SCRIPT_HELP)],
    out: Annotated[Path, Option(metavar="FILE", help="The JSON Lines file to write.")],
    train: Annotated[list[Path] | None, Option(metavar="DIR", help=TRAIN_HELP)] = None,
    entailment: Annotated[bool, Option(help="Label how each event entails its pattern.")] = True,
    llm: Llm = False,
    by_hand: ByHand = None,
    replied_by: RepliedBy = "",
) -> None:
    """Link the mentions in stories to a script, with no project."""
    from alignment.formats.script_reading import read_script
    from loomcore.language.encoder import load_encoder
    from scriptloom.library.scripts import labelled_by_model
    from textmapping.formats.mentions_jsonl import write_mentions
    from textmapping.formats.reading import read_stories
    from textmapping.mapping.mapper import Mapper
    from textmapping.mapping.routing import Router

    check_out_file(out, [*stories, *script, *(train or [])], "mentions.jsonl")
    found, labelled = read_stories(stories), read_labelled(train) if train else []
    scripts = [read_script(file) for path in script for file in _script_files(path)]
    mapper: Mapper | Router
    if len(script) > 1 or script[0].is_dir():
        mapper = Router(scripts, load_encoder(), labelled, entailment=entailment)
    else:
        mapper = Mapper(scripts[0], load_encoder(), labelled, entailment=entailment)
    counts = Counter[str]()
    if llm or by_hand or replied_by:
        with chatting(out.with_name(f"{out.stem}-chat"), by_hand, replied_by) as (chat, report):
            mapped = list(_reporting(mapper.map_all(found), len(found), report))
            mappers = mapper.mappers.values() if isinstance(mapper, Router) else [mapper]
            write_mentions(out, _counting(labelled_by_model(mapped, mappers, chat, report), counts))
        labels = f"{counts['by model']:,} of {counted(counts['listed'], 'event mention')}"
        note(f"{labels} labelled by {chat.model}.")
    else:
        with progress_bar() as report:
            unaided = _reporting(mapper.map_all(found), len(found), report)
            write_mentions(out, _counting(unaided, counts))
    if counts["unfit"]:
        note(f"No script fits {counts['unfit']:,} of the stories. They have no mentions.")
    told = counted(len(found), "story")
    say(f"{out}: {counted(counts['events'], 'script event')} in {told}")


def map_stories(
    scenarios: Annotated[
        list[str] | None, Argument(help="By default all, after picking one for stories with none.")
    ] = None,
    llm: Llm = False,
    by_hand: ByHand = None,
    replied_by: RepliedBy = "",
    remove_model_labels: Annotated[bool, Option("--remove-model-labels", help=REMOVE_HELP)] = False,
) -> None:
    """Map the project's stories to their scripts, and wait. Corrections are kept."""
    if remove_model_labels and by_hand:
        raise Refusal("A run by hand is repeated until it ends. Remove the labels first, alone.")
    if llm := bool(llm or by_hand or replied_by):
        from loomcore.chat.asking import endpoint_unless, model_name

        endpoint_unless(by_hand is not None, model_name(replied_by))
    open_project()
    if remove_model_labels:
        _remove_model_labels(scenarios or [])
    mapped = map_and_wait(scenarios or [])
    if llm:
        _ask_model(mapped, by_hand, replied_by)


def map_and_wait(names: list[str], *, stand_in: bool = True) -> "list[Scenario]":
    from acquisition.services.scenarios import find_scenarios
    from textmapping.services.stories import included_stories

    stories, chosen = included_stories(), find_scenarios(names)
    if not (stories.filter(scenario__in=chosen) if names else stories).exists():
        raise Refusal("There are no stories to map. Add some with `scriptloom import`.")
    failed, reasons = 0, list[str]()
    if (
        placing := not names
        and stories.filter(scenario=None).exists()
        and _is_mappable(None, reasons)
    ):
        failed += _wait([None], stand_in)
    told = set(stories.values_list("scenario", flat=True))
    chosen = [one for one in chosen if one.pk in told and _is_mappable(one, reasons)]
    if reasons and not (chosen or placing):
        raise Refusal("\n".join(reasons))
    note(*reasons)
    # Unless it was asked for, or nothing else can be done, a missing script is no failure.
    ready = [one for one in chosen if names or one.versions.exists()] or chosen
    note(*(f"{one}: left out, as it has no script yet." for one in chosen if one not in ready))
    failed += _wait([*ready], stand_in)
    if failed:
        raise Refusal(f"{counted(failed, 'job')} could not be finished.")
    return ready


def _is_mappable(scenario: "Scenario | None", reasons: list[str]) -> bool:
    from textmapping.services.languages import require_mappable

    try:
        require_mappable(scenario)
    except Refusal as refusal:
        reasons.append(str(refusal))
        return False
    return True


def read_labelled(paths: list[Path]) -> list["MappedStory"]:
    """Read the stories that have labels, and refuse if none has."""
    from textmapping.formats.reading import read_labelled_stories

    if labelled := [story for story in read_labelled_stories(paths) if story.is_labelled]:
        return labelled
    raise Refusal(
        f"No story in {', '.join(map(str, paths))} is labelled. Give InScript files, or JSON "
        'Lines whose mentions have "confirmed": true.'
    )


def _script_files(path: Path) -> list[Path]:
    files = sorted(path.glob("*.json")) if path.is_dir() else [path]
    if not files:
        raise Place(str(path)).refusal("It holds no .json file. Write scripts with `induce`.")
    return files


def _ask_model(scenarios: "list[Scenario]", by_hand: Path | None, replied_by: str) -> None:
    """By hand, every scenario's prompts are written before it exits."""
    from textmapping.services.model_labels import NothingToAsk, start_labelling

    waiting = None
    for scenario in scenarios:
        try:
            outcome = complete_run(partial(start_labelling, scenario), by_hand, replied_by)
        except NothingToAsk as refusal:
            note(str(refusal))
        except Exit as replies_needed:
            waiting = replies_needed
        else:
            say(f"{scenario}: {outcome}")
    if waiting:
        raise waiting


def _remove_model_labels(names: list[str]) -> None:
    from acquisition.models import Scenario
    from acquisition.services.scenarios import find_scenarios
    from textmapping.services.model_labels import remove_labels

    count = sum(map(remove_labels, find_scenarios(names) if names else Scenario.objects.all()))
    say(f"Removed the model's labels from {counted(count, 'story')}")


def _reporting(
    stories: Iterable["MappedStory"], total: int, report: Progress
) -> Iterator["MappedStory"]:
    for number, story in enumerate(stories, start=1):
        report(number / total, "Mapping stories")
        yield story


def _counting(stories: Iterable["MappedStory"], counts: Counter[str]) -> Iterator["MappedStory"]:
    for story in stories:
        counts["unfit"] += story.scenario is None and story.parse is not None
        counts["listed"] += len(story.events)
        counts["events"] += sum(mention.type is not None for mention in story.events)
        counts["by model"] += sum(mention.model is not None for mention in story.events)
        yield story


def _wait(scenarios: "list[Scenario | None]", stand_in: bool) -> int:
    """Map these scenarios' stories, and return how many jobs failed."""
    from textmapping.services.mappings import request_mapping

    jobs = {one or "Stories with no scenario": request_mapping(one) for one in scenarios}
    return wait_and_tell(jobs, stand_in=stand_in)

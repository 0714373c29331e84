"""`schemas` and `story-events`: the events, chains and schemas of stories, from file to file."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from acquisition.corpus.cleaning import free_slugs
from loomcore.messages.progress import Progress, part_of
from loomcore.messages.refusal import Place, Refusal
from loomcore.messages.wording import counted
from scriptloom.cli.options import Out, check_out_file
from scriptloom.cli.terminal import progress_bar, say

if TYPE_CHECKING:
    from prediction.predictors.typed_chains import TypedChains

FILES_HELP = "Files of stories or steps, folders or zip archives; or one saved typed_chains model."


def schemas(
    stories: Annotated[list[Path], Argument(help=FILES_HELP)],
    out: Out,
    count: Annotated[int, Option(min=1, max=500, help="The most schemas to keep.")] = 20,
    size: Annotated[int, Option(min=2, max=20, help="The most verbs in a schema.")] = 6,
) -> None:
    """Learn narrative schemas from stories and draw them, with no project."""
    from loomcore.files.writing import write_file
    from prediction.schemas.induction import induce_schemas
    from prediction.schemas.schema import chains_json, draw_schema, schemas_json

    if out.is_file():
        raise Place(str(out)).refusal("This is a file. Name a folder for --out.")
    with progress_bar() as report:
        model = _typed_chains(stories, part_of(report, 0, 0.9))
        found = induce_schemas(model, count, size, part_of(report, 0.9, 1))
    if not found:
        raise Refusal("No noun takes part in the same two events twice. Give more stories.")
    for schema, slug in zip(found, free_slugs((x.title for x in found), ()), strict=True):
        say(f"{write_file(out / f'{slug}.svg', draw_schema(schema))}: {', '.join(schema.verbs)}")
    path = write_file(out / "schemas.json", schemas_json(found))
    say(f"{path}: {counted(len(found), 'schema')}")
    chains = model.chains()
    say(f"{write_file(out / 'chains.json', chains_json(chains))}: {counted(len(chains), 'chain')}")


def story_events(
    stories: Annotated[
        list[Path], Argument(help="Files of stories or steps, or folders or zip archives.")
    ],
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


def _typed_chains(paths: list[Path], progress: Progress) -> "TypedChains":
    from prediction.formats.model_file import SUFFIX
    from prediction.formats.reading import read_narratives
    from prediction.predictors.registry import fit_predictor, load_predictor
    from prediction.predictors.typed_chains import TypedChains

    if len(paths) == 1 and paths[0].suffix.lower() == SUFFIX:
        model = load_predictor(paths[0])
    else:
        model = fit_predictor(TypedChains.name, read_narratives(paths, progress))
    if not isinstance(model, TypedChains):
        message = f'It holds the model "{model.name}". Train one with --model typed_chains.'
        raise Place(str(paths[0])).refusal(message)
    return model

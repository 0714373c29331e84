"""`revise`: a chat model's revision of a script, from file to file or in the stored project."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from acquisition.corpus.cleaning import free_slug
from loomcore.messages.refusal import Place, Refusal
from loomcore.messages.wording import counted
from scriptloom.cli import options
from scriptloom.cli.chat import ByHand, RepliedBy, chatting, complete_run
from scriptloom.cli.terminal import note, say
from scriptloom.operations.project import open_project

if TYPE_CHECKING:
    from alignment.revision.changes import Change


def revise(
    script: Annotated[
        str, Argument(help="A script's JSON file, with --out. Or a scenario of the project.")
    ],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The folder for a file's revised script.")
    ] = None,
    by_hand: ByHand = None,
    replied_by: RepliedBy = "",
    accept: Annotated[
        bool, Option("--accept", help="In the project, accept the whole proposal.")
    ] = False,
    full: options.FullGraph = False,
) -> None:
    """Let a chat model revise a script's events, participants, tracks and scenes."""
    if out and (accept or not Path(script).exists()):
        raise Refusal(
            "With --out, give a script's file and no --accept. Without it, name a scenario of the "
            "project."
        )
    if out:
        _revise_file(Path(script), out, by_hand, replied_by, full=full)
    elif script.lower().endswith(".json"):
        raise Refusal("Name a folder for the revised script with --out DIR.")
    else:
        _revise_scenario(script, by_hand, replied_by, accept=accept)


def _revise_file(
    path: Path, out: Path, by_hand: Path | None, replied_by: str, *, full: bool
) -> None:
    from alignment.formats.script_files import write_script_files
    from alignment.formats.script_reading import read_script
    from alignment.revision.changes import count_changes
    from alignment.revision.standalone import revise_script
    from alignment.script.advice import in_words
    from loomcore.language.encoder import load_encoder

    script = read_script(path)
    if (out / f"{(slug := free_slug(script.scenario))}.json").resolve() == path.resolve():
        raise Place(str(path)).refusal("The result would replace it. Name another folder.")
    with chatting(out / "prompts", by_hand, replied_by) as (chat, report):
        revised, changes = revise_script(script, chat, load_encoder(), report=report)
    written, _ = write_script_files(revised, out, slug, full=full)
    note(*_main_changes(changes))
    events = counted(len(revised.events), "event")
    say(f"{written}: {events}, after {in_words(count_changes(changes))}")


def _revise_scenario(name: str, by_hand: Path | None, replied_by: str, *, accept: bool) -> None:
    open_project()
    from django.conf import settings
    from django.urls import reverse

    from acquisition.services.scenarios import find_scenarios
    from alignment.services import proposals

    (scenario,) = find_scenarios([name])
    outcome = complete_run(lambda: proposals.start_revision(scenario), by_hand, replied_by)
    say(f"{scenario}: {outcome}")
    if accept:
        say(f"{scenario}: Accepted {proposals.accept(scenario, None)}")
    else:
        note(f"Accept it at {settings.PUBLIC_URL}{reverse('revision', args=[scenario.pk])}")


def _main_changes(changes: Iterable["Change"]) -> Iterator[str]:
    from alignment.revision.changes import Kind

    for change in changes:
        sources = ", ".join(f'"{flow.source.label}"' for flow in change.flows if flow.source)
        if change.event and change.kind == Kind.MERGE:
            yield f'Merged {sources} into "{change.event.label}".'
        elif change.event and change.kind == Kind.SPLIT:
            yield f'Made "{change.event.label}" of {counted(len(change.steps), "step")}.'

"""`map-stories`: mapping the stored project's stories."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Typer

from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted
from scriptloom.cli.terminal import note, wait_and_tell

if TYPE_CHECKING:
    from acquisition.models import Scenario

commands = Typer()


@commands.command("map-stories")
def map_stories(
    scenarios: Annotated[
        list[str] | None, Argument(help="By default all, after picking one for stories with none.")
    ] = None,
) -> None:
    """Map the project's stories to their scripts, and wait. Corrections are kept."""
    from scriptloom.operations.project import open_project

    open_project()
    map_and_wait(scenarios or [])


def map_and_wait(names: list[str], *, stand_in: bool = True) -> None:
    from acquisition.services.scenarios import find_scenarios
    from textmapping.services.stories import included_stories

    stories, chosen = included_stories(), find_scenarios(names)
    if not (stories.filter(scenario__in=chosen) if names else stories).exists():
        raise Refusal("There are no stories to map. Add some with `scriptloom import`.")
    failed = 0
    if not names and stories.filter(scenario=None).exists():
        failed += _wait([None], stand_in)
    told = set(stories.values_list("scenario", flat=True))
    chosen = [one for one in chosen if one.pk in told]
    # Unless it was asked for, or nothing else can be done, a missing script is no failure.
    ready = [one for one in chosen if names or one.versions.exists()] or chosen
    note(*(f"{one}: left out, as it has no script yet." for one in chosen if one not in ready))
    failed += _wait([*ready], stand_in)
    if failed:
        raise Refusal(f"{counted(failed, 'job')} could not be finished.")


def _wait(scenarios: "list[Scenario | None]", stand_in: bool) -> int:
    """How many jobs failed."""
    from textmapping.services.mappings import request_mapping

    jobs = {one or "Stories with no scenario": request_mapping(one) for one in scenarios}
    return wait_and_tell(jobs, stand_in=stand_in)

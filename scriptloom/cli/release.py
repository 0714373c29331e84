"""`release`: building, listing and fetching frozen, citable bundles."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from scriptloom.cli.options import naming_options
from scriptloom.cli.terminal import progress_bar, say, show_table
from scriptloom.operations.project import open_project

app = Typer(help="Build and fetch frozen, citable bundles.", no_args_is_help=True)

Version = Annotated[str, Argument(help="Such as 1.0.")]
Out = Annotated[Path | None, Option(metavar="DIR", help="Also put the zip archive here.")]


@app.callback()
def _open() -> None:
    open_project()


@app.command()
def build(
    version: Version,
    out: Out = None,
    title: Annotated[str | None, Option(help="The dataset's name.")] = None,
    authors: Annotated[str | None, Option(help='With "and" between names.')] = None,
    licence: Annotated[str | None, Option(help="Such as cc-by-4.0 or cc0-1.0.")] = None,
    description: Annotated[str | None, Option(help="For the dataset card.")] = None,
    seed: Annotated[int | None, Option(help="Decides the splits.")] = None,
    scenario: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Repeat for several. By default, all but people to score."),
    ] = None,
    variable: Annotated[
        list[str] | None, Option(metavar="NAME", help="One to publish. By default, none.")
    ] = None,
    allow_rare: Annotated[
        bool, Option("--allow-rare", help="Also with values that fewer than five people share.")
    ] = False,
) -> None:
    """Build a release and wait for it. For one that exists, check that the bytes are the same."""
    from acquisition.services.scenarios import find_scenarios
    from loomcore.jobs.outcomes import outcome_of
    from scriptloom.services.releases import request_release

    given = {"title": title, "authors": authors, "licence": licence, "description": description}
    details = {name: x for name, x in (given | {"seed": seed}).items() if x is not None}
    with naming_options():
        job = request_release(
            version,
            find_scenarios(scenario) if scenario else [],
            variables=variable,
            allow_rare=allow_rare,
            **details,
        )
    with progress_bar() as report:
        say(f"Release {version}: {outcome_of(job, report)}")
    if out:
        fetch(version, out)


@app.command()
def fetch(
    version: Version, out: Annotated[Path, Option(metavar="DIR", help="The folder to write to.")]
) -> None:
    """Copy a release's zip archive to a folder."""
    from scriptloom.services.releases import copy_bundle, find_release

    say(copy_bundle(find_release(version), out))


@app.command("list")
def list_releases() -> None:
    """List the releases, with their checksums."""
    from scriptloom.models import Release

    for release in Release.objects.all():
        say(f"{release.version}  {release.date}  {release.state}  {release.sha256}")


@app.command()
def held(
    keep: Annotated[list[str] | None, Option(metavar="ID", help="Release it as it is.")] = None,
    leave_out: Annotated[
        list[str] | None, Option(metavar="ID", help="Leave its sequence or story out.")
    ] = None,
) -> None:
    """List the answers that may hold an e-mail address or a phone number, or decide on them."""
    from scriptloom.services.clearances import decide_hold, find_holds

    for hold_id in [*(keep or []), *(leave_out or [])]:
        decide_hold(hold_id, keep=hold_id in (keep or []), decided_by="the command line")
    if not (holds := find_holds()):
        return say("No answer waits for a decision.")
    return show_table(
        ["Id", "Place", "Found"], [(x.id, x.place, ", ".join(x.contacts)) for x in holds]
    )

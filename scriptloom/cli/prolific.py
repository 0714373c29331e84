"""`prolific`: running a campaign's study through Prolific's API."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from acquisition.corpus.cleaning import printable
from loomcore.messages.refusal import Refusal
from scriptloom.cli.options import campaign_named
from scriptloom.cli.terminal import note, say

if TYPE_CHECKING:
    from acquisition.models import Campaign
    from acquisition.services.studies.spendings import Quote

app = Typer(
    help="Run a campaign's study on Prolific. It needs a token in SCRIPTLOOM_PROLIFIC_TOKEN.",
    no_args_is_help=True,
)

Name = Annotated[str, Argument(help="The campaign's name.")]
Person = Annotated[str, Argument(help="A participant's or a submission's id.")]
Places = Annotated[int | None, Option(help="By default, as many as the campaign needs.")]
Yes = Annotated[bool, Option("--yes", help="Don't ask for a confirmation.")]
CONFIRMER = "the command line"


@app.command()
def create(
    name: Name,
    title: Annotated[str, Option(help="What participants see in Prolific's list.")] = "",
    places: Places = None,
    project: Annotated[str, Option(help="Its id on Prolific. By default, your first.")] = "",
    signed_link: Annotated[
        bool, Option("--signed-link", help="If your workspace has secure URLs.")
    ] = False,
) -> None:
    """Create the draft study, and show Prolific's price. A draft costs nothing."""
    campaign = campaign_named(name)
    from acquisition.services.studies.drafts import create_draft

    create_draft(campaign, title=title, places=places, project=project, signed_link=signed_link)
    _show(campaign)


@app.command()
def update(name: Name, places: Places = None) -> None:
    """Give the draft the campaign's present link, codes, places, time and reward."""
    campaign = campaign_named(name)
    from acquisition.services.studies.drafts import update_draft

    update_draft(campaign, places)
    _show(campaign)


@app.command()
def follow(name: Name, study: Annotated[str, Argument(help="Its id or address.")]) -> None:
    """Follow a study that was made on Prolific, and take its reward, time and codes."""
    campaign = campaign_named(name)
    from acquisition.services.studies import drafts

    drafts.follow(campaign, study)
    _show(campaign)


@app.command()
def unfollow(name: Name, yes: Yes = False) -> None:
    """Forget the study and its list of attempts. Nothing changes on Prolific or in the ledger."""
    campaign = campaign_named(name)
    from acquisition.services.studies import drafts

    _ask("Stop following the study? It stays as it is on Prolific.", yes)
    drafts.unfollow(campaign)
    say("The study is no longer followed.")


@app.command()
def publish(name: Name, yes: Yes = False) -> None:
    """Open the campaign and publish the draft, once you have confirmed its price."""
    campaign = campaign_named(name)
    from acquisition.services.studies.recruitment import quote_publishing

    _spend(lambda: quote_publishing(campaign), yes)


@app.command()
def status(name: Name) -> None:
    """Check the study now, and list what awaits review, with each deadline."""
    campaign = campaign_named(name)
    from acquisition.services.studies.access import study_of
    from acquisition.services.studies.checks import check

    study = study_of(campaign)
    try:
        check(study)
    finally:
        _show(campaign)


@app.command()
def pause(name: Name) -> None:
    """Recruit nobody for now. Those who have a place can finish."""
    campaign = campaign_named(name)
    from acquisition.services.studies.recruitment import pause_study

    say(pause_study(campaign))


@app.command()
def resume(name: Name) -> None:
    """Recruit again after a pause."""
    campaign = campaign_named(name)
    from acquisition.services.studies.recruitment import resume_study

    say(resume_study(campaign))


@app.command()
def stop(name: Name, yes: Yes = False) -> None:
    """End the study, and close the campaign once those who have a place have finished."""
    campaign = campaign_named(name)
    from acquisition.services.studies.recruitment import stop_study

    _ask("Stop the study? It can only recruit again with more places.", yes)
    say(stop_study(campaign))


@app.command()
def add_places(name: Name, places: Places = None, yes: Yes = False) -> None:
    """Recruit more people, as for excluded answers or a higher quota."""
    campaign = campaign_named(name)
    from acquisition.services.studies.recruitment import quote_places

    _spend(lambda: quote_places(campaign, places), yes)


@app.command()
def approve(
    name: Name,
    people: Annotated[
        list[str] | None,
        Argument(help="Participants' or submissions' ids. By default, all with a reward due."),
    ] = None,
    yes: Yes = False,
) -> None:
    """Approve submissions, which pays their rewards."""
    campaign = campaign_named(name)
    from acquisition.services.studies.reviews import quote_approval

    _spend(lambda: quote_approval(campaign, people or ()), yes)


@app.command()
def ask_return(
    name: Name, person: Person, reason: Annotated[str, Option(help="It is sent to them.")]
) -> None:
    """Ask a person to return their submission, which does their record no harm."""
    campaign = campaign_named(name)
    from acquisition.services.studies.reviews import ask_to_return

    say(ask_to_return(campaign, person, reason))


@app.command()
def reject(
    name: Name,
    person: Person,
    category: Annotated[str, Option(help="Prolific's, such as FAILED_CHECK or LOW_EFFORT.")],
    message: Annotated[str, Option(help="It is sent to them. At least 100 characters.")],
    yes: Yes = False,
) -> None:
    """Reject a submission. The person gets no reward, and their work is left out."""
    campaign, category = campaign_named(name), category.upper().replace("-", "_")
    from acquisition.services.studies import reviews

    reviews.check_rejection(category, message)
    _ask(f"Reject {person}? It counts against them, and can't be taken back from here.", yes)
    say(reviews.reject(campaign, person, category, message))


@app.command()
def pay_bonuses(name: Name, yes: Yes = False) -> None:
    """Pay the bonuses that are due in the ledger, each of them once."""
    campaign = campaign_named(name)
    from acquisition.services.studies.bonuses import quote_bonuses

    _spend(lambda: quote_bonuses(campaign), yes)


@app.command()
def settle(
    name: Name,
    attempt: Annotated[int, Argument(help="Its number, as `status` shows it.", min=1, max=10**9)],
    paid: Annotated[bool, Option("--paid/--not-paid", help="What Prolific's own page shows.")],
) -> None:
    """Say what became of a payment of bonuses whose result is unknown."""
    campaign = campaign_named(name)
    from acquisition.services.studies.bonuses import settle_by_hand

    say(settle_by_hand(campaign, attempt, paid=paid, by=CONFIRMER))


def _show(campaign: "Campaign") -> None:
    from scriptloom.cli.study_status import show_study

    show_study(campaign)


def _spend(make_quote: Callable[[], "Quote"], yes: bool) -> None:
    from acquisition.services.studies.spendings import spend

    shown = make_quote()
    rows = [*shown.rows, ("Total, from Prolific", shown.total)]
    width = max(len(label) + len(amount) for label, amount in rows) + 3
    note(*(label + amount.rjust(width - len(label)) for label, amount in rows), *shown.notes)
    if yes and shown.may_repeat:
        raise Refusal("Nothing was done, as this might pay twice. Confirm it without --yes.")
    _ask(f"{shown.action}, for {shown.total}?", yes)
    # The answer may have taken a long time.
    say(spend(shown if yes else make_quote(), shown.seal, CONFIRMER))


def _ask(question: str, yes: bool) -> None:
    if yes:
        return
    print(printable(question), "[y/N] ", end="", file=sys.stderr, flush=True)
    if not (answer := sys.stdin.readline()):
        note("")
        raise Refusal("Nothing was done, as no answer came. In a script, add --yes.")
    if answer.strip().lower() not in ("y", "yes"):
        raise Refusal("Nothing was done.")

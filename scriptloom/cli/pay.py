"""The `campaign` commands that keep the ledger and write pay files."""

from decimal import Decimal
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from loomcore.messages.wording import counted
from scriptloom.cli.options import CampaignName, Out, People, campaign_named
from scriptloom.cli.terminal import note, say

app = Typer()


@app.command()
def bonus(
    name: CampaignName,
    title: Annotated[str, Argument(help="Nobody gets a bonus of the same title twice.")],
    amount: Annotated[float, Argument(help="For each person, such as 0.50.")],
    people: Annotated[
        list[str] | None, Argument(help="Their ids. By default, all who get their reward.")
    ] = None,
) -> None:
    """Add a bonus to the ledger. `campaign pay` or `prolific pay-bonuses` then pays it."""
    campaign, each = campaign_named(name), Decimal(str(amount))
    from acquisition.services.campaigns.costs import money
    from acquisition.services.payments.ledger import add_bonus

    added = add_bonus(campaign, title, each, people or ())
    say(f"Added {counted(added, 'payment')} of {money(each, campaign.currency)}.")


@app.command()
def top_up(name: CampaignName) -> None:
    """Add the bonus that each person lacks for the minimum hourly pay."""
    campaign = campaign_named(name)
    from acquisition.contributors.platforms import PROLIFIC
    from acquisition.services.payments import earnings

    say(f"Added {counted(earnings.top_up(campaign), 'top-up')} to the bonuses that are due.")
    if campaign.platform == PROLIFIC:
        note("Prolific wants underpayment mended by an adjustment instead. See `campaign adjust`.")


@app.command()
def adjust(
    name: CampaignName,
    reward: Annotated[float, Argument(help="The study's reward now, such as 1.20.")],
    currency: Annotated[str, Option(help="By default, the campaign's.")] = "",
) -> None:
    """Record that you have raised the reward on Prolific, which pays the difference."""
    campaign = campaign_named(name)
    from acquisition.services.payments.earnings import record_adjustment

    unit = currency.upper() or campaign.currency
    say(f"Changed {counted(record_adjustment(campaign, Decimal(str(reward)), unit), 'reward')}.")


@app.command()
def withhold(
    name: CampaignName,
    people: People,
    undo: Annotated[bool, Option("--undo", help="Make due all that is withheld.")] = False,
) -> None:
    """Withhold all that is due to these people, so that no file or bulk payment takes it."""
    campaign = campaign_named(name)
    from acquisition.services.payments.ledger import withhold_from

    changed = counted(withhold_from(campaign, people, not undo), "payment")
    say(f"Made {changed} due." if undo else f"Withheld {changed}.")


@app.command()
def pay(name: CampaignName, out: Out) -> None:
    """Write approval and bonus files for all that is due. No payment is ever in two files."""
    campaign = campaign_named(name)
    from django.db import transaction

    from acquisition.services.payments import ledger
    from acquisition.services.studies.checks import check_before_filing
    from loomcore.files.writing import write_file

    note(*check_before_filing(campaign))
    with transaction.atomic():
        payouts = [p for bonus in (False, True) for p in ledger.make_payouts(campaign, bonus=bonus)]
        paths = [write_file(out / p.file_name, ledger.hand_out(p).encode()) for p in payouts]
    say("\n".join(map(str, paths)) or "Nothing is due.")


@app.command()
def reconcile(
    name: CampaignName, export: Annotated[Path, Argument(help="Prolific's export of the study.")]
) -> None:
    """Mark approved rewards as paid, leave out returned work, and list what differs."""
    campaign = campaign_named(name)
    from acquisition.services.visits import submissions
    from loomcore.files.sources import read_source

    result = submissions.reconcile(campaign, read_source(export))
    say(result)
    for finding, people in (result.changes | result.differences).items():
        say("\n  ".join([finding, *people]))

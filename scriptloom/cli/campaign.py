"""The commands that run campaigns."""

import json
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted
from scriptloom.cli.erase import erase_contributor
from scriptloom.cli.options import Out
from scriptloom.cli.terminal import note, say, show_columns, show_table

if TYPE_CHECKING:
    from acquisition.models import Campaign

commands = Typer()
app = Typer(help="Collect answers from a crowd, and pay for them.", no_args_is_help=True)
commands.add_typer(app, name="campaign")

Name = Annotated[str, Argument(help="The campaign's name. Contributors don't see it.")]
People = Annotated[list[str], Argument(help="Ids on their platform, or references.")]


@app.command()
def create(
    name: Name,
    scenario: Annotated[list[str], Option(metavar="NAME", help="Repeat for several.")],
    task: Annotated[str, Option(help="steps, story, link, pair or another task.")] = "steps",
    quota: Annotated[int | None, Option(help="Answers for each scenario, or each item.")] = None,
    tasks_each: Annotated[int | None, Option(help="Tasks for each person.")] = None,
    items_each: Annotated[int | None, Option(help="Items to judge in each scenario.")] = None,
    min_steps: Annotated[int | None, Option(help="By default, 5.")] = None,
    max_steps: Annotated[int | None, Option(help="By default, 16.")] = None,
    min_words: Annotated[int | None, Option(help="Of a story. By default, 150.")] = None,
    attention_checks: Annotated[int | None, Option(help="For each person.")] = None,
    known_answers: Annotated[int | None, Option(help="Known-answer items a person.")] = None,
    hold_minutes: Annotated[int | None, Option(help="How long an idle place is held.")] = None,
    minutes: Annotated[int | None, Option(help="The expected time of one person.")] = None,
    reward: Annotated[float | None, Option(help="A person. By default, £9 or $12 an hour.")] = None,
    currency: Annotated[str | None, Option(help="GBP, USD or EUR.")] = None,
    fee_percent: Annotated[float | None, Option(help="By default, the academic rate.")] = None,
    platform: Annotated[str, Option(help="prolific, connect or link.")] = "link",
    study_id: Annotated[str, Option(help="Turn away the links of other studies.")] = "",
    signed_link: Annotated[bool, Option("--signed-link", help="Require Prolific's.")] = False,
    completion_code: Annotated[str | None, Option(help="By default, random.")] = None,
    no_consent_code: Annotated[str | None, Option(help="By default, random.")] = None,
    failed_check_code: Annotated[str | None, Option(help="By default, random.")] = None,
    return_url: Annotated[str, Option(help="Where to go at the end, except on Prolific.")] = "",
    language: Annotated[str | None, Option(help="Of the texts, such as de.")] = None,
    texts: Annotated[Path | None, Option(help="A changed copy of `campaign texts`.")] = None,
    open_now: Annotated[bool, Option("--open", help="Let contributors in at once.")] = False,
) -> None:
    """Set up a campaign and print its link. Scenarios that don't exist yet are added."""
    given = {key: value for key, value in locals().items() if value is not None}
    settings = {key: given[key] for key in given.keys() - {"scenario", "texts", "open_now"}}
    settings |= {key: Decimal(str(given[key])) for key in given.keys() & {"reward", "fee_percent"}}
    settings["currency"] = (currency or ("USD" if platform == "connect" else "GBP")).upper()
    _open_project()
    from django.db import transaction

    from acquisition.services.campaigns import setup

    with transaction.atomic():
        campaign = setup.create_campaign(scenarios=scenario, **settings)
        if texts:
            setup.reword(campaign, _read_texts(texts))
        if open_now:
            setup.open_campaign(campaign)
    _introduce(campaign)


@app.command("open")
def open_(name: Name) -> None:
    """Let contributors in, and print the link."""
    about_study = _change(campaign := _find(name), "open")
    note(*filter(None, [about_study]))
    _introduce(campaign)


@app.command()
def pause(name: Name) -> None:
    """Let nobody new in for now. Those who have started can finish."""
    about_study = _change(campaign := _find(name), "pause")
    say(f"{campaign} is paused. {about_study}".strip())


@app.command()
def close(name: Name) -> None:
    """End a campaign. Those who have started can finish."""
    about_study = _change(campaign := _find(name), "close")
    say(f"{campaign} is closed. {about_study}".strip())


@app.command()
def status(name: Annotated[str | None, Argument(help="By default, list all.")] = None) -> None:
    """Show progress, drop-out, median time and hourly pay."""
    _open_project()
    from acquisition.models import Campaign
    from acquisition.services.campaigns.progress import progress_of
    from acquisition.services.payments.earnings import earnings

    reports = progress_of([_find(name)] if name else list(Campaign.objects.all()))
    earned = [earnings(r.campaign, r.median_seconds) for r in reports]
    show_table(
        ["Campaign", "State", "Answers", "Drop-out", "Median time", "An hour"],
        (
            (r.campaign, r.campaign.state, r.share, r.drop_out, r.median_time, pay.hourly)
            for r, pay in zip(reports, earned, strict=True)
        ),
    )
    for r, pay in zip(reports, earned, strict=True):
        if people := len(pay.underpaid):
            short = f"{pay.lacking} short of the minimum hourly pay"
            whom = counted(people, "person")
            note(f"{r.campaign} is {short}, for {whom}. See `campaign adjust` and `top-up`.")
    if name:
        say()
        show_table(
            ["Scenario", "Places", "Filled", "Held", "Surplus", "Excluded", "Flagged"],
            ([*vars(row).values()] for row in reports[0].scenarios),
        )


@app.command("texts")
def show_texts(
    name: Name,
    replace: Annotated[Path | None, Option(metavar="FILE", help="Take changed texts.")] = None,
) -> None:
    """Print all text of the contributor pages as JSON, to reword or translate."""
    campaign = _find(name)
    from acquisition.services.campaigns.setup import reword
    from acquisition.services.campaigns.wordings import editable_texts

    if replace:
        reword(campaign, _read_texts(replace))
    say(json.dumps(editable_texts(campaign), indent=2, ensure_ascii=False))


@app.command()
def bonus(
    name: Name,
    title: Annotated[str, Argument(help="Nobody gets a bonus of the same title twice.")],
    amount: Annotated[float, Argument(help="For each person, such as 0.50.")],
    people: Annotated[
        list[str] | None, Argument(help="Their ids. By default, all who get their reward.")
    ] = None,
) -> None:
    """Add a bonus to the ledger. `campaign pay` or `prolific pay-bonuses` then pays it."""
    campaign, each = _find(name), Decimal(str(amount))
    from acquisition.services.campaigns.costs import money
    from acquisition.services.payments.ledger import add_bonus

    added = add_bonus(campaign, title, each, people or ())
    say(f"Added {counted(added, 'payment')} of {money(each, campaign.currency)}.")


@app.command()
def top_up(name: Name) -> None:
    """Add the bonus that each person lacks for the minimum hourly pay."""
    campaign = _find(name)
    from acquisition.contributors.platforms import PROLIFIC
    from acquisition.services.payments import earnings

    say(f"Added {counted(earnings.top_up(campaign), 'top-up')} to the bonuses that are due.")
    if campaign.platform == PROLIFIC:
        note("Prolific wants underpayment mended by an adjustment instead. See `campaign adjust`.")


@app.command()
def adjust(
    name: Name,
    reward: Annotated[float, Argument(help="The study's reward now, such as 1.20.")],
    currency: Annotated[str, Option(help="By default, the campaign's.")] = "",
) -> None:
    """Record that you have raised the reward on Prolific, which pays the difference."""
    campaign = _find(name)
    from acquisition.services.payments.earnings import record_adjustment

    unit = currency.upper() or campaign.currency
    say(f"Changed {counted(record_adjustment(campaign, Decimal(str(reward)), unit), 'reward')}.")


@app.command()
def withhold(
    name: Name,
    people: People,
    undo: Annotated[bool, Option("--undo", help="Make due all that is withheld.")] = False,
) -> None:
    """Withhold all that is due to these people, so that no file or bulk payment takes it."""
    campaign = _find(name)
    from acquisition.services.payments.ledger import withhold_from

    changed = counted(withhold_from(campaign, people, not undo), "payment")
    say(f"Made {changed} due." if undo else f"Withheld {changed}.")


@app.command()
def pay(name: Name, out: Out) -> None:
    """Write approval and bonus files for all that is due. No payment is ever in two files."""
    campaign = _find(name)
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
    name: Name, export: Annotated[Path, Argument(help="Prolific's export of the study.")]
) -> None:
    """Mark approved rewards as paid, leave out returned work, and list what differs."""
    campaign = _find(name)
    from acquisition.services.visits import submissions
    from loomcore.files.sources import read_source

    result = submissions.reconcile(campaign, read_source(export))
    say(result)
    for finding, people in (result.changes | result.differences).items():
        say("\n  ".join([finding, *people]))


@app.command("people")
def list_people(name: Name) -> None:
    """List everyone who has started, and whether their work counts."""
    campaign = _find(name)
    from acquisition.services.visits.exclusions import people_of

    _show_people(people_of(campaign))


@app.command()
def mark_test(
    name: Name,
    people: People,
    undo: Annotated[bool, Option("--undo", help="They are no tests.")] = False,
) -> None:
    """Mark visits as tests, which take no place and are in no data, figure or pay file."""
    campaign = _find(name)
    from acquisition.services.payments import ledger
    from acquisition.services.visits import exclusions

    ids = [visit.pk for visit in ledger.visits_named(campaign, people).values()]
    exclusions.mark_test(campaign, ids, not undo)
    _show_people(exclusions.people_of(campaign).filter(pk__in=ids))


@app.command()
def keep_work(
    name: Name,
    people: People,
    undo: Annotated[bool, Option("--undo", help="Leave it out again.")] = False,
) -> None:
    """Keep the work of people whose submission is returned or rejected. Pay doesn't change."""
    campaign = _find(name)
    from acquisition.services.payments import ledger
    from acquisition.services.visits import exclusions

    ids = [visit.pk for visit in ledger.visits_named(campaign, people).values()]
    exclusions.keep_work(campaign, ids, not undo)
    _show_people(exclusions.people_of(campaign).filter(pk__in=ids))


app.command("erase")(erase_contributor)


def _open_project() -> None:
    from scriptloom.operations.project import open_project

    open_project()


def _find(name: str) -> "Campaign":
    _open_project()
    from acquisition.services.campaigns.setup import find_campaign

    return find_campaign(name)


def _change(campaign: "Campaign", change: str) -> str:
    from acquisition.services.studies.recruitment import change_campaign

    return change_campaign(campaign, change)


def _show_people(visits: Iterable[Any]) -> None:
    show_columns(
        ["Contributor", "Started", "Answers", "Work", "On Prolific"],
        (
            (
                visit.contributor.payee or visit.contributor.pseudonym,
                f"{visit.started_at:%Y-%m-%d %H:%M}",
                f"{visit.answered} of {visit.task_count}",
                visit.shown_status,
                visit.platform_status.capitalize(),
            )
            for visit in visits
        ),
    )


def _read_texts(path: Path) -> dict[str, str]:
    from loomcore.files.objects import read_json
    from loomcore.files.sources import read_source

    texts = read_json(read_source(path))
    if not isinstance(texts, dict) or not all(isinstance(text, str) for text in texts.values()):
        raise Refusal(f"{path}: Give one JSON object of texts, as `campaign texts` prints it.")
    return texts


def _introduce(campaign: "Campaign") -> None:
    from acquisition.services.campaigns.costs import estimate
    from acquisition.services.campaigns.setup import warnings_for

    note(*warnings_for(campaign))
    say(f"{campaign}: {campaign.state}, {campaign.minutes} min a person. {estimate(campaign)}")
    say(
        f"Codes: {campaign.completion_code} (completed), {campaign.no_consent_code} (no consent), "
        f"{campaign.failed_check_code} (failed attention check)"
    )
    say(campaign.link)

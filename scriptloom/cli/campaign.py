"""`campaign`: setting up, opening and watching campaigns, and deciding whose work counts."""

import json
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted
from scriptloom.cli.erase import erase_contributor
from scriptloom.cli.options import CampaignName, People, campaign_named
from scriptloom.cli.pay import app as pay_commands
from scriptloom.cli.terminal import note, say, show_columns, show_table
from scriptloom.operations.project import open_project

if TYPE_CHECKING:
    from acquisition.models import Campaign

LANGUAGE_HELP = "Such as pt-BR. de, es, fr, ja and zh come with model-translated texts."
QUESTION_HELP = (
    'An optional question whose answer becomes a variable: "age: How old are you? [number]", with '
    "[a | b] for a choice, or with neither for a short text. Repeat for several."
)
PARAMETER_HELP = "Keep this parameter of the link as a variable, as in ?condition=a."

app = Typer(help="Collect answers from a crowd, and pay for them.", no_args_is_help=True)


@app.command()
def create(
    name: CampaignName,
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
    language: Annotated[str | None, Option(metavar="TAG", help=LANGUAGE_HELP)] = None,
    question: Annotated[list[str] | None, Option(metavar="TEXT", help=QUESTION_HELP)] = None,
    link_parameter: Annotated[list[str] | None, Option(metavar="NAME", help=PARAMETER_HELP)] = None,
    texts: Annotated[Path | None, Option(help="A changed copy of `campaign texts`.")] = None,
    open_now: Annotated[bool, Option("--open", help="Let contributors in at once.")] = False,
) -> None:
    """Set up a campaign and print its link. Scenarios that don't exist yet are added."""
    given = {key: value for key, value in locals().items() if value is not None}
    others = {"scenario", "question", "link_parameter", "texts", "open_now"}
    settings = {key: given[key] for key in given.keys() - others}
    settings["questions"] = "\n".join(question or ())
    settings["link_parameters"] = ", ".join(link_parameter or ())
    settings |= {key: Decimal(str(given[key])) for key in given.keys() & {"reward", "fee_percent"}}
    settings["currency"] = (currency or ("USD" if platform == "connect" else "GBP")).upper()
    open_project()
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
def open_(name: CampaignName) -> None:
    """Let contributors in, and print the link."""
    about_study = _change(campaign := campaign_named(name), "open")
    note(*filter(None, [about_study]))
    _introduce(campaign)


@app.command()
def pause(name: CampaignName) -> None:
    """Let nobody new in for now. Those who have started can finish."""
    about_study = _change(campaign := campaign_named(name), "pause")
    say(f"{campaign} is paused. {about_study}".strip())


@app.command()
def close(name: CampaignName) -> None:
    """End a campaign. Those who have started can finish."""
    about_study = _change(campaign := campaign_named(name), "close")
    say(f"{campaign} is closed. {about_study}".strip())


@app.command()
def status(name: Annotated[str | None, Argument(help="By default, list all.")] = None) -> None:
    """Show progress, drop-out, median time and hourly pay."""
    open_project()
    from acquisition.models import Campaign
    from acquisition.services.campaigns.progress import progress_of
    from acquisition.services.payments.earnings import earnings

    reports = progress_of([campaign_named(name)] if name else list(Campaign.objects.all()))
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
    name: CampaignName,
    replace: Annotated[Path | None, Option(metavar="FILE", help="Take changed texts.")] = None,
    language: Annotated[str | None, Option(metavar="TAG", help="Change the language.")] = None,
) -> None:
    """Print all text of the contributor pages as JSON, to reword or translate."""
    campaign = campaign_named(name)
    from acquisition.services.campaigns.setup import reword
    from acquisition.services.campaigns.wordings import editable_texts, translation_warnings

    if replace or language:
        settings = {"language": language} if language else {}
        reword(campaign, _read_texts(replace) if replace else {}, **settings)
    note(*translation_warnings(campaign))
    say(json.dumps(editable_texts(campaign), indent=2, ensure_ascii=False))


@app.command("people")
def list_people(name: CampaignName) -> None:
    """List everyone who has started, and whether their work counts."""
    campaign = campaign_named(name)
    from acquisition.services.visits.exclusions import people_of

    _show_people(people_of(campaign))


@app.command()
def mark_test(
    name: CampaignName,
    people: People,
    undo: Annotated[bool, Option("--undo", help="They are no tests.")] = False,
) -> None:
    """Mark visits as tests, which take no place and are in no data, figure or pay file."""
    campaign = campaign_named(name)
    from acquisition.services.payments import ledger
    from acquisition.services.visits import exclusions

    ids = [visit.pk for visit in ledger.visits_named(campaign, people).values()]
    exclusions.mark_test(campaign, ids, not undo)
    _show_people(exclusions.people_of(campaign).filter(pk__in=ids))


@app.command()
def keep_work(
    name: CampaignName,
    people: People,
    undo: Annotated[bool, Option("--undo", help="Leave it out again.")] = False,
) -> None:
    """Keep the work of people whose submission is returned or rejected. Pay doesn't change."""
    campaign = campaign_named(name)
    from acquisition.services.payments import ledger
    from acquisition.services.visits import exclusions

    ids = [visit.pk for visit in ledger.visits_named(campaign, people).values()]
    exclusions.keep_work(campaign, ids, not undo)
    _show_people(exclusions.people_of(campaign).filter(pk__in=ids))


app.command("erase")(erase_contributor)
app.add_typer(pay_commands)


def _change(campaign: "Campaign", change: str) -> str:
    from acquisition.services.studies.recruitment import change_campaign

    return change_campaign(campaign, change)


def _show_people(visits: Iterable[Any]) -> None:
    show_columns(
        ["Contributor", "Started", "Answers", "Work", "On Prolific"],
        (
            (
                visit.contributor.shown_name,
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

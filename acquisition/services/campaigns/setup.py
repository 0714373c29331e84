"""Creating and changing a campaign, and opening, pausing and closing it."""

from collections.abc import Iterable, Mapping
from copy import copy
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction

from acquisition.campaigns.tasks import task_named
from acquisition.contributors import questions
from acquisition.contributors.phrases import CONSENT
from acquisition.contributors.platforms import CONNECT, PLAIN, PLATFORMS, PROLIFIC
from acquisition.corpus.cleaning import printable
from acquisition.corpus.language_tags import language_tag
from acquisition.models import Campaign, CampaignState, ProlificStudy
from acquisition.services.campaigns import places, wordings
from acquisition.services.campaigns.costs import DERIVED, hourly_pay, item_count, money
from acquisition.services.campaigns.judgements import follow_quota
from acquisition.services.campaigns.lapses import clear_lapsed
from acquisition.services.languages import language_warnings
from acquisition.services.scenarios import ensure_scenarios
from loomcore.messages.refusal import Refusal, unknown
from loomcore.messages.wording import applicable
from loomcore.runtime.addresses import LOOPBACK

NO_VARIABLES = "Only sequences and stories carry variables, and this task gives neither."


class BadSettings(Refusal):
    """The campaign can't be saved. `problems` has the causes by field."""

    def __init__(self, problems: Mapping[str, list[str]]) -> None:
        self.problems = problems
        lines = (f"{name.replace('_', ' ')}: {' '.join(said)}" for name, said in problems.items())
        super().__init__(f"The campaign can't be saved. {' '.join(lines)}")


def find_campaign(name: str) -> Campaign:
    if campaign := Campaign.objects.filter(name=name).first():
        return campaign
    raise unknown("campaign", name, Campaign.objects.values_list("name", flat=True))


def blank_campaign(task: str) -> Campaign:
    """An unsaved campaign with the task's defaults. Saving derives its time, reward and fee."""
    return Campaign(task=task, consent=CONSENT, **task_named(task).defaults)


def create_campaign(name: str, task: str, scenarios: Iterable[str], **settings: Any) -> Campaign:
    """Create a campaign, and any of its scenarios that are new. `settings` are its fields."""
    return save_campaign(blank_campaign(task), scenarios, name=name, **settings)


@transaction.atomic
def save_campaign(
    campaign: Campaign, scenarios: Iterable[str] | None = None, **settings: Any
) -> Campaign:
    """Store the settings. Those who have started keep the wording, limits and reward they saw."""
    if campaign.pk:
        places.lock_campaign(campaign.pk)
        campaign.refresh_from_db()
    before = copy(campaign)
    for name, value in settings.items():
        setattr(campaign, name, printable(value) if isinstance(value, str) else value)
    if campaign.language != before.language:
        campaign.language = _checked_language(campaign.language)
    _check_variables(campaign)
    wordings.follow_questions(campaign, before)
    wordings.follow_language(campaign, before.language)
    _complete(campaign)
    if before.pk:
        follow_quota(before, campaign.quota)
    campaign.save()
    if scenarios is not None:
        campaign.scenarios.set(ensure_scenarios(scenarios))
    if not campaign.scenarios.exists():
        raise BadSettings({"scenarios": ["Name at least one scenario."]})
    wordings.freeze_wording(campaign)
    if campaign.state != CampaignState.DRAFT:
        places.stock_items(campaign, places.propose_items(campaign))
        places.fill_from_surplus(campaign)
    return campaign


def reword(campaign: Campaign, texts: Mapping[str, str], **settings: Any) -> None:
    """Change any of `editable_texts`. An empty phrase goes back to the original."""
    settings |= {key: texts[key] for key in wordings.LONG_TEXTS if key in texts}
    phrases = {key: text for key, text in texts.items() if key not in wordings.LONG_TEXTS}
    checked = wordings.checked_phrases(campaign, campaign.phrases | phrases)
    save_campaign(campaign, phrases=checked, **settings)


def open_campaign(campaign: Campaign) -> None:
    proposals = places.propose_items(campaign)
    with transaction.atomic():
        places.stock_items(campaign, proposals)
        _set_state(campaign, CampaignState.OPEN)


def pause_campaign(campaign: Campaign) -> None:
    """Let nobody new in. Those who have started can finish, as after `close_campaign`."""
    _set_state(campaign, CampaignState.PAUSED)


def close_campaign(campaign: Campaign) -> None:
    _set_state(campaign, CampaignState.CLOSED)
    clear_lapsed(campaign)


STATE_CHANGES = {"open": open_campaign, "pause": pause_campaign, "close": close_campaign}


@transaction.atomic
def delete_campaign(campaign: Campaign) -> None:
    places.lock_campaign(campaign.pk)
    if campaign.visits.exists():
        raise Refusal("People have taken part, and their consent and pay are on record. Close it.")
    if ProlificStudy.objects.filter(campaign=campaign, status__in=ProlificStudy.LIVE).exists():
        raise Refusal("Its study on Prolific can still send people. Stop the study first.")
    campaign.delete()


def warnings_for(campaign: Campaign) -> list[str]:
    """What to tell a researcher before people arrive."""
    platform, items = PLATFORMS[campaign.platform], item_count(campaign)
    minimum = platform.minimum_hourly(campaign.currency)
    underpays = hourly_pay(campaign.reward, campaign.minutes * 60) < minimum
    checks = {
        "The link works only on this computer. For other people, set SCRIPTLOOM_PUBLIC_URL to the "
        "server's public address.": urlsplit(settings.PUBLIC_URL).hostname in LOOPBACK,
        f"The reward is below {money(minimum, campaign.currency)} an hour, the least that "
        f"{platform.title} allows.": campaign.platform != PLAIN and underpays,
        "Give Connect's redirect URL as the return link, or use the completion code there.": (
            campaign.platform == CONNECT and not campaign.return_url
        ),
        f"Nobody gets a task twice, so each person does {items}, not {campaign.tasks_each}.": (
            items < campaign.tasks_each
        ),
    }
    return (
        applicable(checks) + wordings.translation_warnings(campaign) + language_warnings(campaign)
    )


def _set_state(campaign: Campaign, state: CampaignState) -> None:
    campaign.state = state
    campaign.save(update_fields=["state"])


def _checked_language(given: str) -> str:
    try:
        return language_tag(given)
    except Refusal as refusal:
        raise BadSettings({"language": [str(refusal)]}) from refusal


def _check_variables(campaign: Campaign) -> None:
    field = "questions"
    try:
        names = [question.name for question in questions.parse_questions(campaign.questions)]
        field = "link_parameters"
        questions.check_distinct(names + questions.parse_parameters(campaign.link_parameters))
    except Refusal as refusal:
        raise BadSettings({field: [str(refusal)]}) from refusal


def _complete(campaign: Campaign) -> None:
    missing = [name for name in DERIVED if getattr(campaign, name) is None]
    try:
        campaign.full_clean(exclude=missing)
        for name in missing:
            setattr(campaign, name, DERIVED[name](campaign))
    except ValidationError as error:
        raise BadSettings(error.message_dict) from error
    if problems := {name: [message] for name, found, message in _conflicts(campaign) if found}:
        raise BadSettings(problems)


def _conflicts(campaign: Campaign) -> list[tuple[str, bool, str]]:
    codes = {campaign.completion_code, campaign.no_consent_code, campaign.failed_check_code}
    own = task_named(campaign.task).settings
    return [
        ("max_steps", campaign.max_steps < campaign.min_steps, "It is below the fewest steps."),
        (
            "attention_checks",
            campaign.attention_checks > campaign.tasks_each,
            "A task has room for one check. Ask for fewer checks, or for more tasks.",
        ),
        *(
            (name, name not in own and getattr(campaign, name) > unused, "This task has none.")
            for name, unused in (("items_each", 1), ("known_answers", 0))
        ),
        *(
            (name, name not in own and bool(getattr(campaign, name)), NO_VARIABLES)
            for name in ("questions", "link_parameters")
        ),
        ("completion_code", len(codes) < 3, "The three codes must differ."),
        (
            "signed_link",
            campaign.signed_link and not (campaign.platform == PROLIFIC and campaign.study_id),
            "It needs Prolific as the platform, and the study's id.",
        ),
        (
            "return_url",
            bool(campaign.return_url) and not campaign.return_url.startswith(("https:", "http:")),
            "Give a link that starts with https://.",
        ),
        (
            "currency",
            (campaign.platform, campaign.currency) == (PROLIFIC, "EUR")
            or (campaign.platform == CONNECT and campaign.currency != "USD"),
            "Prolific pays in GBP or USD, and Connect in USD.",
        ),
    ]

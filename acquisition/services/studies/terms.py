"""What a campaign needs of its study, and where the two disagree."""

from collections import Counter
from urllib.parse import urlsplit

from django.conf import settings
from django.db.models import Count, Q

from acquisition.contributors.platforms import PROLIFIC
from acquisition.contributors.questions import parse_parameters
from acquisition.models import Campaign, CampaignState, PlaceState, ProlificStudy, VisitState
from acquisition.prolific import statuses
from acquisition.prolific.client import StudyTerms
from acquisition.prolific.rules import CodeType
from acquisition.services.campaigns.costs import money, people_needed
from acquisition.services.campaigns.places import OPEN_ITEMS, propose_items
from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import applicable
from loomcore.runtime.addresses import LOOPBACK

MOST_PLACES = 100_000
CODE_FIELDS = {
    CodeType.COMPLETED: "completion_code",
    CodeType.NO_CONSENT: "no_consent_code",
    CodeType.FAILED_CHECK: "failed_check_code",
}


def terms_of(campaign: Campaign, places: int | None, signed_link: bool) -> StudyTerms:
    """The terms of the campaign's study, with `places` or else as many as it still needs."""
    require_public_link(campaign)
    if places is None and not (places := people_wanted(campaign)):
        raise Refusal(f"{campaign} needs no more people. Raise its quota first.")
    require_places(places)
    codes = {kind: getattr(campaign, field) for kind, field in CODE_FIELDS.items()}
    return StudyTerms(campaign.link, signed_link, codes, places, campaign.minutes, campaign.reward)


def require_places(places: int) -> None:
    if not 0 < places <= MOST_PLACES:
        raise Refusal(f"Give a number of places from 1 to {MOST_PLACES:,}.")


def require_public_link(campaign: Campaign) -> None:
    if campaign.platform != PROLIFIC:
        raise Refusal(f"Make Prolific the platform of {campaign} first, in its settings.")
    link = urlsplit(campaign.link)
    # Only a stand-in on this computer is ever called without https, and it sends nobody.
    is_rehearsal = settings.PROLIFIC_URL.startswith("http://")
    if not is_rehearsal and (link.scheme != "https" or link.hostname in LOOPBACK):
        raise Refusal(
            f"Prolific would send people to {settings.PUBLIC_URL}. Set SCRIPTLOOM_PUBLIC_URL to "
            "the server's public https address."
        )


def people_wanted(campaign: Campaign) -> int:
    """How many people it takes to fill the places that have no answer yet."""
    if campaign.state == CampaignState.DRAFT:
        proposed = propose_items(campaign).values()
        counts = (sum(not one.known_answer for one in own) for own in proposed)
        items = sum(min(count, campaign.items_each) for count in counts)
        return people_needed(campaign, [campaign.quota] * items)
    filled = Count("assignments", filter=Q(assignments__place=PlaceState.FILLED))
    items_filled = OPEN_ITEMS.filter(campaign=campaign).annotate(filled=filled)
    free = (campaign.quota - count for count in items_filled.values_list("filled", flat=True))
    return people_needed(campaign, free)


def places_unfilled(study: ProlificStudy) -> int:
    """The study's places that have no finished submission."""
    counts = Counter(study.submissions.values_list("status", flat=True))
    # Prolific may give a rejected person's place to another. A study that has ended did not.
    taken = [*statuses.SUBMITTED, *([] if study.is_live else [statuses.REJECTED])]
    return max(study.places - sum(counts[status] for status in taken), 0)


def places_missing(study: ProlificStudy) -> int:
    """How many more places would fill the campaign, as after an answer was excluded."""
    if study.is_draft or study.campaign.state in (CampaignState.DRAFT, CampaignState.CLOSED):
        return 0
    # Prolific fills these again once they are returned, as by people who didn't consent.
    leaving = study.submissions.filter(status=statuses.AWAITING, return_requested=True, visit=None)
    if (wanted := people_wanted(study.campaign) - leaving.count()) <= 0:
        return 0
    # A study that has ended starts again only with another place.
    return max(wanted - places_unfilled(study), 0 if study.is_live else 1)


def places_spare(study: ProlificStudy) -> int:
    """How many of the study's newcomers would find the campaign full."""
    arrived = study.submissions.filter(status=statuses.ACTIVE, visit__isnull=False)
    # Their answers fill the campaign a moment before Prolific counts them.
    finishing = arrived.exclude(visit__state=VisitState.WORKING).count()
    return max(places_unfilled(study) - finishing - people_wanted(study.campaign), 0)


def _without_variables(link: str, campaign: Campaign) -> str:
    """An owner may add the campaign's own parameters to a study's link, as in &condition=a."""
    names = {name.casefold() for name in parse_parameters(campaign.link_parameters)}
    address, mark, query = link.partition("?")
    kept = (part for part in query.split("&") if part.partition("=")[0].casefold() not in names)
    return address + mark + "&".join(kept)


def barriers(study: ProlificStudy) -> list[str]:
    """The disagreements that would keep the study's people out of the campaign."""
    campaign = study.campaign
    found = {
        f"Prolific sends people to {study.link}, but the campaign's link is {campaign.link}.": (
            _without_variables(study.link, campaign) != campaign.link
        ),
        f"The campaign admits the study {campaign.study_id}, not {study.prolific_id}.": (
            campaign.study_id not in ("", study.prolific_id)
        ),
        "The campaign requires a signed link, but the study doesn't sign it.": (
            campaign.signed_link and not study.signed_link
        ),
    }
    return applicable(found)


def disagreements(study: ProlificStudy) -> list[str]:
    campaign = study.campaign
    ours = money(campaign.reward, campaign.currency)
    theirs = money(study.reward, study.currency or campaign.currency)
    codes = [getattr(campaign, field) for field in CODE_FIELDS.values()]
    lacking = " or ".join(code for code in codes if code not in study.codes)
    found = {
        f"The campaign promises {ours}, but Prolific pays {theirs}.": ours != theirs,
        f"The campaign says {campaign.minutes} min, and Prolific {study.minutes} min.": (
            campaign.minutes != study.minutes
        ),
        f"Prolific doesn't know the code {lacking}.": bool(lacking),
    }
    return barriers(study) + applicable(found)

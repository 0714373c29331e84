"""The campaign's link: consent, or the reason why the person can't start."""

import logging
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from django.conf import settings
from django.core import signing
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone

from acquisition.contributors.platforms import PLAIN, PLATFORMS
from acquisition.contributors.questions import values_in_link
from acquisition.crowd import pages
from acquisition.crowd.pages import crowd_page, not_found, notice
from acquisition.crowd.work import end_page, visit_url
from acquisition.models import Campaign, CampaignState, Visit, VisitState
from acquisition.services.campaigns.places import has_room
from acquisition.services.campaigns.wordings import present_wording, stored_wording
from acquisition.services.studies.checks import has_room_after_check
from acquisition.services.visits import arrivals
from acquisition.services.visits.arrivals import Arrival, BadLink

COOKIE = "contributor"
COOKIE_LIFE = timedelta(days=90)
TICKET_LIFE = timedelta(days=1)
WHY_NOT_OPEN = {"draft": "not_open", "paused": "paused", "closed": "closed"}
# Each column costs time in every request, so the pages read only those that they use.
CAMPAIGNS = Campaign.objects.order_by().only(
    *("token", "state", "task", "wording", "platform", "study_id", "signed_link"),
    *("quota", "tasks_each", "attention_checks", "known_answers", "hold_minutes"),
)

logger = logging.getLogger(__name__)


class Ticket(NamedTuple):
    """What the consent form carries, signed, so that a short-lived link is checked only once."""

    arrival: Arrival
    wording_id: int
    arrived_at: float
    variables: dict[str, str] | None = None
    """From the link. They are stored only with consent."""


@crowd_page
def entrance(request: HttpRequest, token: str) -> HttpResponse:
    if not (campaign := _campaign(token)):
        return not_found(request, token)
    try:
        return (_consent if request.method == "POST" else _arrive)(request, campaign)
    except (BadLink, signing.BadSignature):
        return notice(present_wording(campaign), "bad_link", 400)
    except ConnectionError as error:
        logger.error("Prolific's keys can't be fetched: %s", error)
        return notice(present_wording(campaign), "unchecked", 503)


@crowd_page
def declined(request: HttpRequest, token: str, platform: str) -> HttpResponse:
    if not (campaign := _campaign(token)) or platform not in PLATFORMS:
        return not_found(request, token)
    wording = present_wording(campaign)
    if not PLATFORMS[platform].return_url:
        return notice(wording, "declined")
    back = pages.hand_off(campaign, wording, platform, campaign.no_consent_code)
    return notice(wording, "declined", 200, **back)


def _campaign(token: str) -> Campaign | None:
    return next(iter(CAMPAIGNS.filter(token=token)), None)


def _arrive(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    arrival = arrivals.read_arrival(campaign, request.GET, request.COOKIES.get(COOKIE, ""))
    visit = arrivals.find_visit(campaign, arrival)
    wording = present_wording(campaign)
    if not visit and not _admits_newcomers(campaign):
        return notice(wording, WHY_NOT_OPEN.get(campaign.state, "full"))
    if not visit or visit.session_id != arrival.session_id:
        _check_signature(request, campaign, arrival)
    if visit:
        return _come_back(campaign, visit, arrival)
    variables = values_in_link(wording.link_parameters, request.GET)
    ticket = Ticket(arrival, wording.pk, timezone.now().timestamp(), variables)
    signed = signing.dumps(ticket, salt=campaign.token)
    decline_url = f"declined/{arrival.platform}/"
    return pages.consent_page(wording, arrival.platform, ticket=signed, decline_url=decline_url)


def _admits_newcomers(campaign: Campaign) -> bool:
    if campaign.state != CampaignState.OPEN:
        return False
    if has_room(campaign):
        return True
    with pages.out_of_turn():
        return has_room_after_check(campaign)


def _consent(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    arrival, wording_id, arrived_at, variables = _ticket(request, campaign)
    wording = stored_wording(campaign.token, wording_id)
    started_at = datetime.fromtimestamp(arrived_at, UTC)
    visit = arrivals.join(campaign, arrival, wording, started_at, variables)
    if visit and visit.state == VisitState.WORKING and visit.session_id == arrival.session_id:
        first = "about" if visit.has_questions else "1"
        response = HttpResponseRedirect(f"{visit_url(campaign.token, visit.token)}{first}/")
    else:
        response = HttpResponseRedirect(request.get_full_path())  # The link says why not.
    if visit and arrival.platform == PLAIN:
        response.set_cookie(
            COOKIE,
            arrival.platform_id,
            max_age=COOKIE_LIFE,
            path=request.path,
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Lax",
        )
    return response


def _ticket(request: HttpRequest, campaign: Campaign) -> Ticket:
    signed = request.POST.get("ticket", "")
    arrival, *rest = signing.loads(signed, salt=campaign.token, max_age=TICKET_LIFE)
    ticket = Ticket(Arrival(*arrival), *rest)
    # Two tabs of one browser hold two tickets, and are still one person.
    if ticket.arrival.platform == PLAIN and COOKIE in request.COOKIES:
        return ticket._replace(arrival=arrivals.read_arrival(campaign, {}, request.COOKIES[COOKIE]))
    return ticket


def _check_signature(request: HttpRequest, campaign: Campaign, arrival: Arrival) -> None:
    if campaign.signed_link:
        from acquisition.services.visits.signed_links import check_token  # Loads cryptography.

        with pages.out_of_turn():
            check_token(request.GET.get("prolific_token", ""), arrival)


def _come_back(campaign: Campaign, visit: Visit, arrival: Arrival) -> HttpResponse:
    is_same_session = visit.session_id == arrival.session_id
    if visit.is_working:
        if not is_same_session:
            arrivals.take_over(visit, arrival)
        return HttpResponseRedirect(visit_url(campaign.token, visit.token))
    # A code for another session would let them claim a second reward.
    if is_same_session:
        return end_page(campaign, visit, "done")
    return notice(present_wording(campaign), "done")

"""Visits whose work doesn't count: tests, and submissions that were returned or turned down.

No work is deleted, so each step can be undone. An answer that is out only for its visit's sake is
not marked as reviewed, which tells it from one that an owner has excluded.
"""

from django.db import transaction
from django.db.models import Case, Count, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce

from acquisition.models import Assignment, Campaign, PlaceState, Visit
from acquisition.prolific import statuses
from acquisition.services.campaigns.flags import request_check
from acquisition.services.campaigns.places import lock_campaign, release
from acquisition.services.inclusion import include
from acquisition.services.payments import ledger
from loomcore.messages.refusal import Refusal

LeftOut = Visit.LeftOut
REASON = Case(
    When(marked_test=True, then=Value(LeftOut.TEST)),
    When(marked_test=None, platform_status=statuses.NO_SUBMISSION, then=Value(LeftOut.TEST)),
    When(work_kept=True, then=Value("")),
    When(platform_status=statuses.RETURNED, then=Value(LeftOut.WITHDRAWN)),
    When(platform_status=statuses.REJECTED, then=Value(LeftOut.REJECTED)),
    When(platform_status=statuses.SCREENED_OUT, then=Value(LeftOut.SCREENED_OUT)),
    default=Value(""),
)


def people_of(campaign: Campaign) -> QuerySet[Visit]:
    """Every visit, the newest first, with the number of tasks `answered`."""
    answers = Assignment.objects.filter(visit=OuterRef("pk"), answered_at__isnull=False)
    answered = Subquery(answers.values("visit").annotate(count=Count("id")).values("count"))
    visits = campaign.visits.select_related("contributor").order_by("-id")
    return visits.annotate(answered=Coalesce(answered, 0))


@transaction.atomic
def mark_test(campaign: Campaign, visit_ids: list[int], is_test: bool) -> None:
    """Mark the visits as tests or as real. No list of submissions changes that later."""
    lock_campaign(campaign.pk)
    campaign.visits.filter(pk__in=visit_ids).update(marked_test=is_test)
    follow_visits(campaign, visit_ids)


@transaction.atomic
def keep_work(campaign: Campaign, visit_ids: list[int], is_kept: bool) -> None:
    """Keep returned or rejected work, or leave it out again. Its pay is another decision.

    Work can't be kept in advance, as that would overrule a withdrawal that nobody has seen.
    """
    lock_campaign(campaign.pk)
    visits = campaign.visits.filter(pk__in=visit_ids)
    others = visits.exclude(platform_status__in=statuses.UNPAID).select_related("contributor")
    if is_kept and (other := others.first()):
        name = other.contributor.shown_name
        raise Refusal(f"The submission of {name} is not returned, rejected or screened out.")
    visits.update(work_kept=is_kept)
    follow_visits(campaign, visit_ids)


def follow_visits(campaign: Campaign, visit_ids: list[int]) -> None:
    """Bring these visits' answers, places and pay in line. The caller holds the campaign's lock."""
    visits = campaign.visits.filter(pk__in=visit_ids)
    visits.update(left_out=REASON)
    visits.filter(platform_status__in=statuses.UNPAID).update(variables={})
    _follow_work(campaign, Assignment.objects.filter(visit__in=visits))
    ledger.follow_pay(visits)


def _follow_work(campaign: Campaign, work: QuerySet[Assignment]) -> None:
    counts = Q(visit__left_out="")
    gone = Q(visit__platform_status__in=statuses.GONE)
    release(campaign, work.filter(~counts | gone, place=PlaceState.HELD))
    include(work.filter(~counts, included=True), False, reviewed=False)
    if include(work.filter(counts, included=False, reviewed=False), True, reviewed=False):
        request_check(campaign)  # They got no flags while they were left out.

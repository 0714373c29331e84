"""Letting a person in, once they have consented."""

import random
from datetime import datetime

from django.db import transaction
from django.db.models import F, Q

from acquisition.models import (
    Assignment,
    Campaign,
    CampaignState,
    Contributor,
    Item,
    PlaceState,
    Visit,
    Wording,
)
from acquisition.models.campaigns import new_token
from acquisition.prolific.statuses import NO_SUBMISSION
from acquisition.services.campaigns.arrivals import Arrival, person_digest
from acquisition.services.campaigns.attention import spread_checks
from acquisition.services.campaigns.places import (
    hold_end,
    hold_items,
    lock_campaign,
    next_items,
)

VISITS = Visit.objects.only("token", "state", "erased", "session_id")


def find_visit(campaign: Campaign, arrival: Arrival) -> Visit | None:
    person = person_digest(campaign, arrival.platform, arrival.platform_id)
    return next(iter(VISITS.filter(campaign=campaign.pk, person=person)), None)


@transaction.atomic
def join(
    campaign: Campaign, arrival: Arrival, wording: Wording, started_at: datetime
) -> Visit | None:
    """The person's visit, with all its places held. None if it has no room or isn't open.

    Prolific's preview is a test, and holds no place.
    """
    lock_campaign(campaign.pk)
    if visit := find_visit(campaign, arrival):
        return visit
    is_test = arrival.is_preview
    choose = next_items if is_test else hold_items
    if campaign.state != CampaignState.OPEN or not (items := choose(campaign)):
        return None
    items += _known_items(campaign)
    random.shuffle(items)
    visit = Visit.objects.create(
        campaign=campaign,
        contributor_id=_contributor_id(arrival),
        person=person_digest(campaign, arrival.platform, arrival.platform_id),
        study_id=arrival.study_id,
        session_id=arrival.session_id,
        platform_status=NO_SUBMISSION if is_test else "",
        left_out=Visit.LeftOut.TEST if is_test else "",
        wording=wording,
        task_count=len(items),
        started_at=started_at,
    )
    words = spread_checks(campaign.attention_checks, len(items))
    Assignment.objects.bulk_create(
        Assignment(
            campaign=campaign,
            visit=visit,
            number=number,
            item=item,
            place=PlaceState.NONE if is_test or item.known_answer else PlaceState.HELD,
            held_until=None if is_test or item.known_answer else hold_end(campaign),
            question=wording.say("question", scenario=item.scenario.name),
            attention_word=word,
        )
        for number, (item, word) in enumerate(zip(items, words, strict=True), 1)
    )
    return visit


@transaction.atomic
def take_over(visit: Visit, arrival: Arrival) -> None:
    """Go on under a new session. Knowing a person's id must not reveal their drafts."""
    lock_campaign(visit.campaign_id)
    # The replaced tab can still get its text back. An empty draft displaces no earlier one.
    aside = visit.assignments.filter(~Q(draft={}) | Q(replaced_draft={}))
    aside.update(replaced_token=visit.token, replaced_draft=F("draft"), draft={})
    visit.token, visit.session_id = new_token(), arrival.session_id
    visit.study_id = arrival.study_id
    visit.save(update_fields=["token", "session_id", "study_id"])


def _known_items(campaign: Campaign) -> list[Item]:
    if not campaign.known_answers:
        return []
    known = campaign.items.filter(retired=False).exclude(known_answer="")
    return list(known.select_related("scenario").order_by("?")[: campaign.known_answers])


def _contributor_id(arrival: Arrival) -> int:
    # One statement, also when the person joins another campaign at the same moment.
    (contributor,) = Contributor.objects.bulk_create(
        [Contributor(platform=arrival.platform, platform_id=arrival.platform_id)],
        update_conflicts=True,
        unique_fields=["platform", "platform_id"],
        update_fields=["platform"],
    )
    return contributor.pk

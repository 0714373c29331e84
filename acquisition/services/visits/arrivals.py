"""Recognising who has followed a campaign's link, and starting their visit once they consent."""

import hashlib
import random
import re
import secrets
from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from django.db import transaction
from django.db.models import F, Q

from acquisition.contributors.phrases import WORDS
from acquisition.contributors.platforms import PLAIN, PLATFORMS, PROLIFIC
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
from acquisition.services.campaigns.places import (
    hold_end,
    hold_items,
    lock_campaign,
    next_items,
)

# Pay files take these as they are, so none may hold a separator or start a formula.
PLATFORM_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.:@-]{0,99}")
PROLIFIC_ID = re.compile(r"[0-9a-f]{24}")
# Prolific's preview makes up a short session id, such as 035orbpf1pk3. We know that from one
# report, not from its docs: https://github.com/Dallinger/Dallinger/issues/3732
PREVIEW_SESSION = re.compile(r"0[0-9a-z]{8,14}")
VISITS = Visit.objects.only("token", "state", "erased", "session_id")


class BadLink(ValueError):
    """The link is incomplete, forged or meant for another study."""


class Arrival(NamedTuple):
    """The ids that a link carries."""

    platform: str
    platform_id: str
    study_id: str = ""
    session_id: str = ""

    @property
    def is_preview(self) -> bool:
        """Whether the link is of a real study on Prolific, and of a session that it made up."""
        is_real_study = self.platform == PROLIFIC and PROLIFIC_ID.fullmatch(self.study_id)
        return bool(is_real_study and PREVIEW_SESSION.fullmatch(self.session_id))


def read_arrival(campaign: Campaign, query: Mapping[str, object], browser_id: str) -> Arrival:
    """Read the link's ids. A plain link takes any platform's, or else a browser is a person."""
    for platform in PLATFORMS.values():
        ids = [str(query.get(name, "")).strip() for name in platform.parameters]
        if campaign.platform in (PLAIN, platform.name) and ids and ids[0]:
            if not all(PLATFORM_ID.fullmatch(one) for one in ids if one):
                raise BadLink
            arrival = Arrival(platform.name, *ids)
            break
    else:
        known = PLATFORM_ID.fullmatch(browser_id)
        arrival = Arrival(PLAIN, browser_id if known else secrets.token_hex(12))
    if campaign.platform not in (PLAIN, arrival.platform):
        raise BadLink
    if campaign.study_id not in ("", arrival.study_id):
        raise BadLink
    return arrival


def person_digest(campaign: Campaign, platform: str, platform_id: str) -> str:
    named = f"{platform}:{platform_id}".encode()
    return hashlib.blake2b(named, key=campaign.token.encode(), digest_size=16).hexdigest()


def find_visit(campaign: Campaign, arrival: Arrival) -> Visit | None:
    person = person_digest(campaign, arrival.platform, arrival.platform_id)
    return next(iter(VISITS.filter(campaign=campaign.pk, person=person)), None)


@transaction.atomic
def join(
    campaign: Campaign,
    arrival: Arrival,
    wording: Wording,
    started_at: datetime,
    variables: Mapping[str, str] | None = None,
) -> Visit | None:
    """Start the person's visit and hold its places, or return None if the campaign is full or shut.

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
        variables=variables or {},
        has_questions=bool(wording.questions),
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
    """Go on under a new session, without the drafts, which knowing an id must not reveal."""
    lock_campaign(visit.campaign_id)
    # The replaced tab can still get its text back. An empty draft displaces no earlier one.
    aside = visit.assignments.filter(~Q(draft={}) | Q(replaced_draft={}))
    aside.update(replaced_token=visit.token, replaced_draft=F("draft"), draft={})
    visit.token, visit.session_id = new_token(), arrival.session_id
    visit.study_id = arrival.study_id
    visit.save(update_fields=["token", "session_id", "study_id"])
    _ask_again(visit)


def spread_checks(checks: int, tasks: int) -> list[str]:
    """For each task, the word that its attention check asks for, or "" for no check.

    An explicit instruction is the only kind of check that Prolific accepts.
    """
    places = {int((index + 0.5) * tasks / checks) for index in range(checks)}
    return [random.choice(WORDS) if index in places else "" for index in range(tasks)]


def _ask_again(visit: Visit) -> None:
    """Drop the answers that the page of questions shows until a first text is stored."""
    unstarted = Visit.objects.filter(pk=visit.pk).exclude(assignments__answered_at__isnull=False)
    for found in unstarted.exclude(variables={}).select_related("wording"):
        if asked := {question.name for question in found.wording.questions}:
            kept = {name: x for name, x in found.variables.items() if name not in asked}
            Visit.objects.filter(pk=visit.pk).update(variables=kept, has_questions=True)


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

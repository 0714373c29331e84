"""Giving a campaign its study: a new draft, or one that was made on Prolific."""

import re
from datetime import timedelta
from html import escape
from typing import Any

from django.db import transaction
from django.utils import timezone

from acquisition.contributors.platforms import PROLIFIC
from acquisition.corpus.cleaning import one_line
from acquisition.models import Campaign, ProlificStudy
from acquisition.prolific.client import ProlificClient
from acquisition.prolific.records import StudyRecord
from acquisition.prolific.rules import ID_PATTERN
from acquisition.prolific.transport import NotDone, ResultUnknown
from acquisition.services.campaigns.places import lock_campaign
from acquisition.services.campaigns.setup import save_campaign
from acquisition.services.campaigns.wordings import present_wording
from acquisition.services.studies.access import connect, find_study, study_of
from acquisition.services.studies.checks import catch_up, schedule_poll, sync
from acquisition.services.studies.snapshots import copy_record
from acquisition.services.studies.terms import CODE_FIELDS, terms_of
from loomcore.messages.refusal import Refusal

DRAFT_SHOWS_WITHIN = timedelta(minutes=2)
MAY_EXIST = (
    "Prolific may be making the draft. Try again in two minutes: if it is there, it is taken up, "
    "and no second one is made."
)


def create_draft(
    campaign: Campaign,
    *,
    title: str = "",
    places: int | None = None,
    project: str = "",
    signed_link: bool = False,
) -> ProlificStudy:
    """Create a free draft, whose participants see the title and the campaign's instructions."""
    if study := find_study(campaign):
        raise Refusal(f"{campaign} already has the study {study.prolific_id} on Prolific.")
    terms, wording = terms_of(campaign, places, signed_link), present_wording(campaign)
    title = one_line(title) or default_title(campaign)
    project = project.strip() and _id_in(project, "project")
    lines = wording.say("instructions").splitlines()
    description = "".join(f"<p>{escape(line, quote=False)}</p>" for line in lines if line.strip())
    internal_name = f"{campaign.name[:60]} (Scriptloom {campaign.token})"
    with connect() as client:
        if not (record := _earlier_draft(campaign, client)):
            request = _request(campaign)
            try:
                record = client.create_draft(terms, title, description, internal_name, project)
            except NotDone:
                request.delete()
                raise
            except ResultUnknown as failure:
                if not (record := _earlier_draft(campaign, client)):
                    raise Refusal(f"{failure} {MAY_EXIST}") from None
        study = _attach(campaign, record, {})
        catch_up(study, client)
    return study


def default_title(campaign: Campaign) -> str:
    return present_wording(campaign).say("study")


def update_draft(campaign: Campaign, places: int | None = None) -> ProlificStudy:
    """Give the draft the campaign's link, codes, time and reward. Its texts and filters stay."""
    study = study_of(campaign)
    with connect() as client:
        sync(study, client)
        if not study.is_draft:
            raise Refusal("The study is published, so Prolific keeps its link, time and reward.")
        client.update_draft(study.prolific_id, terms_of(campaign, places, campaign.signed_link))
        save_campaign(campaign, study_id=study.prolific_id)
        sync(study, client)
    return study


def follow(campaign: Campaign, given_id: str) -> ProlificStudy:
    """Attach a study, and give the campaign its reward, time and codes. This can be repeated."""
    with connect() as client:
        record = client.study(_id_in(given_id, "study"))
        if campaign.token not in record.link:
            raise Refusal(
                f'The study "{record.name}" doesn\'t send people to {campaign}. Give it the '
                "campaign's link on Prolific first."
            )
        currency = client.cost(record.id).currency
        taken = {"reward": record.reward, "currency": currency, "minutes": round(record.minutes)}
        study = _attach(campaign, record, taken | _codes_of(record, campaign))
        catch_up(study, client)
    return study


@transaction.atomic
def unfollow(campaign: Campaign) -> None:
    """Detach the study, so that the campaign can get another. Prolific and the ledger stay."""
    lock_campaign(campaign.pk)
    study = study_of(campaign)
    if spending := study.unsettled.first():
        raise Refusal(f"{spending} isn't settled yet, and only this study can show its result.")
    study.delete()


def _earlier_draft(campaign: Campaign, client: ProlificClient) -> StudyRecord | None:
    """The draft whose creation was never answered, or is missing from a restored backup, if any."""
    own = (one for one in client.drafts() if campaign.token in (one.internal_name or ""))
    return next((client.study(one.id) for one in own), None)


@transaction.atomic
def _request(campaign: Campaign) -> ProlificStudy:
    lock_campaign(campaign.pk)
    study, is_first = ProlificStudy.objects.get_or_create(campaign=campaign)
    is_recent = study.requested_at > timezone.now() - DRAFT_SHOWS_WITHIN
    if study.prolific_id or (is_recent and not is_first):
        raise Refusal(MAY_EXIST)
    study.requested_at = timezone.now()
    study.save(update_fields=["requested_at"])
    return study


@transaction.atomic
def _attach(campaign: Campaign, record: StudyRecord, settings: dict[str, Any]) -> ProlificStudy:
    lock_campaign(campaign.pk)
    study, _ = ProlificStudy.objects.get_or_create(campaign=campaign)
    if study.prolific_id not in ("", record.id):
        raise Refusal(f"{campaign} follows the study {study.prolific_id}. Stop following it first.")
    if not study.prolific_id:
        copy_record(study, record)
        study.save()
    link = {"platform": PROLIFIC, "study_id": record.id, "signed_link": record.signed_link}
    save_campaign(campaign, None, **link | settings)
    schedule_poll(study)
    return study


def _codes_of(record: StudyRecord, campaign: Campaign) -> dict[str, str]:
    """For each code of the campaign that the study lacks, the study's first of that type."""
    known = {one.code for one in record.completion_codes}
    first = {one.code_type: one.code for one in reversed(record.completion_codes) if one.code}
    return {
        field: first[kind]
        for kind, field in CODE_FIELDS.items()
        if kind in first and getattr(campaign, field) not in known
    }


def _id_in(given: str, kind: str) -> str:
    """The id in what was typed, which is often the address of a page on Prolific."""
    in_address = re.search(r"/([0-9a-f]{24})\b", given)
    if not re.fullmatch(ID_PATTERN, found := in_address[1] if in_address else given.strip()):
        raise Refusal(f"Give the {kind}'s id, or the address of its page on Prolific.")
    return found

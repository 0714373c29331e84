"""Comparing the ledger with Prolific's own export of a study."""

import re
from collections import defaultdict
from dataclasses import dataclass

from django.db import transaction

from acquisition.campaigns.arrivals import person_digest
from acquisition.campaigns.ledger import payments_of
from acquisition.campaigns.places import lock_campaign
from acquisition.campaigns.platforms import PROLIFIC
from acquisition.corpus.cleaning import printable
from acquisition.models import Campaign, Payment, Visit
from loomcore.files.sources import Source
from loomcore.files.tables import read_table
from loomcore.wording import counted

COLUMNS = ("participant_id", "status")
APPROVED, AWAITING = "APPROVED", "AWAITING REVIEW"

NO_WORK = "Submitted on Prolific, but did not finish here. Ask them what happened."
NOT_SUBMITTED = "Finished here, but {status} on Prolific. Pay them there by hand."
NOT_LISTED = "Finished here, but not in this export. Check that it is new and of this study."
OTHER_SESSION = "Finished here under another submission's id. Check before paying again."
STILL_AWAITING = "In an approval file, but still awaiting review. Paste that file into Prolific."


@dataclass(frozen=True, slots=True)
class Reconciliation:
    rows: int
    paid: int
    differences: dict[str, list[str]]
    """What is amiss and what to do, with the ids of the people concerned."""

    def __str__(self) -> str:
        amiss = sum(map(len, self.differences.values()))
        return f"{counted(self.rows, 'submission')}: {self.paid:,} paid, {amiss:,} to look into."


@transaction.atomic
def reconcile(campaign: Campaign, export: Source) -> Reconciliation:
    """Approved rewards become paid. Only the status is kept: demographics are never read."""
    listed = _read_export(export)
    lock_campaign(campaign.pk)
    visits = campaign.visits.filter(contributor__platform=PROLIFIC).select_related("contributor")
    unlisted = {visit.person: visit for visit in visits}
    rewards = {one.visit_id: one for one in payments_of(campaign).filter(bonus="")}
    differences = defaultdict(list)
    changed, paid = defaultdict(list), []
    for person, (status, session) in listed.items():
        visit = unlisted.pop(person_digest(campaign, PROLIFIC, person), None)
        reward = rewards.get(visit.pk) if visit else None
        if difference := _difference(status, session, visit, reward):
            differences[difference].append(person)
        if visit and visit.platform_status != status:
            changed[status].append(visit.pk)
        if reward and status == APPROVED:
            paid.append(reward.pk)
    for status, ids in changed.items():
        Visit.objects.filter(pk__in=ids).update(platform_status=status)
    Payment.objects.filter(pk__in=paid).update(state=Payment.State.PAID)
    for visit in unlisted.values():
        if visit.pk in rewards:
            differences[NOT_LISTED].append(visit.contributor.platform_id)
    return Reconciliation(len(listed), len(paid), dict(differences))


def _read_export(export: Source) -> dict[str, tuple[str, str]]:
    table = read_table(export, COLUMNS)
    table.require(*COLUMNS)
    listed: dict[str, tuple[str, str]] = {}
    for place, cells in table.rows(*COLUMNS, "submission_id"):
        person, status, session = map(printable, cells)
        if not person or not status:
            raise place.refusal("The participant id or the status is empty. Export it again.")
        # Of two rows for one person, an approval counts.
        if listed.get(person, ("", ""))[0] != APPROVED:
            listed[person] = re.sub(r"[\s_-]+", " ", status.upper())[:40], session
    return listed


def _difference(status: str, session: str, visit: Visit | None, reward: Payment | None) -> str:
    submitted = status in (APPROVED, AWAITING)
    if not visit or not reward:
        return NO_WORK if submitted else ""
    if session and visit.session_id not in ("", session):
        return OTHER_SESSION
    if not submitted and reward.state != Payment.State.WITHHELD:
        return NOT_SUBMITTED.format(status=status.lower())
    return STILL_AWAITING if (status, reward.state) == (AWAITING, Payment.State.FILED) else ""

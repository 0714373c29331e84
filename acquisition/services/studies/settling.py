"""Finding out what became of an attempt to spend, from Prolific's own record."""

from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal

from django.db import transaction

from acquisition.campaigns import statuses
from acquisition.campaigns.ledger import settle_sent
from acquisition.campaigns.places import lock_campaign
from acquisition.models import ProlificStudy, Spending
from acquisition.prolific.client import ProlificClient
from acquisition.prolific.records import SubmissionRecord
from acquisition.services.studies.scheduling import ENDED

Kind = Spending.Kind
Listed = Mapping[str, SubmissionRecord]


def settle_from_record(
    study: ProlificStudy, client: ProlificClient, listed: Listed, read_at: datetime
) -> None:
    """A bonus that doesn't show is left to an owner, as only a bonus could be paid twice."""
    for spending in study.spendings.filter(state__in=Spending.UNSETTLED):
        if _shows(spending, study, client, listed):
            settle(spending, done=True)
        elif spending.kind != Kind.BONUSES and read_at > spending.shows_by:
            settle(spending, done=False)


def bonuses_shown(spending: Spending, client: ProlificClient, listed: Listed) -> list[bool]:
    """For each person in its goal, whether their bonuses on Prolific have reached that sum."""
    return [
        key in listed and client.bonuses_paid(listed[key].id) >= Decimal(total)
        for key, total in spending.goal.items()
    ]


@transaction.atomic
def settle(spending: Spending, *, done: bool, by: str = "") -> bool:
    """Say whether it was still unsettled. What wasn't paid is due again."""
    campaign = spending.study.campaign
    lock_campaign(campaign.pk)
    unsettled = Spending.objects.filter(pk=spending.pk, state__in=Spending.UNSETTLED)
    state = Spending.State.DONE if done else Spending.State.FAILED
    if not unsettled.update(state=state, settled_by=by):
        return False
    # A reward becomes paid by its submission's status alone.
    paid = done and spending.kind == Kind.BONUSES
    settle_sent(campaign, list(spending.payments.values_list("id", flat=True)), paid=paid)
    return True


def _shows(
    spending: Spending, study: ProlificStudy, client: ProlificClient, listed: Listed
) -> bool:
    match spending.kind:
        case Kind.PUBLISHING:
            return not study.is_draft
        case Kind.PLACES:
            return bool(study.places >= spending.goal)
        case Kind.APPROVAL:
            own = (listed[key] for key in spending.goal if key in listed)
            return all(statuses.read_status(one.status) in ENDED for one in own)
        case _:
            return all(bonuses_shown(spending, client, listed))

"""Finding out what became of an attempt to spend, from Prolific's own record."""

from datetime import datetime

from django.db import transaction

from acquisition.models import (
    PaymentState,
    ProlificStudy,
    Spending,
    SpendingKind,
    SpendingState,
)
from acquisition.prolific import statuses
from acquisition.prolific.statuses import ENDED
from acquisition.services.campaigns.places import lock_campaign
from acquisition.services.payments.ledger import settle_sent
from acquisition.services.studies.payments import Listed


def settle_from_record(study: ProlificStudy, listed: Listed, read_at: datetime) -> None:
    """Settle the attempts whose result Prolific now shows.

    A bonus that doesn't show is left to an owner, as only a bonus could be paid twice.
    """
    for spending in study.spendings.filter(state__in=Spending.UNSETTLED):
        if _shows(spending, study, listed):
            settle(spending, done=True)
        elif spending.kind != SpendingKind.BONUSES and read_at > spending.shows_by:
            settle(spending, done=False)


@transaction.atomic
def settle(spending: Spending, *, done: bool, by: str = "") -> bool:
    """Record the result, or return False if it is settled. What wasn't paid is due again."""
    campaign = spending.study.campaign
    lock_campaign(campaign.pk)
    unsettled = Spending.objects.filter(pk=spending.pk, state__in=Spending.UNSETTLED)
    is_partly = spending.payments.filter(state=PaymentState.PAID).exists()
    not_done = SpendingState.PARTLY if is_partly else SpendingState.FAILED
    if not unsettled.update(state=SpendingState.DONE if done else not_done, settled_by=by):
        return False
    # A reward becomes paid by its submission's status alone.
    paid = done and spending.kind == SpendingKind.BONUSES
    settle_sent(campaign, list(spending.payments.values_list("id", flat=True)), paid=paid)
    return True


def _shows(spending: Spending, study: ProlificStudy, listed: Listed) -> bool:
    match spending.kind:
        case SpendingKind.PUBLISHING:
            return not study.is_draft
        case SpendingKind.PLACES:
            return bool(study.places >= spending.goal)
        case SpendingKind.APPROVAL:
            own = (listed[key] for key in spending.goal if key in listed)
            return all(statuses.read_status(one.status) in ENDED for one in own)
        case _:
            return not spending.payments.filter(state=PaymentState.SENT).exists()

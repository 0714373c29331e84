"""Spending money on Prolific: a total is shown, confirmed, put on record, and sent once."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.db import transaction

from acquisition.models import ProlificStudy, Spending, SpendingKind, SpendingState
from acquisition.prolific.client import ProlificClient
from acquisition.prolific.transport import ResultUnknown
from acquisition.services.campaigns.costs import money
from acquisition.services.campaigns.places import lock_campaign
from acquisition.services.payments.ledger import take_for_sending
from acquisition.services.studies.access import connect
from acquisition.services.studies.checks import catch_up, schedule_poll
from acquisition.services.studies.payments import settle
from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted

MOST_NAMED = 3
"""A quote names up to this many people, and counts more."""
CHANGED = "This has changed since it was shown, or has been sent already, so it was not sent."
NOT_REPEATED = "It may have gone through, so it won't be sent again until that is known."


@dataclass(frozen=True, slots=True)
class Charge:
    """What one call spends."""

    people: int
    total: Decimal
    goal: Any
    """What Prolific's record shows once the call is done. `payments.py` checks each kind."""
    send: Callable[[ProlificClient], None]
    payments: Sequence[int] = ()


@dataclass(frozen=True, slots=True)
class Quote:
    """What an owner is asked to confirm."""

    study: ProlificStudy
    kind: SpendingKind
    turn: int
    """The number of earlier attempts of its kind, so that a confirmation can be used only once."""
    action: str
    """What is being bought, such as "Approve 3 submissions"."""
    lines: Sequence[tuple[str, Decimal]]
    """The amounts that reach people. The rest of the total is fees and tax."""
    charges: Sequence[Charge]
    notes: Sequence[str] = ()
    may_repeat: bool = False
    """Whether Prolific may have paid this before. Then a person must confirm it, and no script."""

    @property
    def total(self) -> str:
        return money(self._total, self.study.currency)

    @property
    def rows(self) -> list[tuple[str, str]]:
        rows = [*self.lines, ("Fees and tax", self._total - sum(x for _, x in self.lines))]
        return [(label, money(amount, self.study.currency)) for label, amount in rows]

    @property
    def seal(self) -> str:
        """A digest of all that was shown, and of the people whom the money would reach."""
        charges = [(one.goal, list(one.payments)) for one in self.charges]
        shown = (self.study.prolific_id, self.turn, self.action, self.rows, self.notes, charges)
        return hashlib.sha256(repr(shown).encode()).hexdigest()

    @property
    def _total(self) -> Decimal:
        return sum((one.total for one in self.charges), Decimal(0))


def name_people(ids: Sequence[str]) -> str:
    return ", ".join(ids) if len(ids) <= MOST_NAMED else counted(len(ids), "person")


def next_turn(study: ProlificStudy, kind: SpendingKind) -> int:
    """Count the attempts of this kind, or refuse while one's result could pass for a new one's."""
    earlier = list(study.spendings.filter(kind=kind))
    for spending in earlier:
        if not spending.is_settled and kind != SpendingKind.APPROVAL:
            raise Refusal(
                f"{spending} ({kind.label.lower()}) doesn't show on Prolific yet. Nothing more of "
                "its kind is sent until it is settled."
            )
    return len(earlier)


def spend(quote: Quote, seal: str, by: str) -> str:
    """Send a fresh quote's charges, if `seal` is its seal. This stops at the first failure."""
    if seal != quote.seal:
        raise Refusal(CHANGED)
    sent: list[Spending] = []
    with connect() as client:
        try:
            for charge in quote.charges:
                spending = _put_on_record(quote, charge, quote.turn + len(sent), by)
                _send(spending, charge, client)
                sent.append(spending)
        except Refusal as refusal:
            if not sent:
                raise
            catch_up(quote.study, client)
            done, people = (sum(one.people for one in some) for some in (sent, quote.charges))
            raise Refusal(f"It was sent for the first {done:,} of {people:,}. {refusal}") from None
        catch_up(quote.study, client)
    pending = quote.study.unsettled.filter(pk__in=[one.pk for one in sent])
    outcome = "Prolific has accepted it, and needs a few minutes" if pending.exists() else "done"
    return f"{quote.action}, for {quote.total}: {outcome}."


@transaction.atomic
def _put_on_record(quote: Quote, charge: Charge, turn: int, by: str) -> Spending:
    study = quote.study
    lock_campaign(study.campaign_id)
    is_followed = ProlificStudy.objects.filter(pk=study.pk).exists()
    if not is_followed or study.spendings.filter(kind=quote.kind).count() != turn:
        raise Refusal(CHANGED)
    if len(take_for_sending(study.campaign, charge.payments)) != len(charge.payments):
        raise Refusal(CHANGED)
    spending = study.spendings.create(
        kind=quote.kind, people=charge.people, total=charge.total, goal=charge.goal, confirmed_by=by
    )
    spending.payments.add(*charge.payments)
    # If this process dies in the call, a worker finds out what came of it.
    schedule_poll(study)
    return spending


def _send(spending: Spending, charge: Charge, client: ProlificClient) -> None:
    try:
        charge.send(client)
    except ResultUnknown as failure:
        catch_up(spending.study, client)
        spending.refresh_from_db()
        if spending.state != SpendingState.DONE:
            raise Refusal(f"{failure} {NOT_REPEATED}") from None
    except Refusal as refusal:
        settle(spending, done=False)
        raise Refusal(f"{refusal} This attempt spent nothing.") from None
    unknown = Spending.objects.filter(pk=spending.pk, state=SpendingState.UNKNOWN)
    unknown.update(state=SpendingState.ACCEPTED)

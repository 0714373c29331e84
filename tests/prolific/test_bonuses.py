"""Bonuses, which Prolific pays again whenever it is asked again."""

from contextlib import suppress
from decimal import Decimal
from functools import partial

import pytest

from acquisition.models import Payment, Spending
from acquisition.services.campaigns.setup import save_campaign
from acquisition.services.payments.ledger import add_bonus, hand_out, make_payouts, withhold_from
from acquisition.services.studies import bonuses
from acquisition.services.studies.bonuses import quote_bonuses, settle_by_hand
from acquisition.services.studies.drafts import unfollow
from acquisition.services.studies.overview import StudyOverview
from acquisition.services.studies.reviews import quote_approval
from acquisition.services.studies.spendings import spend
from loomcore.messages.refusal import Refusal
from tests.prolific.running import (
    at_once,
    checked,
    confirm,
    finish,
    ledger,
    let_time_pass,
    publish,
    states,
)
from tests.support.data import erase_by_id

REWARDS = {("ann", "reward"): 60, ("bob", "reward"): 60}
ALL = REWARDS | {("ann", "bonus"): 50, ("bob", "bonus"): 50}


def lose_payment(prolific, campaign):
    prolific.fail("pay_bonuses", 504)
    with pytest.raises(Refusal, match="may have gone through"):
        confirm(quote_bonuses(campaign))
    return Spending.objects.get(kind="bonuses").pk


def test_the_total_is_prolifics_and_is_paid_once_however_often_confirmed(prolific, approved):
    add_bonus(approved, "best", Decimal("1.25"), ["ann"])
    quotes, balance = [quote_bonuses(approved) for _ in range(3)], prolific.balance
    lines = [
        ('"best", £1.25 each for ann', "£1.25"),
        ('"thanks", £0.50 each for ann, bob', "£1.00"),
    ]
    assert quotes[0].rows == [*lines, ("Fees and tax", "£0.90")]
    assert "adjustment" in quotes[0].notes[-1]
    assert prolific.paid() == REWARDS
    assert at_once(*(partial(confirm, quote) for quote in quotes)) == 1
    with pytest.raises(Refusal, match="has been sent already"):
        confirm(quotes[0])
    assert ledger() == prolific.paid() == ALL | {("ann", "bonus"): 175}
    assert (quotes[0].total, balance - prolific.balance) == ("£3.15", 315)


def test_an_old_confirmation_pays_no_later_bonus_of_the_same_size(prolific, approved):
    confirm(first := quote_bonuses(approved))
    add_bonus(approved, "thanks again", Decimal("0.50"))
    with pytest.raises(Refusal, match="has changed"):
        spend(quote_bonuses(approved), first.seal, "admin")
    assert ledger() == prolific.paid() == ALL


def test_a_fee_that_has_changed_needs_a_new_confirmation(prolific, approved):
    shown = quote_bonuses(approved)
    prolific.fee_share = 0.428
    with pytest.raises(Refusal, match="has changed"):
        spend(quote_bonuses(approved), shown.seal, "admin")
    assert ledger() == prolific.paid() == REWARDS


def test_a_bonus_is_paid_in_the_ledger_only_once_prolific_shows_it(prolific, approved):
    prolific.is_slow = True
    assert "needs a few minutes" in confirm(quote_bonuses(approved))
    assert ledger() == prolific.paid() == REWARDS
    assert not make_payouts(approved, bonus=True)
    prolific.catch_up()
    checked(approved)
    assert ledger() == prolific.paid() == ALL


def test_a_bonus_in_a_file_is_not_sent(prolific, approved):
    shown = quote_bonuses(approved)
    make_payouts(approved, bonus=True)
    with pytest.raises(Refusal, match="has changed"):
        confirm(shown)
    with pytest.raises(Refusal, match="No bonus is due"):
        quote_bonuses(approved)
    assert "pay_bonuses" not in prolific.calls


@pytest.mark.slow
@pytest.mark.parametrize("call", ["set_up_bonuses", "pay_bonuses"])
@pytest.mark.parametrize(
    ("how", "takes_effect"),
    [(400, False), (429, False)] + [(x, y) for x in (500, "drop", "hang") for y in (False, True)],
)
def test_after_any_fault_each_is_paid_once(prolific, approved, impatient, call, how, takes_effect):
    prolific.fail(call, how, takes_effect=takes_effect)
    for _ in range(3):  # An owner who keeps trying.
        with suppress(Refusal):
            confirm(quote_bonuses(approved))
        assert ledger() == prolific.paid()
    if lost := Spending.objects.filter(state="unknown").first():
        assert prolific.calls.count("pay_bonuses") == 1
        let_time_pass()
        settle_by_hand(approved, lost.pk, paid=False, by="admin")
        confirm(quote_bonuses(approved))
    assert ledger() == prolific.paid() == ALL


def test_an_unknown_result_is_never_given_up_by_itself_or_early(prolific, approved):
    attempt = lose_payment(prolific, approved)
    with pytest.raises(Refusal, match="Look again in 15 minutes"):
        settle_by_hand(approved, attempt, paid=False, by="admin")
    let_time_pass()
    checked(approved)
    assert states(bonus="thanks") == {"sent": 2}
    for deed in (quote_bonuses, unfollow):
        with pytest.raises(Refusal, match=f"Attempt {attempt}"):
            deed(approved)


def test_an_earlier_bonus_of_the_same_size_doesnt_settle_a_lost_one(prolific, approved):
    for name in ("ann", "bob"):
        prolific.give_bonus(prolific.of(name), 50)
    checked(approved)
    withhold_from(approved, ["ann", "bob"], False)
    assert "bonuses to ann, bob that weren't sent" in " ".join(quote_bonuses(approved).notes)
    lose_payment(prolific, approved)
    checked(approved)
    assert states(bonus="thanks") == {"sent": 2}


def test_whoever_a_batch_missed_is_not_called_paid_and_is_paid_alone(prolific, campaign):
    publish(save_campaign(campaign, quota=25))
    finish(prolific, campaign, *(names := [f"p{number}" for number in range(25)]))
    add_bonus(campaign, "thanks", Decimal("0.50"))
    attempt = lose_payment(prolific, campaign)
    for name in set(names) - {"p7"}:
        prolific.give_bonus(prolific.of(name), 50)
    checked(campaign)
    assert states(bonus="thanks") == {"paid": 24, "sent": 1}
    assert Spending.objects.get(pk=attempt).examples == "p7"
    let_time_pass()
    settle_by_hand(campaign, attempt, paid=False, by="admin")
    assert Spending.objects.get(pk=attempt).state == "partly"
    confirm(quote_bonuses(campaign))
    assert ledger() == prolific.paid() == {(name, "bonus"): 50 for name in names}


def test_an_owners_word_settles_once_and_frees_nothing_that_shows(prolific, approved):
    attempt = lose_payment(prolific, approved)
    cost = prolific.study_cost({"is_projected": "true"}, approved.study_id)
    prolific.study_cost = lambda *_: cost  # The study's sum lags, so a usual check misses Bob.
    prolific.give_bonus(prolific.of("bob"), 50)
    let_time_pass()
    settle_by_hand(approved, attempt, paid=False, by="admin")
    with pytest.raises(Refusal, match="already settled: partly done"):
        settle_by_hand(approved, attempt, paid=True, by="colleague")
    assert states(bonus="thanks") == {"paid": 1, "due": 1}
    assert Spending.objects.first().settled_by == "admin"


def test_a_bonus_that_shows_after_it_was_given_up_is_not_paid_again(prolific, approved):
    attempt = lose_payment(prolific, approved)
    let_time_pass()
    settle_by_hand(approved, attempt, paid=False, by="admin")
    prolific.give_bonus(prolific.of("bob"), 50)
    confirm(quote_bonuses(approved))
    assert ledger() == prolific.paid() == ALL


def test_after_a_restore_a_paid_bonus_goes_by_neither_way_again(prolific, approved):
    confirm(quote_bonuses(approved))
    Spending.objects.filter(kind="bonuses").delete()
    Payment.objects.filter(bonus="thanks").update(state="due")
    assert "theirs here are withheld" in " ".join(StudyOverview(checked(approved)).cautions)
    assert not make_payouts(approved, bonus=True)
    with pytest.raises(Refusal, match="No bonus is due"):
        quote_bonuses(approved)
    assert ledger() == prolific.paid() == ALL


def test_a_pasted_file_becomes_paid_and_is_not_handed_out_again(prolific, approved):
    (file,) = make_payouts(approved, bonus=True)
    hand_out(file)
    prolific.give_bonus(prolific.of("ann"), 50)
    checked(approved)
    assert (ledger(), hand_out(file)) == (prolific.paid(), "bob,0.50\n")
    for name in ("ann", "bob"):
        prolific.give_bonus(prolific.of(name), 50)
    checked(approved)
    assert ledger() == prolific.paid() == ALL | {("ann", "bonus"): 100}
    prolific.calls.clear()
    checked(approved)
    assert "get_submission" not in prolific.calls


def test_bonuses_that_prolific_reads_as_another_sum_are_not_offered(prolific, approved):
    prolific._priced = lambda cents: (cents * 100, 0, 0)
    with pytest.raises(Refusal, match=r"as 100.00 in all, not 1.00"):
        quote_bonuses(approved)


def test_an_erased_persons_id_stays_until_their_bonus_is_settled(prolific, approved):
    attempt = lose_payment(prolific, approved)
    assert erase_by_id("ann").id_kept_for_pay
    let_time_pass()
    settle_by_hand(approved, attempt, paid=False, by="admin")
    confirm(quote_bonuses(approved))
    assert ledger() == prolific.paid() == ALL
    assert not erase_by_id("ann").id_kept_for_pay


def test_a_bonus_in_another_currency_is_left_out(prolific, approved):
    save_campaign(approved, currency="USD")
    add_bonus(approved, "dollars", Decimal(3))
    quote = quote_bonuses(approved)
    assert "Left out: 2 in another currency than Prolific's GBP." in quote.notes
    confirm(quote)
    assert ledger() == prolific.paid() == ALL


def test_a_lost_batch_holds_back_the_rest_and_isnt_taken_for_the_first(
    prolific, approved, monkeypatch
):
    monkeypatch.setattr(bonuses, "MOST_BONUSES", 1)
    finish(prolific, approved, "cy")
    add_bonus(approved, "thanks", Decimal("0.50"))
    prolific.fail("pay_bonuses", "pass")
    prolific.fail("pay_bonuses", 502)
    with pytest.raises(Refusal, match="sent for the first 1 "):
        confirm(quote_bonuses(approved))
    assert states(bonus="thanks") == {"paid": 1, "sent": 1, "due": 1}
    assert ledger() == prolific.paid()


@pytest.mark.slow
@pytest.mark.once
def test_a_large_study_is_paid_within_prolifics_limits(prolific, campaign):
    publish(save_campaign(campaign, quota=1_050))
    finish(prolific, campaign, *(f"p{number}" for number in range(1_050)))
    confirm(quote_approval(campaign))
    add_bonus(campaign, "thanks", Decimal("0.29"))
    confirm(quote_bonuses(campaign))
    assert (prolific.calls.count("bulk_approve"), prolific.calls.count("pay_bonuses")) == (2, 6)
    assert ledger() == prolific.paid() and len(prolific.payments) == 2_100

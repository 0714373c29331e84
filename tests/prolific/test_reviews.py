"""Approving, rejecting and asking to return, with the ledger equal to what Prolific paid."""

from datetime import timedelta
from decimal import Decimal
from functools import partial

import pytest

from acquisition.models import Contributor, Payment, Spending, Visit
from acquisition.models.studies import POLL
from acquisition.services.campaigns.setup import save_campaign
from acquisition.services.payments.earnings import record_adjustment
from acquisition.services.payments.ledger import add_bonus, make_payouts, set_withheld
from acquisition.services.studies import reviews as reviewing
from acquisition.services.studies.bonuses import quote_bonuses
from acquisition.services.studies.drafts import unfollow
from acquisition.services.studies.overview import StudyOverview
from acquisition.services.studies.recruitment import stop_study
from acquisition.services.studies.reviews import ask_to_return, quote_approval, reject
from acquisition.services.studies.spendings import spend
from acquisition.services.visits.submissions import reconcile
from loomcore.messages.refusal import Refusal
from loomcore.models import Job
from tests.campaigns.crowd import STEPS
from tests.prolific.running import (
    WHY,
    arrive,
    at_once,
    checked,
    confirm,
    finish,
    ledger,
    let_time_pass,
    publish,
    states,
)
from tests.support.data import source

BOTH = {("ann", "reward"): 60, ("bob", "reward"): 60}


@pytest.fixture
def finished(prolific, live):
    finish(prolific, live, "ann", "bob")
    return live


def reward_of(name):
    return Payment.objects.get(visit__contributor__platform_id=name, bonus="")


def test_only_rewards_that_are_due_are_approved_together(prolific, finished):
    set_withheld(finished, reward_of("bob").pk, True)
    for name, code in (("cy", finished.no_consent_code), ("di", "guess")):
        prolific.start(name)
        prolific.complete(name, code)
    waiting = reviewing.under_review(checked(finished))
    doubts = ["", "Their reward is withheld", "Did not consent", "Never started here"]
    assert [one.doubt for one in waiting] == doubts
    first = waiting[0].submission
    assert first.deadline - first.completed_at == timedelta(days=21)
    assert confirm(quote_approval(finished)) == "Approve 1 submission, for £0.84: done."
    assert ledger() == prolific.paid() == {("ann", "reward"): 60}
    with pytest.raises(Refusal, match="Review the other 3 one by one"):
        quote_approval(finished)
    confirm(quote_approval(finished, ["bob", prolific.of("bob")["id"]]))
    assert ledger() == prolific.paid() == BOTH


def test_a_reward_for_work_that_was_never_finished_here_is_in_the_ledger(prolific, live):
    save_campaign(live, reward=Decimal("0.85"))
    ann = arrive(prolific, live, "ann").start()
    prolific.start("nameless")
    for name in ("ann", "nameless"):
        prolific.complete(name, "guess")
    confirm(quote_approval(live, ["ann", "nameless"]))
    assert sorted(ledger().values()) == sorted(prolific.paid().values()) == [60, 60]
    assert not Contributor.objects.filter(platform_id__contains="nameless").exists()
    assert add_bonus(live, "thanks", Decimal(1)) == 0
    assert ann.send(step=STEPS).code
    checked(live)
    assert states() == {"paid": 2}


def test_someone_who_finished_but_timed_out_is_named_and_followed_up(prolific, live):
    arrive(prolific, live, "ann").finish()
    prolific.leave("ann", "TIMED-OUT")
    stop_study(live)
    Job.objects.all().delete()
    assert "A reward is due to ann" in " ".join(StudyOverview(checked(live)).cautions)
    assert Job.objects.filter(kind=POLL).exists()
    prolific.approve(prolific.of("ann"))
    assert not StudyOverview(checked(live)).cautions
    assert ledger() == prolific.paid() == {("ann", "reward"): 60}


def test_a_second_study_changes_nothing_for_the_people_of_the_first(prolific, finished):
    confirm(quote_approval(finished, ["ann"]))
    unfollow(finished)
    publish(finished)
    for name in ("ann", "bob"):
        assert arrive(prolific, finished, name).at == "done"
        prolific.leave(name)
    prolific.adjust(90)
    checked(finished)
    export = f"Submission id,Participant id,Status\n{prolific.of('bob')['id']},bob,RETURNED\n"
    reconcile(finished, source(export))
    assert not Visit.objects.exclude(left_out="").exists()
    assert (ledger(), states()) == (prolific.paid(), {"paid": 1, "due": 1})


def test_flags_that_nobody_has_reviewed_are_mentioned(prolific, finished):
    reward_of("bob").visit.assignments.update(flags=[{"kind": "fast", "reason": "Too fast."}])
    assert "Flagged answers of 1 of them have not been reviewed." in quote_approval(finished).notes
    assert len(quote_approval(finished, ["ann"]).notes) == 1


def test_a_confirmation_holds_for_the_people_shown_only(prolific, finished):
    shown = quote_approval(finished)
    prolific.leave("bob")
    finish(prolific, finished, "cy")
    fresh = quote_approval(finished)
    assert fresh.total == shown.total
    with pytest.raises(Refusal, match="has changed"):
        spend(fresh, shown.seal, "admin")
    assert not prolific.paid()


def test_colleagues_at_the_same_moment_send_one_approval(prolific, finished):
    assert at_once(*(partial(confirm, quote_approval(finished)) for _ in range(3))) == 1
    assert prolific.calls.count("bulk_approve") == 1
    assert ledger() == prolific.paid() == BOTH


def test_a_reward_goes_by_a_file_or_by_the_api(prolific, finished):
    prolific.is_slow = True
    confirm(quote_approval(finished, ["ann"]))
    shown = quote_approval(finished)
    (file,) = make_payouts(finished, bonus=False)
    assert list(file.payments.all()) == [reward_of("bob")]
    with pytest.raises(Refusal, match="has changed"):
        confirm(shown)
    for name in ("ann", "bob"):
        with pytest.raises(Refusal, match="takes one way only"):
            quote_approval(finished, [name])
    assert (ledger(), states()) == ({}, {"sent": 1, "filed": 1})


@pytest.mark.slow
@pytest.mark.parametrize("how", [400, 429, 500, "drop"])
@pytest.mark.parametrize("is_slow", [False, True])
def test_the_ledger_equals_prolifics_after_a_failed_approval(prolific, finished, how, is_slow):
    prolific.is_slow = is_slow
    prolific.fail("bulk_approve", how, takes_effect=is_slow and how in (500, "drop"))
    with pytest.raises(Refusal):
        confirm(quote_approval(finished))
    assert states() == {"due" if how in (400, 429) else "sent": 2}
    assert ledger() == prolific.paid() == {}
    prolific.is_slow = False
    prolific.catch_up()
    let_time_pass()
    checked(finished)
    assert ledger() == prolific.paid()
    if not prolific.paid():
        confirm(quote_approval(finished))
    assert ledger() == prolific.paid() == BOTH
    assert not Spending.objects.filter(state__in=Spending.UNSETTLED).exists()


def test_approvals_go_in_batches_and_stop_at_the_first_failure(prolific, finished, monkeypatch):
    monkeypatch.setattr(reviewing, "MOST_APPROVALS", 1)
    finish(prolific, finished, "cy")
    prolific.fail("bulk_approve", "pass")
    prolific.fail("bulk_approve", 429)
    with pytest.raises(Refusal, match="sent for the first 1 "):
        confirm(quote_approval(finished))
    assert (ledger(), states()) == (prolific.paid(), {"paid": 1, "due": 2})


def test_what_prolific_approves_by_itself_reaches_the_ledger(prolific, finished):
    prolific.approve(prolific.of("ann"))
    checked(finished)
    assert ledger() == prolific.paid() == {("ann", "reward"): 60}


def test_a_higher_promise_is_told_and_its_rest_stays_due(prolific, live):
    save_campaign(live, reward=Decimal("0.85"))
    finish(prolific, live, "ann")
    quote = quote_approval(live)
    assert "promised £0.85 to 1 of them" in " ".join(quote.notes)
    confirm(quote)
    assert ledger() == prolific.paid() == {("ann", "reward"): 60}
    confirm(quote_bonuses(live))
    assert ledger() == prolific.paid() == {("ann", "reward"): 60, ("ann", "bonus"): 25}


def test_an_adjustment_on_prolific_reaches_the_ledger(prolific, finished):
    confirm(quote_approval(finished, ["ann"]))
    prolific.adjust(90)
    confirm(quote_approval(finished))
    assert ledger() == prolific.paid() == dict.fromkeys(BOTH, 90)


@pytest.mark.parametrize(("reward", "rest"), [(70, 15), (85, 0), (90, 0)])
@pytest.mark.parametrize("is_reported", [True, False])
def test_an_adjustment_takes_the_place_of_the_rest(prolific, live, reward, rest, is_reported):
    save_campaign(live, reward=Decimal("0.85"))
    finish(prolific, live, "ann", "bob")
    confirm(quote_approval(live, ["ann"]))
    if is_reported:
        prolific.adjust(reward)
    else:
        record_adjustment(live, Decimal(reward) / 100, "GBP")
    confirm(quote_approval(live))
    assert ledger() == dict.fromkeys(BOTH, reward)
    due = Payment.objects.filter(state="due").values_list("amount", flat=True)
    assert [amount * 100 for amount in due] == ([rest, rest] if rest else [])


def test_an_export_that_comes_before_a_check_leaves_no_wrong_amount(prolific, live):
    save_campaign(live, reward=Decimal("0.50"))
    finish(prolific, live, "ann")
    prolific.approve(prolific.of("ann"))
    reconcile(live, source("Participant id,Status\nann,APPROVED\n"))
    checked(live)
    assert ledger() == prolific.paid() == {("ann", "reward"): 60}


def test_a_recorded_adjustment_is_not_paid_again_as_a_bonus(prolific, finished):
    record_adjustment(finished, Decimal("0.90"), "GBP")
    confirm(quote_approval(finished))
    assert (states(), reward_of("ann").amount) == ({"paid": 2}, Decimal("0.90"))


def test_a_rejection_needs_a_category_and_a_reason_and_is_sent_once(prolific, finished):
    with pytest.raises(Refusal, match="has 9 characters"):
        reject(finished, "ann", "LOW_EFFORT", "Too lazy." + " " * 100)
    with pytest.raises(Refusal, match="Choose from: BAD_CODE"):
        reject(finished, "ann", "LAZY", WHY)
    prolific.fail("transition_submission", 502, takes_effect=True)
    reject(finished, "ann", "FAILED_CHECK", WHY)
    with pytest.raises(Refusal, match="may have been decided"):
        reject(finished, "ann", "FAILED_CHECK", WHY)
    assert prolific.messages == [("ann", WHY)]
    assert (reward_of("ann").state, reward_of("ann").visit.left_out) == ("cancelled", "rejected")


def test_a_person_is_asked_once_to_return_and_isnt_approved_meanwhile(prolific, finished):
    prolific.fail("request_return", 429)
    prolific.fail("request_return", 500, takes_effect=True)
    with pytest.raises(Refusal, match="too many calls"):
        ask_to_return(finished, "ann", "Withdrew consent")
    ask_to_return(finished, "ann", "Withdrew consent")
    with pytest.raises(Refusal, match="already been asked"):
        ask_to_return(finished, "ann", "Withdrew consent")
    assert prolific.messages == [("ann", "Withdrew consent")]
    confirm(quote_approval(finished))
    prolific.leave("ann")
    checked(finished)
    assert ledger() == prolific.paid() == {("bob", "reward"): 60}
    assert reward_of("ann").visit.left_out == "withdrawn"

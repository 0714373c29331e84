from decimal import Decimal

import pytest
from django.db import transaction
from hypothesis import example, given, settings
from hypothesis import strategies as st

from acquisition.models import Contributor, Item, Payment, Visit
from acquisition.services.campaigns.costs import estimate, people_needed
from acquisition.services.campaigns.places import hold_items
from acquisition.services.campaigns.progress import progress
from acquisition.services.campaigns.setup import create_campaign
from acquisition.services.payments import ledger
from acquisition.services.visits import submissions
from loomcore.messages.refusal import Refusal
from tests.campaigns.crowd import STEPS, Person, campaign_of
from tests.campaigns.paying import files, finished
from tests.support.data import erase_by_id, source

pytestmark = pytest.mark.django_db

EXPORT = """\
Submission id,Participant id,Status,Completion code,Age
session-ann,ann,APPROVED,X,31
session-bob,bob,TIMED-OUT,,44
session-cy,cy,AWAITING REVIEW,X,27
other,dee,AWAITING REVIEW,X,52
session-ghost,ghost,AWAITING REVIEW,NOCODE,19
session-gone,gone,RETURNED,,60
"""


def test_the_estimate_has_the_fee_and_the_hourly_pay():
    campaign = create_campaign("c", "steps", "abcd", quota=25, tasks_each=2, platform="prolific")
    assert (campaign.minutes, campaign.reward) == (7, Decimal("1.05"))
    assert str(estimate(campaign)).startswith(
        "About £69.98 for 50 people: £52.50 in rewards, at £9"
    )


@settings(max_examples=40)
@example("pair", 8, 3, [0] * 12)
@given(
    st.sampled_from(["steps", "pair"]),
    st.integers(1, 9),
    st.integers(1, 5),
    st.lists(st.integers(0, 5), min_size=1, max_size=14),
)
def test_the_estimate_counts_the_people_who_are_really_let_in(task, tasks_each, quota, taken):
    with transaction.atomic():
        limits = {"tasks_each": tasks_each, "quota": quota, "attention_checks": 0}
        campaign = create_campaign("c", task, ["tea"], **limits)
        scenario = campaign.scenarios.get()
        for start in ([0] * len(taken), taken):
            campaign.items.all().delete()
            Item.objects.bulk_create(
                Item(campaign=campaign, scenario=scenario, key=key, taken=places)
                for key, places in enumerate(start)
            )
            let_in = len(list(iter(lambda: hold_items(campaign), [])))
            assert people_needed(campaign, [quota - places for places in start]) == let_in
            assert any(start) or estimate(campaign).people == let_in
        transaction.set_rollback(True)


def test_a_draft_of_12_items_8_tasks_and_quota_3_needs_6_people():
    campaign = create_campaign("c", "pair", ["tea"], items_each=12, tasks_each=8, quota=3)
    assert (estimate(campaign).people, estimate(campaign).rewards) == (6, 6 * campaign.reward)


def test_each_reward_is_in_one_approval_file():
    campaign = finished("ann", "bob")
    Person(campaign, "unfinished").start()
    assert files(campaign) == ["ann\nbob\n"]
    assert files(campaign) == []
    Person(campaign, "cy").finish()
    assert files(campaign) == ["cy\n"]


def test_a_reissued_session_id_pays_each_person_once():
    campaign = finished("ann")
    Person(campaign, "left", SESSION_ID="reissued").start()
    Person(campaign, "bob", SESSION_ID="reissued").finish()
    assert Person(campaign, "ann", SESSION_ID="new").at == "done"
    ledger.add_bonus(campaign, "thanks", Decimal(1))
    assert files(campaign) + files(campaign, True) == ["ann\nbob\n", "ann,1.00\nbob,1.00\n"]


def test_a_bonus_is_added_once_and_summed_for_each_person():
    campaign = finished("ann", "bob")
    assert ledger.add_bonus(campaign, "Top-up", Decimal("0.10")) == 2
    assert ledger.add_bonus(campaign, " top-up", Decimal("0.10")) == 0
    ledger.add_bonus(campaign, "care", Decimal("0.20"), ["bob"])
    assert files(campaign, True) == ["ann,0.10\nbob,0.30\n"]
    assert files(campaign, True) == []


@pytest.mark.parametrize(
    ("amount", "ids"), [("0", []), ("NaN", []), ("0.005", []), ("500", []), ("1", ["stranger"])]
)
def test_a_doubtful_bonus_is_refused(amount, ids):
    with pytest.raises(Refusal):
        ledger.add_bonus(finished("ann"), "thanks", Decimal(amount), ids)


def test_a_bonus_for_all_goes_to_those_who_get_their_reward():
    campaign = campaign_of(platform="prolific", attention_checks=1)
    for name in ("forgiven", "failed"):
        Person(campaign, name).start().send(step=STEPS, check="wrong")
    forgiven = Payment.objects.get(visit__contributor__platform_id="forgiven", state="withheld")
    ledger.set_withheld(campaign, forgiven.pk, False)
    ledger.add_bonus(campaign, "thanks", Decimal(1))
    assert files(campaign, True) == ["forgiven,1.00\n"]


def test_a_bonus_by_id_needs_an_answer_and_can_pay_for_part_of_returned_work():
    campaign = campaign_of(scenarios="ab", tasks_each=2, platform="prolific")
    Person(campaign, "half").start().send(step=STEPS)
    Person(campaign, "idle").start()
    submissions.reconcile(campaign, source("Participant id,Status\nhalf,RETURNED\n"))
    with pytest.raises(Refusal, match=r"gave no answer, so they get no bonus: idle\.$"):
        ledger.add_bonus(campaign, "part", Decimal(1), ["half", "idle"])
    ledger.add_bonus(campaign, "part", Decimal(1), ["half"])
    submissions.reconcile(campaign, source("Participant id,Status\nhalf,REJECTED\n"))
    assert files(campaign, True) == ["half,1.00\n"]


def test_a_payment_is_sent_or_filed_but_never_both():
    campaign = finished("ann", "bob")
    ann, bob = Payment.objects.order_by("id").values_list("id", flat=True)
    assert [one.pk for one in ledger.take_for_sending(campaign, [ann])] == [ann]
    assert files(campaign) == ["bob\n"]
    assert ledger.take_for_sending(campaign, [ann, bob]) == []
    ledger.settle_sent(campaign, [ann, bob], paid=False)
    assert files(campaign) == ["ann\n"]


def test_counts_and_file_labels_follow_an_erasure():
    campaign = finished("ann", "bob")
    files(campaign)
    erase_by_id("bob")
    (file,) = ledger.pay_files(campaign)
    assert (file.people, file.total, ledger.hand_out(file.payout)) == (1, "£0.60", "ann\n")
    assert (progress(campaign).finished, progress(campaign).scenarios[0].excluded) == (1, 0)
    assert ledger.totals(campaign)["filed"] == "£1.20"


def test_someone_from_a_plain_link_is_still_paid_by_reference_after_erasure():
    campaign = campaign_of()
    Person(campaign, "").finish()
    erase_by_id(reference := Contributor.objects.get().pseudonym)
    assert files(campaign) == [f"{reference}\n"]


def test_a_withheld_payment_waits_and_a_filed_one_never_comes_due_again():
    campaign = finished("ann")
    payment = Payment.objects.get().pk
    ledger.set_withheld(campaign, payment, True)
    assert files(campaign) == []
    ledger.set_withheld(campaign, payment, False)
    assert files(campaign) == ["ann\n"]
    ledger.set_withheld(campaign, payment, False)
    assert files(campaign) == []


def test_prolifics_export_settles_the_approved_and_names_each_difference():
    campaign = finished("ann", "bob", "cy", "dee", "eve")
    result = submissions.reconcile(campaign, source(EXPORT))
    assert result.differences == {
        submissions.NOT_SUBMITTED.format(status="timed out"): ["bob"],
        submissions.OTHER_SESSION: ["dee"],
        submissions.NO_WORK: ["ghost"],
        submissions.NOT_LISTED: ["eve"],
    }
    assert files(campaign) == ["bob\ncy\ndee\neve\n"]
    saved = source(f"Pilot\n\n{EXPORT}".replace(",", ";").encode("utf-16"))
    assert submissions.reconcile(campaign, saved).differences[submissions.STILL_AWAITING] == ["cy"]


def test_another_file_is_refused_and_changes_nothing():
    with pytest.raises(Refusal, match='line 1: The column "status" is missing'):
        submissions.reconcile(finished("ann"), source(EXPORT.replace("Status", "State")))
    assert Visit.objects.get().platform_status == ""

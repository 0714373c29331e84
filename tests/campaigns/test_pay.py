from decimal import Decimal

import pytest

from acquisition.campaigns import ledger, reconciling, submissions
from acquisition.campaigns.costs import estimate
from acquisition.campaigns.setting_up import create_campaign
from acquisition.models import Payment, Visit
from loomcore.refusal import Refusal
from tests.campaigns.crowd import Person, campaign_of
from tests.support.data import source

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


def finished(*names):
    campaign = campaign_of(platform="prolific")
    for name in names:
        Person(campaign, name).finish()
    return campaign


def files(campaign, bonus=False):
    return [ledger.hand_out(one) for one in ledger.make_payouts(campaign, bonus=bonus)]


def test_the_estimate_has_the_fee_and_the_hourly_pay():
    campaign = create_campaign("c", "steps", "abcd", quota=25, tasks_each=2, platform="prolific")
    assert (campaign.minutes, campaign.reward) == (7, Decimal("1.05"))
    assert str(estimate(campaign)).startswith(
        "About £69.98 for 50 people: £52.50 in rewards, at £9"
    )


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
    result = reconciling.reconcile(campaign, source(EXPORT))
    assert result.differences == {
        submissions.NOT_SUBMITTED.format(status="timed out"): ["bob"],
        submissions.OTHER_SESSION: ["dee"],
        submissions.NO_WORK: ["ghost"],
        submissions.NOT_LISTED: ["eve"],
    }
    assert files(campaign) == ["bob\ncy\ndee\neve\n"]
    saved = source(f"Pilot\n\n{EXPORT}".replace(",", ";").encode("utf-16"))
    assert reconciling.reconcile(campaign, saved).differences[submissions.STILL_AWAITING] == ["cy"]


def test_another_file_is_refused_and_changes_nothing():
    with pytest.raises(Refusal, match='line 1: The column "status" is missing'):
        reconciling.reconcile(finished("ann"), source(EXPORT.replace("Status", "State")))
    assert Visit.objects.get().platform_status == ""

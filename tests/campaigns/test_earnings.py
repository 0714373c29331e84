"""Pay by the hour, and making up too little."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django.db.models import F

from acquisition.models import Visit
from acquisition.services.campaigns.progress import progress
from acquisition.services.campaigns.setup import create_campaign, save_campaign, warnings_for
from acquisition.services.payments import ledger
from acquisition.services.payments.earnings import earnings, record_adjustment, top_up
from loomcore.messages.refusal import Refusal
from tests.campaigns.crowd import Person, campaign_of
from tests.campaigns.paying import files, finished

pytestmark = pytest.mark.django_db


def after_twelve_minutes(campaign):
    Visit.objects.update(started_at=F("answered_at") - timedelta(minutes=12))
    return earnings(campaign, progress(campaign).median_seconds)


def test_a_top_up_ends_the_warning_and_a_second_adds_nothing():
    campaign = finished("ann", "bob")
    ledger.add_bonus(campaign, "care", Decimal("0.25"), ["bob"])
    earned = after_twelve_minutes(campaign)
    assert (earned.hourly, earned.lacking) == ("£3.00 to £4.25", "£0.95")
    assert (top_up(campaign), top_up(campaign)) == (2, 0)
    earned = after_twelve_minutes(campaign)
    assert (earned.hourly, earned.underpaid) == ("£6.00", [])
    assert files(campaign, True) == ["ann,0.60\nbob,0.60\n"]


def test_a_longer_median_needs_a_second_top_up():
    campaign = finished("ann")
    after_twelve_minutes(campaign)
    top_up(campaign)
    Visit.objects.update(started_at=F("answered_at") - timedelta(minutes=13))
    assert top_up(campaign) == 1
    assert files(campaign, True) == ["ann,0.70\n"]


def test_raising_the_reward_still_shows_those_who_came_before_as_underpaid():
    campaign = save_campaign(finished("ann"), reward=Decimal(2))
    Person(campaign, "bob").finish()
    assert after_twelve_minutes(campaign).hourly == "£3.00 to £10.00"
    top_up(campaign)
    assert files(campaign, True) == ["ann,0.60\n"]


def test_pounds_and_dollars_never_share_a_sum_or_a_file():
    campaign = save_campaign(finished("ann"), currency="USD", reward=Decimal(1))
    Person(campaign, "bob").finish()
    ledger.add_bonus(campaign, "thanks", Decimal("0.10"))
    assert after_twelve_minutes(campaign).lacking == "£0.60 + $0.50"
    top_up(campaign)
    assert files(campaign) == ["ann\n", "bob\n"]
    assert files(campaign, True) == ["ann,0.60\n", "ann,0.10\nbob,0.60\n"]
    labels = [(one.payout.file_name[-7:], one.total) for one in ledger.pay_files(campaign)]
    assert labels[:2] == [("USD.csv", "$0.70"), ("GBP.csv", "£0.60")]


def test_an_adjustment_raises_the_rewards_adds_no_bonus_and_can_be_corrected():
    campaign = finished("ann", "bob")
    assert record_adjustment(campaign, Decimal(120), "GBP") == 2
    record_adjustment(campaign, Decimal("1.20"), "GBP")
    assert (after_twelve_minutes(campaign).hourly, files(campaign, True)) == ("£6.00", [])
    record_adjustment(campaign, Decimal("0.01"), "GBP")
    assert ledger.totals(campaign)["due"] == "£1.20"
    with pytest.raises(Refusal, match="The reward is NaN"):
        record_adjustment(campaign, Decimal("NaN"), "GBP")
    with pytest.raises(Refusal, match="GBP"):
        record_adjustment(campaign, Decimal(1), "pounds")


def test_volunteers_are_not_underpaid():
    campaign = campaign_of(reward=Decimal(0))
    Person(campaign).finish()
    assert after_twelve_minutes(campaign).underpaid == []


def test_connect_is_held_to_its_own_minimum():
    terms = {"platform": "connect", "currency": "USD", "minutes": 12}
    enough = create_campaign("enough", "steps", "a", reward=Decimal("1.50"), **terms)
    too_little = create_campaign("too little", "steps", "a", reward=Decimal("1.49"), **terms)
    assert "an hour" not in " ".join(warnings_for(enough))
    assert "$7.50 an hour, the least that CloudResearch" in " ".join(warnings_for(too_little))
    campaign = campaign_of(reward=Decimal("1.40"), **terms)
    Person(campaign, "", participantId="ann").finish()
    assert after_twelve_minutes(campaign).lacking == "$0.10"

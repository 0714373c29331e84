"""Publishing, pausing, stopping and adding places, with the campaign kept in line."""

from functools import partial

import pytest

from acquisition.models import Campaign, Spending
from acquisition.services.campaigns.setup import delete_campaign, pause_campaign, save_campaign
from acquisition.services.inclusion import review_answers
from acquisition.services.studies.drafts import create_draft, update_draft
from acquisition.services.studies.overview import StudyOverview
from acquisition.services.studies.recruitment import (
    change_campaign,
    pause_study,
    quote_places,
    quote_publishing,
    resume_study,
    stop_study,
)
from acquisition.services.studies.spendings import spend
from acquisition.services.studies.terms import places_missing
from loomcore.messages.refusal import Refusal
from tests.campaigns.crowd import STEPS
from tests.prolific.running import arrive, at_once, checked, confirm, finish, let_time_pass, publish


def exclude(campaign, name):
    review_answers(
        campaign.assignments.filter(visit__contributor__platform_id=name), included=False
    )


def test_the_campaign_is_open_and_the_attempt_on_record_before_prolific_publishes(
    prolific, campaign
):
    create_draft(campaign)
    quote, seen = quote_publishing(campaign), []
    assert quote.rows == [("4 places at £0.60", "£2.40"), ("Fees and tax", "£0.96")]

    def look(call):
        if call == "transition_study":
            at_once(
                lambda: seen.append((Campaign.objects.get().state, Spending.objects.get().state))
            )

    prolific.on_call = look
    assert confirm(quote) == "Publish the study, for £3.36: done."
    assert (seen, prolific.balance) == ([("open", "unknown")], 1_000_000 - 336)


def test_a_price_that_has_changed_is_not_paid(prolific, campaign):
    create_draft(campaign)
    shown = quote_publishing(campaign)
    update_draft(campaign, places=3)
    with pytest.raises(Refusal, match="has changed since it was shown"):
        spend(quote_publishing(campaign), shown.seal, "admin")
    assert prolific.study["status"] == "UNPUBLISHED"


def test_too_little_money_leaves_a_draft_and_uses_up_the_confirmation(prolific, campaign):
    create_draft(campaign)
    prolific.balance, quote = 100, quote_publishing(campaign)
    with pytest.raises(Refusal, match=r"too little money\. This attempt spent nothing"):
        confirm(quote)
    assert (checked(campaign).is_draft, campaign.state) == (True, "draft")
    prolific.balance = 1_000
    with pytest.raises(Refusal, match="has changed"):
        confirm(quote)
    confirm(quote_publishing(campaign))
    assert prolific.study["status"] == "ACTIVE"


def test_publishing_without_a_reply_is_settled_from_the_record(prolific, campaign):
    create_draft(campaign)
    prolific.fail("transition_study", 502)
    prolific.fail("transition_study", "drop", takes_effect=True)
    with pytest.raises(Refusal, match="may have gone through"):
        confirm(quote_publishing(campaign))
    with pytest.raises(Refusal, match="doesn't show on Prolific yet"):
        quote_publishing(campaign)
    let_time_pass()
    assert confirm(quote_publishing(campaign)).endswith("done.")
    assert [one.state for one in Spending.objects.all()] == ["done", "failed"]


def test_those_who_have_a_place_can_finish_after_a_pause_and_a_stop(prolific, live):
    ann, bob = (arrive(prolific, live, name) for name in ("ann", "bob"))
    pause_study(live)
    pause_study(live)
    prolific.complete("ann", ann.finish().code)
    resume_study(live)
    prolific.fail("transition_study", 500, takes_effect=True)
    stop_study(live)
    assert (checked(live).status, live.state) == ("COMPLETED", "open")
    prolific.complete("bob", bob.finish().code)
    assert (checked(live).submissions.count(), live.state) == (2, "closed")
    with pytest.raises(Refusal, match="Only a paused study"):
        resume_study(live)


@pytest.mark.parametrize("change", ["pause", "close"])
def test_a_campaign_that_shuts_pauses_its_study(prolific, live, change):
    assert change_campaign(live, change) == "Its study is paused on Prolific."
    assert prolific.study["status"] == "PAUSED"
    assert "stays paused" in change_campaign(live, "open")


def test_if_prolific_is_down_the_owner_is_told_and_a_later_check_pauses(prolific, live):
    prolific.fail("get_study", 503, times=3)
    with pytest.raises(Refusal, match="is closed, but its study may still send people"):
        change_campaign(live, "close")
    assert (checked(live).status, live.state) == ("PAUSED", "closed")


def test_a_study_isnt_resumed_into_a_campaign_that_would_turn_its_people_away(prolific, live):
    pause_study(live)
    pause_campaign(live)
    save_campaign(live, study_id="other")
    with pytest.raises(Refusal, match="would be turned away"):
        resume_study(live)
    save_campaign(live, study_id=prolific.study["id"])
    resume_study(live)
    assert (checked(live).status, live.state) == ("ACTIVE", "open")


@pytest.mark.parametrize("status", ["RETURNED", "TIMED-OUT"])
def test_a_place_that_prolific_frees_is_free_here_at_the_next_check(prolific, live, status):
    finish(prolific, live, "ann", "bob", "cy")
    assert arrive(prolific, live, "di").start().at == "task"
    prolific.leave("di", status)
    assert places_missing(checked(live)) == 0
    assert arrive(prolific, live, "ed").start().send(step=STEPS).code == live.completion_code


def test_excluding_an_answer_offers_one_place_which_is_bought_once(prolific, live):
    finish(prolific, live, "ann", "bob", "cy", "di")
    with pytest.raises(Refusal, match="as many places as the campaign needs"):
        quote_places(live)
    exclude(live, "bob")
    assert places_missing(checked(live)) == 1
    quotes = [quote_places(live) for _ in range(3)]
    assert (quotes[0].action, quotes[0].total) == ("Add 1 place", "£0.84")
    assert at_once(*(partial(confirm, quote) for quote in quotes)) == 1
    assert (prolific.study["total_available_places"], prolific.study["status"]) == (5, "ACTIVE")
    finish(prolific, live, "ed")
    assert places_missing(checked(live)) == 0


def test_a_small_start_is_topped_up_but_never_beyond_the_campaigns_room(prolific, campaign):
    publish(campaign, places=1)
    with pytest.raises(Refusal, match="has room for 4"):
        quote_places(campaign, 4)
    prolific.fail("update_study", 504, takes_effect=True)
    assert confirm(quote_places(campaign)) == "Add 3 places, for £2.52: done."
    save_campaign(campaign, quota=2)
    assert "2 places more than" in " ".join(StudyOverview(checked(campaign)).cautions)


def test_places_after_a_stop_cost_those_that_were_left_too(prolific, live):
    finish(prolific, live, "ann", "bob")
    stop_study(live)
    save_campaign(live, quota=5)
    quote = quote_places(live, 1)
    assert [amount for _, amount in quote.rows] == ["£0.60", "£1.20", "£0.72"]
    confirm(quote)
    assert (checked(live).status, live.state) == ("ACTIVE", "open")


def test_no_place_is_offered_for_someone_who_declined_and_will_return(prolific, live):
    finish(prolific, live, "ann", "bob", "cy")
    prolific.start("di")
    prolific.complete("di", live.no_consent_code)
    assert places_missing(checked(live)) == 0


def test_a_study_that_ended_short_can_be_started_again(prolific, live):
    finish(prolific, live, "ann", "bob", "cy", "di")
    prolific.of("di")["status"] = "RETURNED"
    assert places_missing(checked(live)) == 1
    quote = quote_places(live)
    assert "has room for 1" in quote.notes[-1]
    confirm(quote)
    assert prolific.study["status"] == "ACTIVE"


def test_a_campaign_isnt_deleted_while_its_study_can_send_people(prolific, live):
    with pytest.raises(Refusal, match="Stop the study first"):
        delete_campaign(live)
    stop_study(live)
    delete_campaign(live)
    assert not Spending.objects.exists()

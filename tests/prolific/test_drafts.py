"""Creating a draft once, following a study, and settings that come to differ."""

from decimal import Decimal
from functools import partial

import pytest
from django.db.models import F

from acquisition.models import ProlificStudy
from acquisition.services.campaigns.setup import create_campaign, save_campaign
from acquisition.services.studies import drafts
from acquisition.services.studies.access import study_of
from acquisition.services.studies.drafts import create_draft, follow, unfollow, update_draft
from acquisition.services.studies.recruitment import quote_publishing, resume_study
from acquisition.services.studies.terms import disagreements
from loomcore.messages.refusal import Refusal
from tests.prolific.running import at_once, checked, confirm, finish


def by_hand(prolific, link, **fields):
    code = {"code": "HAND1", "code_type": "COMPLETED", "actions": [{"action": "MANUALLY_REVIEW"}]}
    study = {
        "name": "Tea",
        "description": "Write.",
        "external_study_url": link,
        "prolific_id_option": "url_parameters",
        "total_available_places": 4,
        "estimated_completion_time": 5,
        "reward": 110,
        "completion_codes": [code],
    }
    return prolific.create_study(study | fields)[1]["id"]


def test_the_draft_has_the_campaigns_terms_and_prolifics_price(prolific, campaign):
    save_campaign(campaign, instructions="Say <b>how</b> & why.\n\nBe brief.")
    project = f"https://app.prolific.com/researcher/workspaces/projects/{'a1' * 12}/active"
    study = create_draft(campaign, project=project, signed_link=True)
    sent = prolific.study
    assert (sent["external_study_url"], sent["project"]) == (campaign.link, "a1" * 12)
    assert sent["description"] == "<p>Say &lt;b&gt;how&lt;/b&gt; &amp; why.</p><p>Be brief.</p>"
    assert (sent["total_available_places"], sent["reward"]) == (4, 60)
    assert {
        x["code"]: (x["code_type"], x["actions"][0]["action"]) for x in sent["completion_codes"]
    } == {
        campaign.completion_code: ("COMPLETED", "MANUALLY_REVIEW"),
        campaign.no_consent_code: ("NO_CONSENT", "REQUEST_RETURN"),
        campaign.failed_check_code: ("FAILED_ATTENTION_CHECK", "MANUALLY_REVIEW"),
    }
    campaign.refresh_from_db()
    assert (campaign.study_id, campaign.signed_link, campaign.state) == (sent["id"], True, "draft")
    assert (study.cost, disagreements(study)) == (Decimal("3.36"), [])


def test_a_second_click_makes_no_second_study(prolific, campaign):
    assert at_once(*[partial(create_draft, type(campaign).objects.get()) for _ in range(3)])
    with pytest.raises(Refusal, match="already has the study"):
        create_draft(campaign)
    assert study_of(campaign).prolific_id == prolific.study["id"]


@pytest.mark.parametrize("how", [500, "drop", "garble"])
def test_a_draft_whose_reply_was_lost_is_found(prolific, campaign, how):
    prolific.fail("create_study", how, takes_effect=True)
    assert create_draft(campaign).prolific_id == prolific.study["id"]


def test_a_draft_that_cant_be_looked_for_at_once_is_found_later(prolific, campaign):
    prolific.fail("create_study", 502, takes_effect=True)
    prolific.fail("list_studies", "pass")
    prolific.fail("list_studies", 502, times=3)
    with pytest.raises(Refusal):
        create_draft(campaign)
    assert create_draft(campaign).prolific_id == prolific.study["id"]


def test_a_lost_request_is_repeated_only_once_it_would_have_shown(prolific, campaign):
    prolific.fail("create_study", 504)
    for _ in range(2):
        with pytest.raises(Refusal, match="Try again in two minutes"):
            create_draft(campaign)
    ProlificStudy.objects.update(requested_at=F("requested_at") - drafts.DRAFT_SHOWS_WITHIN)
    assert create_draft(campaign).prolific_id == prolific.study["id"]
    assert prolific.calls.count("create_study") == 2


def test_a_refused_draft_can_be_mended_at_once(prolific, campaign):
    prolific.may_sign_links = False
    with pytest.raises(Refusal, match="doesn't have the feature"):
        create_draft(campaign, signed_link=True)
    assert not create_draft(campaign).signed_link


@pytest.mark.parametrize("address", ["https://localhost:8000", "http://scripts.example.org"])
def test_real_people_are_sent_to_a_public_https_address_only(prolific, campaign, settings, address):
    create_draft(campaign)
    settings.PUBLIC_URL, settings.PROLIFIC_URL = address, prolific.url.replace("http", "https")
    other = create_campaign("other", "steps", ["making tea"], platform="prolific")
    for deed, whose in (
        (create_draft, other),
        (quote_publishing, campaign),
        (resume_study, campaign),
    ):
        with pytest.raises(Refusal, match="Set SCRIPTLOOM_PUBLIC_URL"):
            deed(whose)


def test_without_a_token_nothing_is_called_or_stored(prolific, campaign, monkeypatch):
    monkeypatch.delenv("SCRIPTLOOM_PROLIFIC_TOKEN")
    with pytest.raises(Refusal, match="Set SCRIPTLOOM_PROLIFIC_TOKEN"):
        create_draft(campaign)
    assert not prolific.calls and not ProlificStudy.objects.exists()


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"reward": Decimal("0.90")}, "promises £0.90, but Prolific pays £0.60"),
        ({"minutes": 3}, "says 3 min, and Prolific 4 min"),
        ({"completion_code": "NEW"}, "doesn't know the code NEW"),
        ({"study_id": "other"}, "admits the study other"),
        ({"signed_link": True}, "doesn't sign it"),
    ],
)
def test_a_draft_that_differs_is_published_only_once_updated(prolific, campaign, change, said):
    create_draft(campaign, title="My title")
    save_campaign(campaign, **change)
    with pytest.raises(Refusal, match=said):
        quote_publishing(campaign)
    update_draft(campaign)
    confirm(quote_publishing(campaign))
    assert (prolific.study["status"], prolific.study["name"]) == ("ACTIVE", "My title")


def test_a_workspace_in_another_currency_is_noticed_before_publishing(prolific, campaign):
    prolific.currency = "USD"
    create_draft(campaign)
    with pytest.raises(Refusal, match=r"promises £0.60, but Prolific pays \$0.60"):
        quote_publishing(campaign)
    follow(campaign, prolific.study["id"])
    assert quote_publishing(campaign).total == "$3.36"


def test_a_published_study_keeps_its_terms_and_the_campaign_can_take_them_back(prolific, live):
    save_campaign(live, reward=Decimal("0.80"), completion_code="NEW")
    assert len(disagreements(study_of(live))) == 2
    with pytest.raises(Refusal, match="is published"):
        update_draft(live)
    assert not disagreements(follow(live, live.study_id))


def test_a_study_made_by_hand_is_followed(prolific, campaign):
    study_id = by_hand(prolific, campaign.link)
    follow(campaign, f"https://app.prolific.com/researcher/workspaces/studies/{study_id}/")
    assert (campaign.study_id, campaign.completion_code) == (study_id, "HAND1")
    assert (campaign.reward, campaign.minutes) == (Decimal("1.10"), 5)
    prolific.transition_study({"action": "PUBLISH"}, study_id)
    assert checked(campaign).status == "PAUSED"  # Its campaign was a draft.
    resume_study(campaign)
    finish(prolific, campaign, "ann")
    assert checked(campaign).submissions.get().code_type == "COMPLETED"


def test_a_study_of_something_else_is_not_followed(prolific, campaign):
    with pytest.raises(Refusal, match="doesn't send people to pilot"):
        follow(campaign, by_hand(prolific, "https://survey.example.org/"))
    with pytest.raises(Refusal, match="Give the study's id"):
        follow(campaign, "../users/me")
    with pytest.raises(Refusal, match="Not found"):
        follow(campaign, "b2" * 12)
    assert not ProlificStudy.objects.exists()


def test_a_draft_deleted_on_prolific_can_be_replaced(prolific, campaign):
    create_draft(campaign)
    prolific.studies.clear()
    with pytest.raises(Refusal, match="Not found"):
        checked(campaign)
    unfollow(campaign)
    assert create_draft(campaign).campaign.study_id == prolific.study["id"]

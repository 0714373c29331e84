"""No way of deleting a scenario takes contributors' answers with it."""

import pytest
from django.db.models import ProtectedError

from acquisition.models import Assignment, Scenario, Sequence, Story
from acquisition.services.campaigns.setup import save_campaign
from acquisition.services.scenarios import delete_scenario, ensure_scenario
from loomcore.messages.refusal import Refusal
from tests.campaigns.crowd import Person, campaign_of

pytestmark = pytest.mark.django_db

SCENARIOS = "/admin/acquisition/scenario/"


def delete_through_the_pages(client, scenario):
    selected = {"action": "delete_selected", "_selected_action": scenario.pk, "post": "yes"}
    alone = client.post(f"{SCENARIOS}{scenario.pk}/delete/", {"post": "yes"})
    return [alone, client.post(SCENARIOS, selected)]


def test_a_scenario_that_was_taken_out_of_a_campaign_keeps_its_answers(admin_client):
    Person(campaign := campaign_of()).finish()
    tea = Scenario.objects.get()
    save_campaign(campaign, ["swimming"])
    for page in delete_through_the_pages(admin_client, tea):
        assert "answers would be lost" in page.text
    with pytest.raises(Refusal, match='answers from the campaign "pilot"'):
        delete_scenario(tea)
    with pytest.raises(ProtectedError):
        tea.delete()
    assert Assignment.objects.get().sequence == Sequence.objects.get()


def test_a_paid_story_keeps_the_scenario_that_it_was_moved_to(admin_client):
    Person(campaign_of("story", min_words=3)).start().send(story="I swam ten laps.")
    Story.objects.update(scenario=(swimming := ensure_scenario("swimming")))
    delete_through_the_pages(admin_client, swimming)
    assert Story.objects.get().scenario == swimming


def test_a_scenario_that_nobody_worked_on_can_go_once_it_is_taken_out(admin_client):
    campaign = campaign_of()
    tea = Scenario.objects.get()
    Person(save_campaign(campaign, ["swimming"])).finish()
    admin_client.post(f"{SCENARIOS}{tea.pk}/delete/", {"post": "yes"})
    assert Scenario.objects.get().name == "swimming"

import pytest
from django.test import Client

from tests.campaigns.crowd import Person, campaign_of
from tests.support.data import person_with, store

pytestmark = pytest.mark.django_db(transaction=True)

LISTS = [f"/admin/acquisition/{model}/" for model in ("scenario", "sequence", "story")]


@pytest.mark.parametrize("url", [*LISTS, "/admin/export/"])
def test_an_empty_page_tells_owners_how_to_fill_it(admin_client, client, url):
    assert "Start a campaign" in admin_client.get(url).text
    client.force_login(person_with("reviewer"))
    assert "Start a campaign" not in client.get(url).text


def test_a_search_without_a_match_does_not_call_the_list_empty(admin_client):
    store()
    assert "No sequence matches." in admin_client.get(LISTS[1], {"q": "zebra"}).text


def test_error_pages_lead_back_only_from_the_admin(client):
    client.force_login(person_with("read-only"))
    refused, missing = client.get("/admin/campaigns/"), client.get("/admin/nothing/")
    assert (refused.status_code, missing.status_code) == (403, 404)
    assert "Your role doesn't allow this" in refused.text
    assert "Go to the overview" in missing.text
    assert "/admin/" not in client.get("/nothing/").text
    assert "This form has expired" in Client(enforce_csrf_checks=True).post("/admin/login/").text
    assert "SCRIPTLOOM_PUBLIC_URL" in client.get("/admin/", headers={"host": "x.invalid"}).text


def test_the_pay_page_speaks_of_prolific_once_someone_came_from_there(admin_client):
    campaign = campaign_of(platform="link")
    pay = f"/admin/campaigns/{campaign.pk}/pay/"
    Person(campaign, name=None).finish()
    assert "Prolific" not in admin_client.get(pay).text
    Person(campaign).finish()
    assert "Compare with Prolific" in admin_client.get(pay).text

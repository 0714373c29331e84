"""Where a scenario's language comes from, and where it is shown and changed."""

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

import scriptloom
from acquisition.corpus.language_tags import language_tag
from acquisition.models import Scenario
from acquisition.services.campaigns.setup import save_campaign, warnings_for
from acquisition.services.languages import choose_language, languages_of, remember_language
from alignment.services.alignments import request_alignment
from alignment.services.overview import scenarios_to_align
from alignment.services.versions import current_script
from loomcore.messages.refusal import Refusal
from scriptloom.services.access import issue_token
from tests.campaigns.abroad import GERMAN, GERMAN_STORY, JAPANESE, table
from tests.campaigns.crowd import STEPS, Person, aligned_tea, campaign_of
from tests.support.data import person_with, run_jobs, store

pytestmark = pytest.mark.django_db

LIST = "/admin/acquisition/scenario/"


def language(name="tea"):
    scenario = Scenario.objects.get(name=name)
    return tuple(languages_of([scenario])[scenario.pk])


def answered(tag, sequences):
    campaign = campaign_of(scenarios=["tea"], name=tag, language=tag)
    for number, steps in enumerate(sequences):
        assert Person(campaign, f"{tag}{number}").finish(steps).at == "finished"
    return campaign


@pytest.mark.parametrize(
    ("given", "tag"),
    [
        (" DE ", "de"),
        ("pt_br", "pt-BR"),
        ("German", "de"),
        ("ZH-hant", "zh-Hant"),
        ("gsw", "gsw"),
        ("deu", "de"),
        ("eng-US", "en-US"),
    ],
)
def test_a_tag_is_read_as_people_type_it(given, tag):
    assert language_tag(given) == tag


@pytest.mark.parametrize("given", ["jp", "deutsch", "de,fr", "d", "de-", "<b>", "de-" + "a-" * 20])
def test_a_bad_tag_is_refused(given):
    with pytest.raises(Refusal, match=r"There is no language .* such as de"):
        scriptloom.induce(GERMAN, language=given)


def test_imported_sequences_tell_the_language():
    store(table(GERMAN))
    assert language() == ("de", "detected")
    store(table(JAPANESE, prefix="j"))
    assert language() == ("mul", "detected")


def test_a_campaign_tells_it_even_before_its_answers():
    campaign = answered("de-CH", [])
    assert language() == ("de-CH", "campaign")
    Person(campaign).finish(GERMAN[0])
    store(table(GERMAN[1:]))
    assert language() == ("de-CH", "campaign")
    store(table([STEPS], prefix="e"))
    assert language() == ("de-CH", "campaign"), "One stray among many changes nothing."
    answered("ja", JAPANESE[:1])
    assert language()[0] == "mul"


def test_imported_answers_in_another_language_make_several():
    answered("ja", JAPANESE[:2])
    store(table(GERMAN))
    assert language() == ("mul", "detected")


def test_stories_and_unanswered_campaigns_leave_a_scripts_language_alone():
    aligned_tea()
    campaign_of(language="ja")
    stories = campaign_of("story", name="stories", language="de")
    assert Person(stories).start().send(story=GERMAN_STORY).at == "finished"
    assert language("making tea") == ("en", "detected")


def test_a_campaign_that_was_left_in_english_goes_by_its_answers_and_warns():
    campaign = answered("en", GERMAN[:3])
    assert language() == ("de", "detected")
    assert "3 of the latest 3 answers are in German" in " ".join(warnings_for(campaign))
    scenario = Scenario.objects.get()
    remember_language(scenario, languages_of([scenario])[scenario.pk])
    save_campaign(campaign, language="de")
    assert language()[0] == "de"
    assert "answers are in" not in " ".join(warnings_for(campaign))


def test_strays_in_an_english_campaign_change_nothing_and_are_told():
    campaign = answered("en", [STEPS] * 3 + JAPANESE[:2])
    assert language() == ("en", "campaign")
    assert "2 of the latest 5 answers are in Japanese" in " ".join(warnings_for(campaign))


def test_answers_keep_the_language_that_they_were_asked_in():
    save_campaign(campaign := answered("en", [STEPS] * 2), language="ja")
    assert Person(campaign, "later").finish(JAPANESE[0]).at == "finished"
    assert language()[0] == "mul"


def test_a_choice_outdates_the_script_only_if_it_changes_the_language():
    script = current_script(scenario := aligned_tea())
    choose_language(scenario, "en")
    assert (language("making tea"), scenarios_to_align().count()) == (("en", "chosen"), 0)
    choose_language(scenario, "nl")
    assert (scenarios_to_align().count(), current_script(scenario)) == (1, script)
    choose_language(scenario, "auto")
    assert language("making tea") == ("en", "detected")


@pytest.mark.django_db(transaction=True)
def test_the_job_aligns_in_the_chosen_language_and_the_page_tells_a_later_change(admin_client):
    store(table(GERMAN))
    request_alignment(scenario := Scenario.objects.get(), language="en")
    run_jobs()
    page = reverse("script", args=[scenario.pk])
    assert "Aligned as" not in admin_client.get(page).text
    choose_language(scenario, "auto")
    assert (language()[0], current_script(scenario).language) == ("de", "en")
    assert "Aligned as English" in admin_client.get(page).text


def test_the_admin_shows_and_changes_it_with_no_query_for_each_row(admin_client):
    def queries():
        with CaptureQueriesContext(connection) as made:
            assert "German (detected)" in admin_client.get(LIST).text
        return len(made)

    store(table(GERMAN))
    queries()
    for_one = queries()
    for name in "abc":
        store(table(JAPANESE, name))
    assert queries() == for_one
    form = f"{LIST}{Scenario.objects.get(name='tea').pk}/change/"
    refused = admin_client.post(form, {"name": "tea", "chosen_language": "jp"})
    assert "There is no language" in refused.text
    assert "Now: German (detected)" in refused.text
    admin_client.post(form, {"name": "tea", "chosen_language": "NL"})
    assert "Dutch (chosen)" in admin_client.get(LIST).text


def test_the_api_shows_it_and_lets_only_owners_change_it():
    def client(role):
        return Client(headers={"Authorization": f"Bearer {issue_token(person_with(role), 'x')}"})

    def change(caller, tag):
        return caller.patch(url, {"language": tag}, content_type="application/json")

    store(table(GERMAN))
    owner, url = client("owner"), f"/api/scenarios/{Scenario.objects.get().pk}"
    (listed,) = owner.get("/api/scenarios").json()["items"]
    assert (listed["language"], listed["language_source"]) == ("de", "detected")
    assert change(client("reviewer"), "fr").status_code == 403
    assert "There is no language" in change(owner, "jp").text
    assert change(owner, "fr").json()["language_source"] == "chosen"
    assert owner.get(url).json()["language"] == "fr"

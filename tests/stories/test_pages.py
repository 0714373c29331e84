import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from lxml import html

from acquisition.services.scenarios import ensure_scenario
from loomcore.models import Job
from loomcore.services.roles import Role
from tests.stories.tales import TEXT, event, labels, put_mapping, span, store_stories
from textmapping.models import UnaidedMapping
from textmapping.services.corrections import correct
from textmapping.services.exports import mentions

LIST = "/admin/acquisition/story/"


def pages(story):
    of_scenario = f"/admin/stories/of/{story.scenario_id}"
    own = f"/admin/stories/{story.pk}/"
    return [
        LIST,
        own,
        f"{own}?pass=own",
        f"{of_scenario}/suggestions/",
        f"{of_scenario}/agreement/",
    ]


def send(client, story, name, edit=None):
    return client.post(f"/admin/stories/{story.pk}/{name}/?seen=0", edit, "application/json")


def test_the_list_puts_the_least_certain_first_and_the_unmapped_last(story, admin_client):
    *_, doubtful = store_stories({"new": "I ran.", "doubtful": TEXT})
    put_mapping(doubtful, (event("fed", confidence=0.2),), ())
    page = html.fromstring(admin_client.get(LIST).text)
    assert page.xpath("//*[@id='result_list']//a[@dir]/text()") == [
        "story_003",
        "story_001",
        "story_002",
    ]
    assert "2 of 3 mapped" in page.text_content()


def test_the_list_says_when_the_script_has_changed(story, admin_client, edit):
    assert "The script has changed" not in admin_client.get(LIST).text
    edit("rename", event="e1", label="fill it")
    assert "The script has changed" in admin_client.get(LIST).text
    put_mapping(story)
    assert "The script has changed" not in admin_client.get(LIST).text


def test_the_map_button_starts_a_job_whose_progress_shows(story, client, reviewer):
    client.force_login(reviewer)
    response = client.post(f"/admin/stories/of/{story.scenario_id}/map/", follow=True)
    assert Job.objects.get().arguments == {"again": True}
    assert 'data-state="queued"' in response.text


def test_read_only_people_look_and_strangers_do_neither(story, client, person):
    of_scenario = [f"of/{story.scenario_id}/{name}" for name in ("map", "suggestions/decide")]
    changes = [
        "place",
        *of_scenario,
        *(f"{story.pk}/{x}" for x in ("edit", "undo", "redo", "move")),
    ]

    def answers():
        looks = {client.get(url).status_code for url in pages(story)}
        return looks, {client.post(f"/admin/stories/{url}/").status_code for url in changes}

    assert answers() == ({302}, {302})
    client.force_login(person("guest", Role.READ_ONLY))
    assert answers() == ({200}, {403})


def test_a_reviewer_corrects_and_a_refusal_brings_the_story_as_it_is(story, client, reviewer):
    client.force_login(reviewer)
    send(client, story, "edit", {"action": "retype", "span": span("boiled"), "type": "e2"})
    assert labels(story)["boiled"] == "e2!"
    refused = send(client, story, "edit", "{")
    assert (refused.status_code, refused.json()["story"]["mayUndo"]) == (400, True)
    assert send(client, story, "undo").json()["story"]["history"][1]["deed"] == "retyped “boiled”"


def test_the_way_into_a_pass_and_its_page_show_nothing_of_the_shared_labels(
    story, fix, client, colleague
):
    def enter():
        (link,) = html.fromstring(client.get(LIST).text).xpath(
            "//*[@id='story-progress']//a[@title]"
        )
        response = client.get(link.get("href"), follow=True)
        assert response.redirect_chain == [(f"/admin/stories/{story.pk}/?pass=own", 302)]
        return re.sub(r'name="csrfmiddlewaretoken" value="\w+"', "", response.text)

    other = put_mapping(*store_stories({"other": TEXT}))
    client.force_login(colleague)
    before = enter()
    fix("retype", "boiled", type="e4")
    fix("remove", "fed")
    assert enter() == before
    onward = html.fromstring(before).xpath("//a/@href[starts-with(., '/admin/stories/')]")
    assert onward == [f"/admin/stories/{other.pk}/?pass=own"]


def test_a_pass_that_cannot_open_starts_what_it_waits_for(tea, story, admin_client, client, person):
    def enter(url, client=admin_client):
        Job.objects.all().delete()
        response = client.get(f"/admin/stories/{url}", follow=True)
        (message,) = response.context["messages"]
        assert response.request["PATH_INFO"] == LIST
        return str(message), list(Job.objects.values_list("kind", flat=True))

    UnaidedMapping.objects.all().delete()
    own = f"{story.pk}/?pass=own"
    for url in (own, f"of/{tea.pk}/pass/"):
        message, jobs = enter(url)
        assert ("being mapped" in message, jobs) == (True, ["map-stories"])
    client.force_login(person("guest", Role.READ_ONLY))
    assert enter(own, client) == ("Your role can look, but not make a pass.", [])
    tea.versions.all().delete()
    assert own in admin_client.get(LIST).text
    assert enter(own)[1] == ["align"]
    tea.sequences.update(included=False)
    message, jobs = enter(own)
    assert ("collect its sequences first" in message, jobs) == (True, [])
    refused = admin_client.post(f"/admin/stories/{story.pk}/undo/?pass=own")
    assert (refused.status_code, list(refused.json())) == (400, ["refusal"])


def test_each_agreement_has_its_own_heading_and_says_if_it_was_not_blind(
    story, reviewer, colleague, admin_client
):
    for one in (story, put_mapping(*store_stories({"other": TEXT}))):
        retyping = {"action": "retype", "span": span("boiled"), "type": "e2"}
        correct(one, colleague, retyping, independent=True)
        correct(one, reviewer, retyping)
    story.branches.update(is_blind=False)
    page = html.fromstring(admin_client.get(pages(story)[-1]).text)
    cards = page.xpath("//section[h2/bdi]")
    assert len({card.find("h2").text_content() for card in cards}) == 2
    assert ["may be too high" in card.text_content() for card in cards] == [False, True]


def test_peoples_text_is_never_markup(story, admin_client, edit):
    edit("rename", event="e1", label="</script><b>the cat</b>")
    for url in pages(put_mapping(story)):
        assert "<b>the cat" not in admin_client.get(url).text


def test_a_story_with_no_scenario_can_be_given_one(tea, admin_client):
    (story,) = store_stories({"lost": TEXT}, scenario=None)
    assert "has no scenario yet" in admin_client.get(f"/admin/stories/{story.pk}/").text
    admin_client.post(f"/admin/stories/{story.pk}/move/", {"scenario": tea.pk})
    story.refresh_from_db()
    assert (story.scenario, Job.objects.get().subject) == (tea, str(tea.pk))


def test_query_counts_do_not_grow(tea, story, admin_client, reviewer, colleague, tmp_path):
    def count():
        with CaptureQueriesContext(connection) as queries:
            for url in pages(story):
                assert admin_client.get(url).status_code == 200
            list(mentions([tea], tmp_path))
        return len(queries)

    def add(numbers):
        for one in map(put_mapping, store_stories({f"more-{n}": TEXT for n in numbers})):
            edit = {"action": "retype", "span": span("fed"), "type": "e2"}
            correct(one, reviewer, edit)
            correct(one, colleague, edit, independent=True)
        store_stories({f"other-{numbers[0]}": TEXT}, ensure_scenario(f"other {numbers[0]}").name)

    add([1])
    few = count()
    add([2, 3, 4])
    assert count() == few


@pytest.mark.parametrize("verdict", ["paraphrase", "event", "dismiss", "other"])
def test_a_stale_suggestion_is_refused_and_changes_nothing(tea, story, admin_client, verdict):
    form = {"verdict": verdict, "wording": "feed cat", "event": "e1", "label": "feed"}
    url = f"/admin/stories/of/{tea.pk}/suggestions/decide/"
    (message,) = admin_client.post(url, form, follow=True).context["messages"]
    assert message.level_tag == "error"
    assert (tea.paraphrases.count(), tea.decisions.count()) == (0, 1)

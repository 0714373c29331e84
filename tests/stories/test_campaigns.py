import json
from importlib import import_module

import pytest
from django.apps import apps

from acquisition.models import Assignment, Story
from acquisition.services.campaigns.owner_answers import set_owner_answer
from acquisition.services.campaigns.setup import save_campaign
from acquisition.services.scenarios import ensure_scenario
from loomcore.messages.refusal import Refusal
from loomcore.models import Job
from tests.campaigns.crowd import Person, campaign_of, outcomes
from tests.stories.tales import TEA_STORIES, labels, span, store_stories
from tests.stories.test_mapping_jobs import entailment, map_stories
from tests.support.data import erase_by_id, run_jobs
from textmapping.models import Correction, Mapping, Paraphrase, StoryBranch, UnaidedMapping
from textmapping.services.corrections import correct, redo, undo
from textmapping.services.exports import story_json
from textmapping.services.placements import move_story
from textmapping.services.stories import load_story
from textmapping.services.suggestions import accept_paraphrase

ONE_ITEM = {"quota": 2, "tasks_each": 1, "items_each": 1, "attention_checks": 0, "known_answers": 0}
with_jobs = pytest.mark.django_db(transaction=True)


def test_people_are_asked_about_the_least_certain_mention_and_tested_on_confirmed_ones(story, fix):
    fix("retype", "drank", type="e5")
    campaign = campaign_of("mention", **ONE_ITEM)
    assert [x.known_answer for x in campaign.items.order_by("known_answer")] == ["", "e5"]
    ann = Person(campaign).start()
    assert ann.page.xpath("//mark/text()") == ["boiled"]
    assert ann.values("choice")[:6] == ["e1", "e2", "e3", "e4", "e5", "class:evoking"]


@pytest.mark.parametrize("task", ["mention", "entailment"])
def test_a_campaign_needs_mapped_stories(tea, task):
    with pytest.raises(Refusal, match="no mapped stories yet"):
        campaign_of(task)


@with_jobs
@pytest.mark.english
def test_the_crowds_answer_holds_until_a_reviewer_differs_or_it_is_erased(story, fix):
    campaign = campaign_of("mention", **ONE_ITEM)
    Person(campaign, "ann").start().choose("e2")
    map_stories(story.scenario, again=False)
    assert labels(story)["boiled"] == "e1"
    Person(campaign, "bob").start().choose("e2")
    Job.objects.exclude(kind="map-stories").delete()
    run_jobs()
    assert labels(story)["boiled"] == "e2!"
    erase_by_id("bob")
    Job.objects.exclude(kind="map-stories").delete()
    run_jobs()
    assert "!" not in labels(story)["boiled"]
    fix("retype", "boiled", type="e4")
    Person(campaign, "cy").start().choose("e2")
    map_stories(story.scenario, again=False)
    assert labels(story)["boiled"] == "e4!"


def voted(*choices, task="mention"):
    campaign = campaign_of(task, **ONE_ITEM)
    for number, choice in enumerate(choices):
        Person(campaign, f"p{number}").start().choose(choice)
    return campaign, Assignment.objects.earliest("id").item


@pytest.mark.parametrize(
    ("choices", "reason"),
    [(["e2"], "1 of its 2 votes"), (["e2", "e3"], "no majority"), (["e2", "e2"], "waits for")],
)
def test_an_item_says_why_it_was_not_applied(story, choices, reason):
    ((is_applied, said),) = outcomes(voted(*choices)[0])
    assert not is_applied
    assert reason in said


def test_an_owners_answer_reaches_the_story_at_once_and_overrules_a_reviewer(
    story, fix, admin_user
):
    campaign, item = voted("e2")
    fix("retype", "boiled", type="e4")
    set_owner_answer(item, "e3", admin_user)
    assert (labels(story)["boiled"], outcomes(campaign)[0].is_applied) == ("e3!", True)
    fix("retype", "boiled", type="e5")
    assert "A reviewer has corrected" in outcomes(campaign)[0].reason
    set_owner_answer(item, "class:related", admin_user)
    assert (labels(story)["boiled"], outcomes(campaign)[0].is_applied) == ("related!", True)
    undo(story, admin_user)
    redo(story, admin_user)
    set_owner_answer(item, "", admin_user)
    assert labels(story)["boiled"] == "e5!"


@with_jobs
@pytest.mark.english
def test_a_label_outlives_a_raised_quota_and_comes_back_after_an_owners_answer(story, admin_user):
    campaign, item = voted("e2", "e2")
    Job.objects.exclude(kind="map-stories").delete()
    for change, label in (
        (lambda: save_campaign(campaign, quota=5), "e2!"),
        (lambda: save_campaign(campaign, quota=7), "e2!"),
        (lambda: set_owner_answer(item, "e3", admin_user), "e3!"),
        (lambda: set_owner_answer(item, "", admin_user), "e2!"),
    ):
        change()
        run_jobs()
        assert (labels(story)["boiled"], outcomes(campaign)[0].is_applied) == (label, True)


@with_jobs
@pytest.mark.english
def test_a_story_that_is_moved_away_and_back_has_all_that_it_had(tea, story, fix):
    campaign, item = voted("e2")
    map_stories(tea)
    fix("entailment", "filled")
    fix("retype", "fed", type="e4")
    before = story_json(load_story(story.pk))
    move_story(story, ensure_scenario("cooking"))
    assert load_story(story.pk).mapping.parse
    Person(campaign, "late").start()
    assert campaign.items.get(pk=item.pk).retired
    move_story(story, tea)
    run_jobs()
    assert story_json(load_story(story.pk)) == before
    assert not campaign.items.get(pk=item.pk).retired


@with_jobs
@pytest.mark.english
def test_a_lowered_quota_applies_what_now_has_enough_votes(story):
    campaign, _ = voted("e2")
    run_jobs()
    assert labels(story)["boiled"] == "e1"
    save_campaign(campaign, quota=1)
    run_jobs()
    assert labels(story)["boiled"] == "e2!"


@with_jobs
@pytest.mark.english
@pytest.mark.parametrize(("fixed", "label"), [("", "e2!"), ("e3", "e3!")])
def test_the_upgrade_mends_the_labels_that_an_earlier_release_left(story, fixed, label):
    campaign, item = voted("e2", "e2")
    campaign.items.filter(pk=item.pk).update(known_answer=fixed)
    Job.objects.all().delete()
    upgrade = import_module("acquisition.migrations.0006_judge_again")
    upgrade.separate_owner_answers(apps, None)
    upgrade.queue_jobs(apps, None)
    run_jobs()
    assert (labels(story)["boiled"], Person(campaign, "late").at) == (label, "full")


@with_jobs
@pytest.mark.english
def test_an_owners_word_label_changes_the_clauses(tea, admin_user):
    (story,) = store_stories({"a": "I filled the kettle, boiled the water and sipped the tea."})
    map_stories(tea)
    campaign, item = voted("synonymy", "synonymy", task="entailment")
    set_owner_answer(item, "no_match", admin_user)
    assert entailment(story, "sipped")["clause"] == "non_entailment"
    run_jobs()
    assert entailment(story, "sipped")["clause"] == "non_entailment"
    assert outcomes(campaign)[0].is_applied


@with_jobs
@pytest.mark.english
def test_the_crowds_word_label_changes_the_clauses(tea):
    (story,) = store_stories({"a": "I filled the kettle, boiled the water and sipped the tea."})
    map_stories(tea)
    campaign = campaign_of("entailment", **ONE_ITEM)
    for name in ("ann", "bob"):
        person = Person(campaign, name).start()
        assert person.page.xpath("//mark/text()") == ["sipped"]
        person.choose("no_match")
    run_jobs()
    found = entailment(story, "sipped")
    assert (found["clause"], found["confirmed"]) == ("non_entailment", True)


@with_jobs
@pytest.mark.english
def test_a_contributors_story_is_mapped_later_and_erasing_leaves_nothing_of_it(tea, reviewer):
    def everything():
        rows = [list(model.objects.values()) for model in (Mapping, Correction, Paraphrase)]
        return json.dumps(rows, default=str)

    text = "I boiled the water and poured it. I tickled the aardvark. Then I drank the tea."
    Person(campaign_of("story", min_words=5, attention_checks=0)).start().send(story=text)
    assert Job.objects.get(kind="map-stories").sent_at is None
    (other,) = store_stories({"other": TEA_STORIES["morning"]})
    run_jobs()
    story = Story.objects.get(origin="campaign")
    assert labels(story)["poured"] == "e4"

    correct(story, reviewer, {"action": "retype", "span": span("tickled", text), "kind": "related"})
    correct(story, reviewer, {"action": "remove", "span": span("tickled", text)}, independent=True)
    accept_paraphrase(tea, reviewer, "tickle aardvark", "e5")
    run_jobs()
    correct(
        other,
        reviewer,
        {"action": "pattern", "span": span("drank", other.text), "pattern": "tickle"},
    )
    assert entailment(other, "drank")["pattern"] == "tickle"
    erase_by_id("ann")
    assert [word for word in ("tickle", "aardvark") if word in everything()] == []
    assert entailment(other, "drank") is None
    for model in (Mapping, UnaidedMapping, StoryBranch):
        assert not model.objects.filter(story=story).exists()
    Job.objects.filter(kind="align").delete()
    run_jobs()
    assert entailment(other, "drank")["pattern"] == "drink"

import json

import pytest

from acquisition.campaigns.erasure import erase, find_contributor
from acquisition.models import Story
from loomcore.models import Job
from loomcore.refusal import Refusal
from tests.campaigns.crowd import Person, campaign_of
from tests.stories.tales import TEA_STORIES, labels, span, store_stories
from tests.stories.test_mapping_jobs import entailment, map_stories
from tests.support.data import run_jobs
from textmapping.models import Correction, Mapping, Paraphrase
from textmapping.review.correcting import correct
from textmapping.review.suggestions import accept_paraphrase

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
    erase(find_contributor("bob"))
    Job.objects.exclude(kind="map-stories").delete()
    run_jobs()
    assert "!" not in labels(story)["boiled"]
    fix("retype", "boiled", type="e4")
    Person(campaign, "cy").start().choose("e2")
    map_stories(story.scenario, again=False)
    assert labels(story)["boiled"] == "e4!"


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
    accept_paraphrase(tea, reviewer, "tickle aardvark", "e5")
    run_jobs()
    correct(
        other,
        reviewer,
        {"action": "pattern", "span": span("drank", other.text), "pattern": "tickle"},
    )
    assert entailment(other, "drank")["pattern"] == "tickle"
    erase(find_contributor("ann"))
    assert [word for word in ("tickle", "aardvark") if word in everything()] == []
    assert entailment(other, "drank") is None
    assert not Mapping.objects.filter(story=story).exists()
    Job.objects.filter(kind="align").delete()
    run_jobs()
    assert entailment(other, "drank")["pattern"] == "drink"

"""Stories in other languages stay whole and unmapped, and every refusal names the language."""

import json
from dataclasses import replace

import pytest
from django.urls import reverse

import scriptloom
from acquisition.models import Story
from acquisition.services.languages import choose_language
from alignment.services.versions import store_version
from loomcore.messages.refusal import Refusal
from loomcore.models import Job
from prediction.formats.reading import to_narratives
from prediction.formats.step_lists import as_records, by_scenario, english_name
from prediction.queries.typed_text import check_text
from prediction.services.sources import load_training_data
from scriptloom.cli.stories import map_and_wait
from tests.review.small import small_script
from tests.stories.tales import TEA_STORIES, store_stories
from tests.stories.test_mapping_jobs import map_stories
from tests.support.data import run_jobs
from textmapping.entailment.annotator import Annotator
from textmapping.models import Mapping
from textmapping.services import exports
from textmapping.services.mappings import request_mapping
from textmapping.stories.english import find_foreign, foreign_language
from textmapping.stories.story import StoryRecord

GERMAN = "Ich habe die Kanne mit Wasser gefüllt. Dann habe ich die Tasse geholt und Tee getrunken."
JAPANESE = "朝、やかんに水を入れてお湯を沸かしました。それからお茶をゆっくり飲みました。"
STORIES = [StoryRecord("story_001", GERMAN), StoryRecord("rain", TEA_STORIES["rain"])]
NAMED = 'the story "story_001" is in German'


def in_german(script):
    return replace(script, provenance={**script.provenance, "language": "de"})


@pytest.mark.parametrize("text", ["Denny dies of an aneurysm.", "Sophie cried.", "Vacuum carpets"])
def test_short_english_is_not_taken_for_another_language(text):
    assert foreign_language(text) is None


def test_a_text_too_short_to_tell_has_its_scenarios_language():
    stories = [StoryRecord("1", GERMAN, "Tee"), StoryRecord("2", "Tee.", "Tee")]
    assert [one.language for one in find_foreign(stories)] == ["de", "de"]
    assert find_foreign(stories, {"Tee": "en"})[1] is None


@pytest.mark.english
def test_from_python_foreign_stories_are_named_and_skipped(capsys):
    skipped, mapped = scriptloom.map_stories(STORIES, small_script())
    assert (skipped.story, skipped.scenario, skipped.events) == (STORIES[0], None, ())
    assert mapped.events and NAMED in capsys.readouterr().err
    assert [one.id for one in to_narratives(STORIES)] == ["rain"]
    with pytest.raises(Refusal, match=NAMED):
        Annotator(small_script()).annotate(skipped)


@pytest.mark.english
@pytest.mark.parametrize(
    "attempt",
    [
        lambda: scriptloom.map_stories(STORIES[:1], small_script()),
        lambda: scriptloom.map_stories(STORIES, in_german(small_script())),
        lambda: Annotator(in_german(small_script())),
        lambda: scriptloom.train_predictor([GERMAN]),
        lambda: scriptloom.train_predictor([in_german(small_script())], "script_hmm"),
        lambda: check_text("Ich fülle den Wasserkocher. ___"),
        lambda: by_scenario(as_records("Tee", [tuple(GERMAN.split(". "))])),
        lambda: scriptloom.clean_steps(GERMAN.split(". "), "Tee"),
        lambda: english_name("einen Kuchen backen"),
    ],
)
def test_with_nothing_in_english_each_part_refuses(attempt):
    with pytest.raises(Refusal, match=r"needs English: the .* is in German"):
        attempt()


@pytest.mark.english
@pytest.mark.django_db(transaction=True)
def test_a_project_maps_and_learns_from_the_english_ones(tea, admin_client, tmp_path):
    kanne, *_ = store_stories({"story_001": GERMAN, "story_002": JAPANESE, **TEA_STORIES})
    outcome = map_stories(tea)
    assert outcome.startswith("Mapped 2 stories") and NAMED in outcome and "Japanese" in outcome
    page = admin_client.get(reverse("admin:acquisition_story_changelist")).text
    assert "Not mapped: in German" in page and "2 not in English" in page
    assert "this story is in German" in admin_client.get(reverse("story", args=[kanne.pk])).text
    first = json.loads(next(exports.mentions([tea], tmp_path)).read_text().splitlines()[0])
    assert (first["text"], first["events"]) == (GERMAN, [])
    assert "gefüllt" in next(exports.conllu([tea], tmp_path)).read_text()
    assert "gefüllt" in next(exports.inscript([tea], tmp_path)).read_text()
    data = load_training_data(["stories"])
    assert len(data.stories) == data.stocks["stories"].size == 2 and NAMED in data.note


def test_a_foreign_script_fails_no_job_and_leaves_stored_mappings(tea, story, admin_client):
    store_stories({"story_001": GERMAN})
    before = list(Mapping.objects.values())
    choose_language(tea, "de")
    store_version(tea, in_german(small_script()))
    request_mapping(tea)
    run_jobs()
    assert not Job.objects.filter(state=Job.State.FAILED).exists()
    assert list(Mapping.objects.values()) == before
    page = admin_client.post(reverse("map-stories", args=[tea.pk]), follow=True).text
    assert "In German: mapping needs English" in page and "is in German" in page
    with pytest.raises(Refusal, match='the script of "making tea" is in German'):
        map_and_wait([])


def test_a_foreign_story_is_given_no_scenario(tea):
    store_stories({"story_001": GERMAN}, scenario=None)
    job = request_mapping(None)
    run_jobs()
    job.refresh_from_db()
    assert job.state == Job.State.DONE and NAMED in job.message
    assert Story.objects.get().scenario is None

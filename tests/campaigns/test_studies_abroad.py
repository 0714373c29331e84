"""Whole studies in German and in Japanese, with no setting but the campaigns' language."""

import json
import zipfile

import pytest
import yaml

from acquisition.models import Assignment, Scenario
from alignment.services.versions import current_script
from loomcore.models import Job
from scriptloom.models import Release
from scriptloom.services.releases import open_bundle, request_release
from tests.campaigns.abroad import GERMAN, GERMAN_STORY, JAPANESE, JAPANESE_STORY
from tests.campaigns.crowd import Person, campaign_of
from tests.support.data import run_jobs

pytestmark = [pytest.mark.slow, pytest.mark.once, pytest.mark.django_db(transaction=True)]

STUDIES = {
    "de": ("German", "Tee kochen", GERMAN, GERMAN_STORY),
    "ja": ("Japanese", "紅茶を入れる", JAPANESE, JAPANESE_STORY),
}
SWIMMING = {
    "de": ["Zum Schwimmbad fahren", "Eintritt zahlen", "Sich umziehen", "Schwimmen", "Duschen"],
    "ja": ["プールへ行く", "入場料を払う", "水着に着替える", "泳ぐ", "シャワーを浴びる"],
}


def flagged():
    """The kinds of flags by person. A test's contributors are all too fast."""
    kinds = {
        one.visit.contributor.platform_id: {flag["kind"] for flag in one.flags} - {"too fast"}
        for one in Assignment.objects.all()
    }
    return {person: some for person, some in kinds.items() if some}


@pytest.mark.parametrize("tag", STUDIES)
def test_from_campaign_to_release(tag):
    language, name, sequences, story = STUDIES[tag]
    campaign = campaign_of(scenarios=[name], language=tag)
    for number, steps in enumerate(sequences):
        assert Person(campaign, f"p{number}").finish(steps).at == "finished"
        if number == 3:  # Too few to compare with, which in English the classifiers would judge.
            run_jobs()
            assert flagged() == {}
    Person(campaign, "copier").finish(sequences[0])
    Person(campaign, "swimmer").finish(SWIMMING[tag])
    stories = campaign_of("story", [name], "stories", language=tag)
    assert Person(stories, "teller").start().send(story=story).at == "finished"
    run_jobs()
    found = flagged()
    assert (found.keys(), found["copier"]) == ({"copier", "swimmer"}, {"near-copy"})
    assert found["swimmer"] <= {"off topic", "gibberish"}

    script = current_script(Scenario.objects.get())
    event_of = {step.text: event for step, event in script.placements()}
    assert script.language == tag
    assert event_of[sequences[0][1]] == event_of[sequences[1][0]], "Both boil the water."
    assert event_of[sequences[0][1]] != event_of[sequences[0][-1]]

    request_release("1.0")
    run_jobs()
    assert set(Job.objects.values_list("state", flat=True)) == {"done"}
    with open_bundle(Release.objects.get()) as bundle, zipfile.ZipFile(bundle) as archive:
        card = archive.read("README.md").decode()
        rows = (archive.read(path) for path in archive.namelist() if path.endswith(".jsonl"))
        texts = {json.loads(line).get("text") for some in rows for line in some.splitlines()}
    assert yaml.safe_load(card.split("---")[1])["language"] == [tag]
    assert f"Language: {language}." in card
    assert f"The pages were in {language}, with Scriptloom's model-translated texts." in card
    assert story in texts

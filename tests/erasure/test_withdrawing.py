from pathlib import Path

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from acquisition.models import Scenario, Story
from acquisition.services.scenarios import delete_scenario, ensure_scenario
from loomcore.jobs.queue import retry
from loomcore.messages.refusal import Refusal
from loomcore.models import Job
from scriptloom.models import Holdings, Release
from scriptloom.services.releases import open_bundle, request_release
from tests.campaigns.crowd import Person, campaign_of
from tests.erasure.writers import LINKS, PAT, SAM, steps_of, store_steps
from tests.stories.tales import store_stories
from tests.support.data import erase_by_id, run_jobs, store
from textmapping.models import Paraphrase
from textmapping.services.placements import move_story

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def two_scenarios(transactional_db):
    store_steps(steps_of(1, "water"), steps_of(2, "tea"), steps_of(1, "milk", "coffee"))


@pytest.fixture(params=["told", "imported"])
def story(request):
    if request.param == "imported":
        return store_stories({PAT: "I drank oolong."})[0]
    Person(campaign_of("story", min_words=1), PAT).start().send(story="I drank oolong.")
    return Story.objects.get()


def build(version, scenario="making tea"):
    job = request_release(version, [ensure_scenario(scenario)])
    run_jobs()
    job.refresh_from_db()
    return job


def withdrawn():
    gone = sorted(Release.objects.filter(state="withdrawn").values_list("version", flat=True))
    for release in Release.objects.all():
        assert default_storage.exists(release.storage_name) == (release.version not in gone)
    return gone


def test_a_story_withdraws_each_release_that_it_was_in_and_no_other(story):
    build("tea-with"), build("coffee-before", "coffee")
    move_story(story, ensure_scenario("coffee"))
    build("tea-after"), build("coffee-with", "coffee")
    move_story(story, None)
    assert "Withdrew 2 releases (tea-with and coffee-with)" in str(erase_by_id(PAT))
    assert withdrawn() == ["coffee-with", "tea-with"]


def test_a_story_withdraws_a_release_that_may_quote_its_paraphrase(story):
    Paraphrase.objects.create(scenario=story.scenario, story=story, wording="drink", event="e1")
    move_story(story, ensure_scenario("coffee"))
    build("1")
    erase_by_id(PAT)
    assert withdrawn() == ["1"]


def test_an_imported_sequence_or_link_withdraws_only_the_releases_that_hold_it():
    build("1")
    store_steps(steps_of(PAT, "assam"))
    build("2")
    store(f"{LINKS}making tea,{SAM},1,1,2,1,\n", "links.csv")
    build("3"), build("coffee", "coffee")
    erase_by_id(SAM)
    assert withdrawn() == ["3"]
    erase_by_id(PAT)
    assert withdrawn() == ["2", "3"]


@pytest.mark.parametrize("has_record", [True, False])
def test_a_release_is_found_after_its_scenario_was_deleted_and_imported_again(has_record):
    store_steps(steps_of(PAT, "assam"))
    build("1")
    if not has_record:
        Holdings.objects.all().delete()
    delete_scenario(Scenario.objects.get(name="making tea"))
    store_steps(steps_of(PAT, "assam"))
    erase_by_id(PAT)
    assert withdrawn() == ["1"]


def test_a_release_of_an_earlier_version_goes_if_it_holds_the_text_or_is_unreadable(story):
    move_story(story, ensure_scenario("coffee"))
    store_stories({"other": "I drank tea."})
    build("moved", "coffee"), build("neither"), build("damaged")
    store_steps(steps_of(SAM, "assam"))
    move_story(story, None)
    build("later")
    Holdings.objects.all().delete()
    Release.contributors.through.objects.all().delete()
    Path(default_storage.path("releases/damaged.zip")).write_text("Not an archive")
    erase_by_id(SAM)
    assert withdrawn() == ["damaged", "later"]
    erase_by_id(PAT)
    assert withdrawn() == ["damaged", "later", "moved"]


def test_an_archive_that_an_upgrade_withdrew_stays_until_someone_in_it_is_erased(admin_client):
    store_steps(steps_of(PAT, "assam"), steps_of(SAM, "mocha", "coffee"))
    build("1")
    Release.objects.update(state="withdrawn")
    erase_by_id(SAM)
    assert default_storage.exists("releases/1.zip")
    page = admin_client.get("/admin/releases/").text
    assert "could name people" in page and "Download" not in page
    with pytest.raises(Refusal, match="could name people"):
        open_bundle(Release.objects.get())
    erase_by_id(PAT)
    assert withdrawn() == ["1"]


def test_the_archive_of_a_build_that_was_cut_off_as_it_ended_goes():
    store_steps(steps_of(PAT, "assam"))
    request_release("cut-off")
    default_storage.save("releases/cut-off.zip", ContentFile(b"assam"))
    erase_by_id(PAT)
    assert not default_storage.exists("releases/cut-off.zip")


def test_an_archive_that_cannot_be_deleted_keeps_the_erasure_unfinished(monkeypatch):
    def refuse(name):
        raise PermissionError(13, "Permission denied", name)

    store_steps(steps_of(PAT, "assam"))
    build("1")
    with monkeypatch.context() as patch:
        patch.setattr(default_storage, "delete", refuse)
        assert erase_by_id(PAT).pending == ["releases/1.zip can't be deleted (Permission denied)."]
    run_jobs()
    assert withdrawn() == ["1"]


def test_with_the_wrong_files_folder_it_says_so_and_erasing_again_helps(settings, tmp_path):
    store_steps(steps_of(PAT, "assam"))
    build("1")
    right, settings.MEDIA_ROOT = settings.MEDIA_ROOT, tmp_path
    assert "SCRIPTLOOM_FILES lacks releases/1.zip" in str(erase_by_id(PAT))
    settings.MEDIA_ROOT = right
    erase_by_id(PAT)
    assert withdrawn() == ["1"]


def test_a_good_release_stays_built_when_building_it_again_finds_a_change(admin_client):
    build("1")
    store_steps(steps_of(PAT, "assam"))
    job = build("1")
    assert job.state == "failed"
    page = admin_client.get("/admin/releases/").text
    assert ">Built<" in page and "Download" in page and "stays as it is" in page
    assert "Failed" not in page and "Retry" not in page

    erase_by_id("2")
    job = retry(job)
    run_jobs()
    assert "has been withdrawn" in Job.objects.get(pk=job.pk).message

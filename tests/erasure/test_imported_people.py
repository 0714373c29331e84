import pytest
from typer.testing import CliRunner

from acquisition.corpus.identity import writer_digest
from acquisition.models import Contributor, Link, Scenario, Sequence, Step, Story
from acquisition.services.erasure.people import erase
from acquisition.services.erasure.traces import find_by_id
from acquisition.services.inclusion import set_included
from acquisition.services.scenarios import rename_scenario
from alignment.services.alignments import request_alignment
from alignment.services.versions import current_script
from loomcore.jobs.attempts import run_job
from loomcore.messages.refusal import Refusal
from loomcore.models import Job, VectorBatch
from prediction.models import TrainedGenerator, TrainedPredictor
from prediction.services.predictors import request_training
from scriptloom.cli import app
from scriptloom.library.project import Project
from tests.campaigns.crowd import Person, campaign_of
from tests.erasure.writers import (
    LINKS,
    PAT,
    SAM,
    everything_stored,
    steps_of,
    store_steps,
    words_left,
)
from tests.prediction.tea_stories import STORIES, train
from tests.stories.tales import INSCRIPT, store_stories
from tests.support.data import collect, erase_by_id, run_jobs, store
from textmapping.models import Mapping, Reference
from textmapping.services.placements import move_story

pytestmark = pytest.mark.django_db(transaction=True)


def command(*arguments):
    return CliRunner().invoke(app, list(arguments), catch_exceptions=False).stdout


def link(name, sequence="1", position=1):
    store(f"{LINKS}making tea,{name},{sequence},{position},2,1,\n", "links.csv")


@pytest.fixture
def pat():
    """Pat has two sequences, a story, a link and a campaign's answer. Sam has two of those."""
    store_steps(steps_of(PAT, "assam"), steps_of(SAM, "water"), steps_of(PAT, "mocha", "coffee"))
    store_stories({PAT: "I drank oolong.", SAM: "I drank tea."})
    link(PAT)
    collect(["boil it", "pour the sencha"], person=PAT)
    Contributor.objects.get(platform_id=PAT).visits.get().payments.update(state="paid")


@pytest.mark.parametrize(
    "naming",
    [
        lambda: ["erase", PAT],
        lambda: ["erase", f" {PAT.upper()}"],
        lambda: ["campaign", "erase", PAT],
        lambda: ["erase", Contributor.objects.get(platform_id=PAT).pseudonym],
        lambda: ["erase", "--sequence", "1", "--scenario", "coffee"],
        lambda: ["erase", "--sequence", "3"],
        lambda: ["erase", "--story", Story.objects.earliest("id").key],
    ],
)
def test_each_way_to_name_a_person_finds_all_of_theirs_and_nobody_elses(pat, naming):
    said = command(*naming())
    assert "Erased 2 answers, 2 imported sequences and 1 imported story." in said
    assert words_left() == ["tea", "water"]
    assert not Link.objects.filter(included=True).exists()
    stored = " ".join([*everything_stored(), said])
    assert not [word for word in (PAT, "assam", "mocha", "oolong", "sencha") if word in stored]


def test_one_id_of_a_person_leads_to_what_stands_under_their_other(pat):
    coffee = Sequence.objects.filter(scenario__name="coffee")
    coffee.update(writer_digests=writer_digest("R_1madeUpAbCdEfG0"))
    erase_by_id("R_1madeUpAbCdEfG0")
    assert words_left() == ["tea", "water"]


def test_a_dry_run_shows_what_would_go_and_changes_nothing(pat):
    said = command("erase", PAT, "--dry-run")
    assert "pour the mocha" in said and "1 imported link" in said and "drank tea" not in said
    assert len(words_left()) == 6


def test_an_id_that_several_people_can_have_erases_nobody_until_it_is_narrowed():
    store_steps(steps_of(1, "assam"), steps_of(1, "mocha", "coffee"))
    store_steps(steps_of(1, "water"))
    with pytest.raises(Refusal, match=r"several people:[\s\S]*assam[\s\S]*Add --scenario"):
        command("erase", "1")
    with pytest.raises(Refusal, match="several people"):
        command("erase", "1", "--scenario", "making tea")
    with pytest.raises(Refusal, match="Name the scenario"):
        command("erase", "--sequence", "1")
    assert words_left() == ["assam", "mocha", "water"]

    command("erase", "1", "--scenario", "coffee")
    command("erase", "--sequence", "1", "--scenario", "making tea")
    with pytest.raises(Refusal, match="several people"):
        command("erase", "1")
    assert words_left() == ["water"]
    command("erase", "1", "--all")
    assert words_left() == []


def test_a_number_that_the_pages_show_for_another_sequence_erases_nobody():
    store_steps(steps_of(PAT, "assam"))
    store_steps(steps_of(1, "water"))
    with pytest.raises(Refusal, match=r"several people:\n  Sequence 2 .*water"):
        command("erase", "1")
    assert words_left() == ["assam", "water"]
    command("erase", "1", "--all")
    assert words_left() == ["assam"]


def test_python_erases_as_the_command_does(monkeypatch):
    monkeypatch.setattr(Project, "__init__", lambda self: None)  # The test's database is open.
    store_steps(steps_of("Pat", "assam"), steps_of("Pat", "mocha", "coffee"), steps_of(SAM, "tea"))
    with pytest.raises(Refusal, match="several people: Sequence 1 of"):
        Project().erase("Pat")
    assert "stay: Sequence 1 of making tea" in str(Project().erase(sequence="1", scenario="coffee"))
    assert words_left() == ["assam", "tea"]
    assert str(Project().erase("Pat", everything=True)).startswith("Erased 1 imported sequence.")
    assert words_left() == ["tea"]


def test_python_counts_the_namesakes_that_it_does_not_list(monkeypatch):
    monkeypatch.setattr(Project, "__init__", lambda self: None)
    store_steps(*(steps_of("Pat", "assam", f"making tea {number}") for number in range(23)))
    with pytest.raises(Refusal, match="; and 3 more"):
        Project().erase("Pat")
    assert "; and 2 more." in str(Project().erase(sequence="1", scenario="making tea 0"))


@pytest.mark.parametrize("name", ["participant_2027000017", "annotator001", "Pat", "20270102"])
def test_a_long_id_may_be_another_files_too(name):
    store_steps(steps_of(name, "assam"), steps_of(name, "mocha", "coffee"))
    assert not find_by_id(name).certain
    said = command("erase", "--sequence", "1", "--scenario", "coffee")
    assert "unless you add --all:\n  Sequence 1 of making tea" in said
    assert words_left() == ["assam"]


def test_a_studys_id_erases_nobody():
    store_steps(*(steps_of(f"{PAT}_{number}", f"tea{number}") for number in range(9)))
    assert (len((found := find_by_id(PAT)).possible), found.certain) == (9, [])


def test_a_contributor_with_a_short_id_is_erased_without_the_sequence_of_that_number():
    store_steps(steps_of(17, "water"))
    collect(["boil it", "pour the sencha"], person="17")
    assert "unless you add --all:\n  Sequence 17" in command("campaign", "erase", "17")
    assert words_left() == ["water"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "in one way"),
        ([PAT, "--story", "a"], "in one way"),
        ([SAM], "Nobody has the id"),
        ([""], "Nobody has the id"),
        (["--story", "a"], 'no story "a"'),
        (["--sequence", "9"], 'no sequence "9"'),
        ([PAT, "--scenario", "bus"], 'no scenario "bus"'),
    ],
)
def test_a_request_that_names_nobody_is_refused(arguments, cause):
    store_steps(steps_of(PAT, "assam"))
    with pytest.raises(Refusal, match=cause):
        command("erase", *arguments)
    assert words_left() == ["assam"]


def test_what_was_erased_stays_out_when_it_is_included_or_imported_again():
    table = "scenario,sequence,position,text,event\n"
    table += f"making tea,{PAT},1,pour the assam,assam_event\nmaking tea,2,1,pour,pouring\n"
    store(table)
    store(INSCRIPT, "cake_007.xml")
    link("pat@example.org", "2")
    erase_by_id(PAT), erase_by_id("Pat@example.org"), erase(Story.objects.get())

    for model in (Sequence, Story):
        assert set_included(model.objects.all(), True) == 0
    store(table)
    store(INSCRIPT, "cake_007.xml")
    link("pat@example.org", "2"), link("pat@example.org", "1")
    rename_scenario(Scenario.objects.get(name="making tea"), "brewing")
    store(table)
    assert {*Step.objects.values_list("text", "reference_event")} == {("", ""), ("pour", "pouring")}
    assert [*Story.objects.values_list("text", "included")] == [("", False)]
    assert not (Reference.objects.exists() or Mapping.objects.exists())
    assert not Link.objects.filter(included=True).exists()


def test_scripts_and_vectors_lose_an_imported_sequence():
    store_steps(steps_of(PAT, "assam"), steps_of(SAM, "assam"), steps_of(3, "water"))
    request_alignment(tea := Scenario.objects.get())
    run_jobs()
    assert "assam" in str(current_script(tea)) and VectorBatch.objects.exists()
    erase_by_id(PAT), erase_by_id(SAM)
    assert not VectorBatch.objects.exists()
    assert not [rows for rows in everything_stored() if "assam" in rows]


def test_a_storys_vectors_go_from_a_scenario_that_it_has_left():
    Person(campaign_of("story", min_words=1)).start().send(story="I made tea.")
    (story,) = store_stories({PAT: "I drank oolong."})
    run_jobs()
    assert VectorBatch.objects.exists()
    move_story(story, None)
    erase_by_id(PAT)
    assert not VectorBatch.objects.exists()


def test_the_language_model_goes_if_it_knows_the_erased_sequences_scenario():
    store_steps(steps_of(PAT, "assam"), steps_of(SAM, "mocha", "coffee"))
    TrainedGenerator.objects.create(scenarios=["Making tea"], sequence_count=1)
    assert not erase_by_id(SAM).notes
    assert erase_by_id(PAT).notes == ["Deleted the fine-tuned language model."]
    assert not TrainedGenerator.objects.exists()


@pytest.mark.english
def test_predictors_forget_an_imported_story_and_a_training_that_read_it_starts_over():
    store_stories(STORIES | {PAT: "I boiled water. I juggled cups.", SAM: "I ran. I yodelled."})
    store_steps(steps_of(1, "water"))
    train("unigram", ["sequences"]), train("bigram")
    erase_by_id(PAT)
    assert [one.model for one in TrainedPredictor.objects.all()] == ["unigram"]

    waiting = [SAM]
    job = request_training("bigram")
    run_job(job.pk, lambda _, stage: stage == "Saving" and waiting and erase_by_id(waiting.pop()))
    assert Job.objects.get(pk=job.pk).state == "done"
    stored = TrainedPredictor.objects.get(model="bigram").file.read()
    assert b"boil" in stored and b"juggle" not in stored and b"yodel" not in stored

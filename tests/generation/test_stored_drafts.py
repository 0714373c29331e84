import zipfile

import pytest
from django.core.files.storage import default_storage

from acquisition.models import Assignment, Campaign, CampaignState, Scenario, Sequence
from acquisition.services.erasure.people import erase
from acquisition.services.scenarios import delete_scenario, rename_scenario
from alignment.formats.script_json import script_json
from alignment.services.alignments import request_alignment
from alignment.services.versions import current_script
from loomcore.jobs.attempts import run_job
from loomcore.models import Job
from prediction.cleanup.classifiers import SHIPPED, Classifiers
from prediction.cleanup.stages import Cleaner
from prediction.generator.consensus import find_consensus
from prediction.generator.draft_files import steps_table
from prediction.generator.settings import Training
from prediction.models import StoredDraft, TrainedGenerator
from prediction.models.drafts import generators_folder
from prediction.predictors import extra
from prediction.services.drafts import request_draft
from prediction.services.generators import request_fine_tuning
from scriptloom.cli import app
from scriptloom.exports import export
from scriptloom.services.access import issue_token
from scriptloom.services.releases import find_release, request_release
from tests.generation.tiny_model import LEARNING_RATE
from tests.support.data import SAMPLE, collect, parse, run_jobs, store, store_sample

pytestmark = pytest.mark.django_db(transaction=True)
TEA = "making tea"
MARKUP = "<b>stir</b> the tea"


@pytest.fixture
def draft(examples, encoder):
    samples = [(*steps[:-1], MARKUP) for steps in examples[TEA][:12]]
    cleaner = Cleaner(TEA, Classifiers.load(SHIPPED, encoder), encoder)
    script, sequences = find_consensus(samples, cleaner, 2)
    return StoredDraft.objects.create(
        scenario=TEA,
        name_key=TEA,
        script=script_json(script).decode(),
        event_count=len(script.events),
        sequences=sequences,
        knew_scenario=False,
    )


def card_of(version):
    request_release(version)
    run_jobs()
    with zipfile.ZipFile(default_storage.open(find_release(version).bundle.name)) as bundle:
        return bundle.read(next(x for x in bundle.namelist() if x.endswith("README.md"))).decode()


def aligned(scenario):
    request_alignment(scenario)
    run_jobs()
    return current_script(scenario)


def test_a_draft_stays_apart_until_it_is_included(draft, admin_client, tmp_path):
    address = f"/admin/drafts/{draft.pk}/"
    assert "no crowd script" in admin_client.get(address).text
    scenario = store_sample()
    assert aligned(scenario).sequence_count == 30
    page = admin_client.get(address).text
    assert "Covered" in page and "Missed" in page and "&lt;b&gt;stir" in page
    assert MARKUP not in page + admin_client.get("/admin/drafts/").text
    assert "language model" not in card_of("1")

    for _ in range(2):
        admin_client.post(f"{address}include/")
    assert aligned(scenario).sequence_count == 32
    assert "Includes 2 model-written" in admin_client.get(f"/admin/scripts/{scenario.pk}/").text
    assert "A language model wrote 2 of the sequences" in card_of("2")
    for name in ("steps", "descript"):
        (path, *_) = export(name, [scenario], tmp_path)
        ids = [one.id for one in parse(path.read_bytes(), path.name).sequences]
        assert sum(one.startswith("model-written") for one in ids) == 2


@pytest.mark.once
def test_the_comparison_has_files_and_changes_nothing(draft, admin_client, admin_user):
    address = f"/admin/drafts/{draft.pk}/comparison/"
    assert admin_client.get(f"{address}report.html").status_code == 404
    script = aligned(scenario := store_sample())
    StoredDraft.objects.update(knew_scenario=True)
    report = admin_client.get(f"{address}report.html").text
    assert "not independent people" in report and "flatters it" in report and MARKUP not in report
    assert admin_client.get(f"{address}nothing.csv").status_code == 404
    token = {"Authorization": f"Bearer {issue_token(admin_user, 'notebook')}"}
    tables = admin_client.get(f"/api/drafts/{draft.pk}/comparison", headers=token).json()["tables"]
    assert {(row["group"], row["people"]) for row in tables["groups"]} == {
        ("people", 30),
        ("model samples", 12),
    }
    assert (current_script(scenario), scenario.versions.count()) == (script, 1)


def test_a_model_written_sequence_keeps_its_mark_when_its_id_is_taken():
    for text in ("boil", "pour"):
        store(f"scenario,sequence,position,text\ntea,model-written-1,1,{text}\n")
    assert list(Sequence.objects.order_by("id").values_list("key", "origin", "included")) == [
        ("model-written-1", "model", False),
        ("model-written-2", "model", False),
    ]


@pytest.mark.parametrize(
    "command",
    ["generate tea", "probe tea", "fine-tune", "evaluate generation x --folds x"],
)
def test_without_the_extra_commands_say_how_to_install_it(command, monkeypatch):
    monkeypatch.setattr(extra, "find_spec", lambda name: None)
    with pytest.raises(extra.Refusal, match=r"pip install .*\[neural\]"):
        app(command.split(), standalone_mode=False)


@pytest.fixture
def how(tiny_base):
    store(SAMPLE.read_bytes())
    return Training(str(tiny_base), epochs=15, learning_rate=LEARNING_RATE)


@pytest.mark.neural
def test_an_owner_drafts_a_scenario_in_the_browser(how, owner_page, live_server):
    page, scenario = owner_page, Scenario.objects.get(name=TEA)
    aligned(scenario)
    page.goto(f"{live_server.url}/admin/drafts/")
    page.get_by_text("Settings").click()
    page.get_by_label("Start from").fill(how.base)
    page.get_by_role("button", name="Fine-tune").click()
    page.get_by_text("scriptloom worker --long").wait_for()
    request_fine_tuning(how)  # The waiting job takes the tiny model's pace.
    run_jobs()
    page.get_by_role("button", name="Draft its script").wait_for()

    page.goto(f"{live_server.url}/admin/acquisition/scenario/")
    page.locator(f'[name="_selected_action"][value="{scenario.pk}"]').check()
    page.locator('select[name="action"]').select_option("draft_selected")
    page.locator('button[name="index"]').click()
    page.wait_for_url("**/admin/drafts/")
    run_jobs()
    page.get_by_role("link", name=TEA).click()
    page.get_by_text("the comparison flatters it").wait_for()
    assert page.get_by_role("row").count() > 5
    assert not Sequence.objects.filter(origin="model").exists()


@pytest.mark.neural
def test_erasure_removes_the_model_that_learned_from_the_person(how):
    person = collect(["boil water", "drink it"])
    request_fine_tuning(Training(how.base, epochs=0.1))
    run_jobs()
    assert TrainedGenerator.objects.get().folder.is_dir()
    erase(person)
    assert not TrainedGenerator.objects.exists()
    assert not list(generators_folder().iterdir())


@pytest.mark.neural
def test_an_erasure_during_training_leaves_no_checkpoint(how):
    person, job = collect(["boil water", "drink it"]), request_fine_tuning(how)
    run_job(job.pk, lambda _, stage: "batch 2 " in stage and erase(person))
    assert "erased meanwhile" in Job.objects.get(pk=job.pk).message
    assert not list(generators_folder().iterdir())


@pytest.mark.neural
def test_erasure_finds_the_model_after_the_persons_scenario_was_deleted(how):
    person = collect(["boil water", "drink it"])
    request_fine_tuning(Training(how.base, epochs=0.1))
    run_jobs()
    Campaign.objects.update(state=CampaignState.CLOSED)
    Assignment.objects.all().delete()  # Earlier releases deleted these with their scenario.
    delete_scenario(Scenario.objects.get(name=TEA))
    erase(person)
    assert not TrainedGenerator.objects.exists()


@pytest.mark.neural
def test_erasing_someone_else_leaves_a_running_job_its_folder(how):
    def erase_a_latecomer(_, stage):
        if "batch 2 " in stage:
            erase(collect(["boil water", "drink it"]))
            cards.extend(generators_folder().glob("*/generator.json"))

    cards = []
    run_job(request_fine_tuning(Training(how.base, epochs=0.3)).pk, erase_a_latecomer)
    assert [card.parent for card in cards] == [TrainedGenerator.objects.get().folder]


@pytest.mark.neural
def test_a_draft_of_a_model_that_was_erased_meanwhile_is_not_stored(how):
    person = collect(["boil water", "drink it"])
    request_fine_tuning(how)
    run_jobs()
    job = request_draft(TEA, samples=20)
    run_job(job.pk, lambda _, stage: stage == "Aligning the samples" and erase(person))
    assert "deleted meanwhile" in Job.objects.get(pk=job.pk).message
    assert not StoredDraft.objects.exists()


def test_erasure_deletes_a_draft_that_repeats_a_word_of_that_person_alone(draft):
    store_sample()
    draft.script = draft.script.replace(MARKUP, "call zebedee")
    draft.save()
    erase(collect(["fill the kettle", "ask Quentin"], person="FIRST"))
    assert StoredDraft.objects.exists()
    erase(collect(["fill the kettle", "ask Zebedee"], person="SECOND"))
    assert not StoredDraft.objects.exists()


def test_a_draft_and_the_models_record_follow_a_new_name(draft, admin_client):
    scenario = store_sample()
    TrainedGenerator.objects.create(scenarios=["Making tea", "other"], sequence_count=2)
    rename_scenario(scenario, "Brewing tea")
    assert TrainedGenerator.objects.get().scenarios == ["Brewing tea", "other"]
    admin_client.post(f"/admin/drafts/{draft.pk}/include/")
    assert scenario.sequences.filter(origin="model").count() == 2
    assert (
        '"Brewing tea"'
        in admin_client.get(f"/admin/drafts/{draft.pk}/download/json/").getvalue().decode()
    )


def test_no_answer_is_flagged_as_a_copy_of_a_model(examples):
    steps = examples[TEA][0]
    store(steps_table(TEA, [steps]))
    collect(list(steps))
    run_jobs()
    assert "model-written" not in str(Assignment.objects.get().flags)


def test_the_classifiers_judge_a_campaigns_first_answers():
    steps = ["get a mug", "fill the kettle", "put a tea bag in", "pour the tea", "drink the tea"]
    answers = steps, ["enjoy it", "drink your tea", "wait for tea", "take out teapot", "buy tea"]
    for number, answer in enumerate([*answers, ["find the puncture", "pump up the tire"]]):
        collect(answer, person=f"PERSON{number}")
    run_jobs()
    stored = Assignment.objects.order_by("id").values_list("flags", flat=True)
    kinds = [{flag["kind"] for flag in flags} & {"off topic", "odd order"} for flags in stored]
    assert kinds == [set(), {"odd order"}, {"off topic"}]

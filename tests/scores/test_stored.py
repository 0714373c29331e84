"""Scores in a project: the tab, the API, corrections, releases and erasure."""

import csv

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from playwright.sync_api import expect

from acquisition.corpus.records import StepKey
from acquisition.formats.reading import ReadOptions
from acquisition.services.erasure.people import erase
from acquisition.services.inclusion import set_included
from acquisition.services.scenarios import find_scenarios
from acquisition.services.variables import delete_variable
from alignment.models import PlacementCorrection, Scoring, StoredPlacements
from alignment.services import scores, scores_sheet
from alignment.services.alignments import ALIGN
from alignment.services.decisions import apply_edit
from alignment.services.overview import scenarios_to_align
from alignment.services.scores_sheet import correct, load_sheet
from alignment.services.versions import current_script
from loomcore.messages.progress import no_progress
from loomcore.messages.refusal import Refusal
from loomcore.models import Job
from prediction.services.generators import peoples_sequences
from prediction.services.sources import SEQUENCES, load_training_data
from scriptloom.exports import export
from scriptloom.library.scores import score_stored
from scriptloom.models import Release
from scriptloom.services.access import issue_token
from scriptloom.services.releases import request_release
from tests.review.small import stored
from tests.scores.tea import FOREIGN, USUAL, norm_steps, script_of, table_of
from tests.support.data import collect, person_with, run_jobs, source

PEOPLE = table_of({"1": USUAL, "2": [*USUAL, FOREIGN]})
FOREIGN_STEP = StepKey("2", 6)


def work():
    """Run the waiting scoring job within the test's transaction."""
    for job in Job.objects.filter(kind=scores.SCORE, state=Job.State.QUEUED):
        job.delete()
        scores_sheet.score(job, no_progress)()


@pytest.fixture
def tea(db):
    steps = list(norm_steps())
    return stored([(x.sequence, x.position, x.text) for _, x in steps], script_of(steps))


@pytest.fixture
def scored(tea):
    scores.pin_norm(tea)
    scores.add_people(tea, [source(PEOPLE)], ReadOptions(variables=["group"]))
    work()
    return tea


def rows_of(scenario):
    return list(load_sheet(scenario).all_scores(with_variables=False).table.records())


def client_of(role):
    user = person_with(role)
    (client := Client(headers={"Authorization": f"Bearer {issue_token(user, role)}"})).force_login(
        user
    )
    return client


def download(client, scenario, name="scores"):
    response = client.get(f"/admin/scripts/{scenario.pk}/scores/{name}.csv")
    return list(csv.DictReader(response.content.decode("utf-8-sig").splitlines()))


def test_new_people_stay_out_of_the_script_and_its_releases(tea):
    owner, at = client_of("owner"), f"/admin/scripts/{tea.pk}/scores/"
    before, revision = current_script(tea), tea.revision
    assert "Pin the norm" in owner.get(at).text
    owner.post(f"{at}pin/")
    upload = {"files": SimpleUploadedFile("new.csv", PEOPLE.encode()), "variables": "group"}
    assert "2 sequences wait" in owner.post(f"{at}add/", upload, follow=True).text
    assert "must be scored first" in owner.get(f"{at}scores.csv", follow=True).text
    work()
    rows = download(owner, tea)
    assert [(x["intrusions"], x["group"]) for x in rows] == [
        ("0", "group of 1"),
        ("1", "group of 2"),
    ]
    tea.refresh_from_db()
    assert (current_script(tea), tea.revision, tea.sequences.count()) == (before, revision, 12)
    request_release("1.0")
    assert list(Release.objects.get().scenarios.all()) == [tea]


def test_edits_leave_the_norm_alone_until_it_is_pinned_again(scored):
    before, reviewer = rows_of(scored), person_with("reviewer")
    correct(scored, reviewer, FOREIGN_STEP, "milk")
    merged = apply_edit(scored, reviewer, {"kind": "merge", "events": ["pour", "milk"]}, seen=None)
    assert "milk" not in [event.id for event in merged.review.script.events]
    assert rows_of(scored)[0] == before[0]
    scores.pin_norm(scored)
    work()
    assert (rows_of(scored)[1]["intrusions"], rows_of(scored)[1]["corrections"]) == (1, 0)
    scores.pin_norm(scored, version=1)
    work()
    assert (rows_of(scored)[1]["intrusions"], rows_of(scored)[1]["corrections"]) == (0, 1)
    with pytest.raises(Refusal, match="already in"):
        scores.pin_norm(scored, people="others")


def test_a_correction_reaches_every_output_and_respects_a_colleague(scored):
    owner, reviewer, reader = map(client_of, ("owner", "reviewer", "read-only"))
    person = scored.scoring.people.sequences.get(key="2").pk
    page, api = f"/admin/scripts/{scored.pk}/scores/{person}/", f"/api/scenarios/{scored.pk}/scores"
    form, step = {"seen-6": 0, "event-6": "milk"}, FOREIGN_STEP._asdict()
    assert reader.post(f"{page}correct/", form).status_code == 403
    assert reader.post(f"{api}/take-back", step, "application/json").status_code == 403
    for _ in range(2):
        assert "Corrected by reviewer" in reviewer.post(f"{page}correct/", form, follow=True).text
    (line,) = PlacementCorrection.objects.all()
    assert download(reader, scored, "placements")[-1]["event"] == "milk"
    assert reader.get(api, {"offset": 1}).json()["items"][0]["intrusions"] == 0
    assert reader.get(f"{api}/placements").json()["items"][-1]["corrected_by"] == "reviewer"
    assert list(score_stored("making tea", [], None, ReadOptions()).table.records())[1][
        "corrections"
    ]

    late = owner.post(f"{api}/correct", step | {"event": "none", "seen": 0}, "application/json")
    assert (late.status_code, PlacementCorrection.objects.count()) == (409, 1)
    owner.post(f"{api}/take-back", step | {"seen": line.pk}, "application/json")
    assert rows_of(scored)[1]["intrusions"] == 1
    assert "Taken back by owner" in reader.get(page).text

    for address in (page, page.removesuffix(f"{person}/"), api):
        assert "group of 2" in owner.get(address).text
        assert "group of 2" not in (text := reviewer.get(address).text)
        assert "not a diagnosis" in text
    assert "group" not in download(reviewer, scored)[0]


def test_moving_a_step_to_a_named_event_makes_it_a_repetition_and_confirming_does_not(scored):
    correct(scored, None, StepKey("2", 5), "drink")
    assert rows_of(scored)[1]["repetitions"] == 0
    correct(scored, None, FOREIGN_STEP, "drink")
    assert rows_of(scored)[1]["repetitions"] == 1


def test_erasure_reaches_what_came_from_a_scored_person_or_the_norms(scored):
    correct(scored, None, FOREIGN_STEP, "milk")
    correct(scored, None, StepKey("1", 1), "none")
    erase(scored.scoring.people.sequences.get(key="2"))
    assert (StoredPlacements.objects.count(), PlacementCorrection.objects.count()) == (1, 1)
    erase(scored.sequences.get(key="3"))
    assert (StoredPlacements.objects.count(), Scoring.objects.get().reference) == (0, [])
    work()
    assert sorted(int(id) for id, *_ in Scoring.objects.get().reference) == [1, 2, *range(4, 13)]
    assert [(row["sequence"], row["corrections"]) for row in rows_of(scored)] == [("1", 1)]


@pytest.mark.parametrize("of_the_norm", [True, False])
def test_a_job_stores_nothing_of_someone_erased_while_it_ran(tea, of_the_norm):
    job = scores.pin_norm(tea)
    scores.add_people(tea, [source(PEOPLE)], ReadOptions())
    store = scores_sheet.score(job, no_progress)
    erase((tea if of_the_norm else tea.scoring.people).sequences.get(key="2"))
    store()
    kept = StoredPlacements.objects.values_list("sequence__key", flat=True)
    assert list(kept) == ([] if of_the_norm else ["1"])


def test_a_campaigns_answer_and_an_exclusion_are_scored_unasked(scored):
    collect(USUAL[::-1], scored.scoring.people.name)
    set_included(scored.sequences.filter(key="1"), False)
    work()
    assert rows_of(scored)[-1]["sequencing_errors_percentile"] == 100
    assert len(load_sheet(scored).all_scores(with_variables=False).norm_table.rows) == 11


def add(scenario, text, **options):
    report = scores.add_people(scenario, [source(text)], ReadOptions(), **options)
    work()
    return report


def wide(people, title="participant"):
    titles = ",".join(f"step {number}" for number in range(1, len(USUAL) + 1))
    return f"{title},{titles}\n" + "".join(f"{id},{','.join(x)}\n" for id, x in people.items())


def test_people_to_score_are_no_crowd_unless_named_even_after_the_norm_is_deleted(scored, tmp_path):
    people, owner = scored.scoring.people, client_of("owner")
    collect([*USUAL, "Phone the doctor"], people.name)
    assert not Job.objects.filter(kind=ALIGN, subject=people.pk).exists()
    assert people not in scenarios_to_align()
    assert find_scenarios([]) == [scored]
    trained = load_training_data([SEQUENCES])
    assert len(trained.sequences) == len(trained.writers.sequences) == 12
    assert trained.stocks[SEQUENCES].size == peoples_sequences().count() == 12
    for names, is_held in (([], False), ([people.name], True)):
        (path,) = export("steps", find_scenarios(names), tmp_path / str(is_held))
        assert (FOREIGN in path.read_text()) == is_held

    at = f"/admin/acquisition/scenario/{scored.pk}/delete/"
    assert "Its people stay" in owner.get(at).text
    owner.post(at, {"post": "yes"})
    assert not Scoring.objects.exists()
    with pytest.raises(Refusal, match="nothing to release"):
        request_release("1.0")
    delete_variable("group", [])
    assert not any(people.sequences.values_list("variables", flat=True))
    owner.post(f"/admin/acquisition/scenario/{people.pk}/change/", {"name": people.name})
    assert find_scenarios([]) == [people]


def test_nobody_is_taken_for_a_namesake_and_each_score_has_its_files_id(tea):
    scores.pin_norm(tea)
    patients = wide({"3": USUAL, "P01": USUAL, "2": USUAL[::-1]}, "patient")
    controls = table_of({"1": USUAL, "2": USUAL, "Ann Lee": USUAL[1:]})
    assert not add(tea, patients).notes
    notes = " ".join(add(tea, controls).notes)
    assert "Gave 1 sequence a new number" in notes
    assert "Numbered 1 sequence in the order" in notes
    assert [add(tea, again).added["sequence"] for again in (patients, controls)] == [0, 0]
    owner, at = client_of("owner"), f"/admin/scripts/{tea.pk}/scores/"
    rows = [
        (x["sequence"], x["file_id"], x["sequencing_errors"] > "0") for x in download(owner, tea)
    ]
    assert rows == [
        *(("3", "3", False), ("P01", "P01", False), ("2", "2", True)),
        *(("1", "1", False), ("4", "2", False), ("5", "", False)),
    ]
    assert download(owner, tea, "placements")[0]["file_id"] == "3"
    assert "Id in its file" in (text := owner.get(at).text)
    assert "left out" not in text

    erase(tea.scoring.people.sequences.get(key="2"))
    assert add(tea, patients).added["sequence"] == 0
    assert add(tea, wide({"2": [*USUAL[1:], USUAL[0]]})).added["sequence"] == 1
    assert "1 left out" in owner.get(at).text
    assert owner.get(f"/api/scenarios/{tea.pk}/scores").json()["left_out"] == 1


@pytest.mark.once
def test_a_file_of_another_scenario_is_added_only_if_confirmed(tea):
    scores.pin_norm(tea)
    owner, people = client_of("owner"), tea.scoring.people.sequences
    page, api = f"/admin/scripts/{tea.pk}/scores/add/", f"/api/scenarios/{tea.pk}/scores/people"
    for before, at in enumerate((page, api)):
        cake = table_of({f"P{before}": USUAL}, "baking a cake").encode()
        refused = owner.post(at, {"files": SimpleUploadedFile("cake.csv", cake)}, follow=True)
        assert ("nobody was added" in refused.text, people.count()) == (True, before)
        owner.post(at, {"files": SimpleUploadedFile("cake.csv", cake), "any_scenario": "on"})
        assert people.count() == before + 1


@pytest.mark.once
def test_a_persons_page_marks_the_one_misplaced_step_and_saves_past_a_conflict(tea):
    scores.pin_norm(tea)
    add(tea, table_of({"1": [USUAL[-1], *USUAL[:-1]]}))
    page = f"/admin/scripts/{tea.pk}/scores/{tea.scoring.people.sequences.get().pk}/"
    steps = (owner := client_of("owner")).get(page).context["steps"]
    assert [step["position"] for step in steps if step["belongs"]] == [1]
    assert len(steps[0]["belongs"]["after"]) == rows_of(tea)[0]["sequencing_errors"] > 1

    correct(tea, person_with("reviewer"), StepKey("1", 1), "milk")
    form = {"event-1": "none", "event-2": "none", "event-3": "boil", "was-3": "boil|"}
    sent = owner.post(f"{page}correct/", form | {f"seen-{x}": 0 for x in "123"}, follow=True)
    assert "yours wasn" in sent.text
    saved = PlacementCorrection.objects.values_list("step__position", "event")
    assert list(saved) == [(1, "milk"), (2, "")]


@pytest.mark.slow
@pytest.mark.browser
@pytest.mark.once
@pytest.mark.django_db(transaction=True)
def test_an_owner_scores_a_file_and_corrects_a_step_in_a_browser(tea, owner_page, live_server):
    page, file = owner_page, {"name": "new.csv", "mimeType": "text/csv", "buffer": PEOPLE.encode()}
    page.goto(f"{live_server.url}/admin/scripts/{tea.pk}/history/")
    page.get_by_role("link", name="Scores").click()
    page.get_by_role("button", name="Pin the norm").click()
    page.get_by_label("Files of steps").set_input_files(file)
    page.get_by_role("button", name="Add and score").click()
    expect(page.get_by_text("2 sequences wait")).to_be_visible()
    run_jobs()
    page.locator(".scores").get_by_role("link", name="2").click()
    page.get_by_label("Event of step 6", exact=True).select_option("milk")
    page.get_by_label("Second event of step 1").select_option("boil")
    page.get_by_role("button", name="Save changes").click()
    expect(page.locator("#step-1")).to_contain_text("Corrected by")
    assert PlacementCorrection.objects.count() == 2
    expect(page.locator("#step-6")).to_contain_text(f"Corrected by {User.objects.get()}")
    expect(page.locator("#step-6")).to_contain_text("The norm has it before “drink the tea”")
    page.get_by_role("button", name="Take back the correction of step 6").click()
    expect(page.locator("#step-6 .badge.bad")).to_have_text("Intrusion")

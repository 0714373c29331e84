import io
import re
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from acquisition.models import Scenario, Sequence, Step, Story
from alignment.services.alignments import request_alignment
from loomcore.models import Job
from tests.support.data import TEA, collect, run_jobs, store

pytestmark = pytest.mark.django_db(transaction=True)

SCENARIOS = "/admin/acquisition/scenario/"
SEQUENCES = "/admin/acquisition/sequence/"
LISTS = ["/admin/", SCENARIOS, SEQUENCES, "/admin/loomcore/job/", "/admin/export/"]


def upload(client, **files):
    files = [SimpleUploadedFile(f"{name}.csv", text.encode()) for name, text in files.items()]
    return client.post("/admin/import/", {"files": files}, follow=True).text


def test_an_upload_is_imported_and_counted(admin_client):
    assert "Added 1 scenario, 2 sequences, 8 steps." in upload(admin_client, tea=TEA)


def test_one_bad_file_in_an_upload_stores_nothing(admin_client):
    page = upload(admin_client, good=TEA, bad=TEA.replace(",text", ",words"))
    assert "bad.csv, line 1: The column &quot;text&quot; is missing" in page
    assert not Step.objects.exists()


def test_a_scenario_shows_its_state(admin_client):
    store()
    assert "Not aligned" in admin_client.get(SCENARIOS).text
    admin_client.post("/admin/scripts/align/")
    assert "Cancel" in admin_client.get(SCENARIOS).text
    run_jobs()
    assert ">Aligned<" in admin_client.get(SCENARIOS).text
    store(TEA.replace("boil water", "heat water"))
    assert "Out of date" in admin_client.get(SCENARIOS).text


def test_a_waiting_job_says_that_no_worker_runs_and_can_be_cancelled_and_retried(admin_client):
    store()
    job = request_alignment(Scenario.objects.get())
    assert "No worker is running" in admin_client.get(f"/admin/jobs/{job.pk}/").text
    admin_client.post(f"/admin/jobs/{job.pk}/cancel/")
    admin_client.post(f"/admin/jobs/{job.pk}/retry/")
    assert list(Job.objects.values_list("state", flat=True)) == ["queued", "cancelled"]


def test_a_scenario_can_be_added_renamed_and_deleted(admin_client):
    store()
    tea = Scenario.objects.get()
    assert "Another scenario" in admin_client.post(f"{SCENARIOS}add/", {"name": "Making TEA"}).text
    admin_client.post(f"{SCENARIOS}add/", {"name": "walking the dog"})
    admin_client.post(f"{SCENARIOS}{tea.pk}/change/", {"name": "brewing tea"})
    assert [s.slug for s in Scenario.objects.all()] == ["brewing-tea", "walking-the-dog"]
    admin_client.post(f"{SCENARIOS}{tea.pk}/delete/", {"post": "yes"})
    assert (Scenario.objects.count(), Step.objects.count()) == (1, 0)


def test_a_sequence_that_is_left_out_leaves_every_download(admin_client):
    store()
    store(TEA.replace("boil water", "boil the secret water"))
    request_alignment(Scenario.objects.get())
    run_jobs()
    chosen = Sequence.objects.get(key="3").pk
    admin_client.post(SEQUENCES, {"action": "leave_out", "_selected_action": chosen})

    contents = [admin_client.get("/admin/export/steps/").getvalue()]
    for name in ("scripts", "descript"):
        archive = zipfile.ZipFile(io.BytesIO(admin_client.get(f"/admin/export/{name}/").getvalue()))
        contents += [archive.read(x) for x in archive.namelist() if not x.endswith(".pdf")]
    assert all(b"water" in content and b"secret" not in content for content in contents)


def test_a_story_is_excluded_and_included_again_from_its_list(admin_client):
    story = Story.objects.create(key="1", text="I made tea.", origin="import")
    for action, said in [("leave_out", "Excluded 1 story."), ("take_back", "Included 1 story")]:
        chosen = {"action": action, "_selected_action": story.pk}
        page = admin_client.post("/admin/acquisition/story/", chosen, follow=True).text
        assert said in page
        assert "Exclude from mapping and exports" in page
        assert Story.objects.get().included == (action == "take_back")


def test_peoples_text_stays_text(admin_client):
    store(TEA.replace("making tea", "<i>tea</i>").replace("boil water", "<i>boil</i>"))
    request_alignment(Scenario.objects.get())
    run_jobs()
    for url in [*LISTS, f"{SEQUENCES}{Sequence.objects.get(key='2').pk}/change/"]:
        page = admin_client.get(url).text
        assert "&lt;i&gt;" in page, url
        assert "<i>" not in page, url
        assert all(src.startswith("/") for src in re.findall('<script src="(.*?)"', page)), url


@pytest.mark.parametrize("url", LISTS)
def test_queries_do_not_grow_with_the_data(admin_client, url):
    counts = []
    for names in (["a"], ["b", "c", "d"]):
        for name in names:
            store(TEA.replace("making tea", name))
            request_alignment(Scenario.objects.get(name=name))
        with CaptureQueriesContext(connection) as queries:
            assert admin_client.get(url).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_a_scenario_with_a_campaign_cannot_be_deleted(admin_client):
    collect(["boil water", "drink"])
    page = admin_client.post(f"{SCENARIOS}{Scenario.objects.get().pk}/delete/", {"post": "yes"})
    assert "Campaign: making tea" in page.text
    assert Step.objects.count() == 2

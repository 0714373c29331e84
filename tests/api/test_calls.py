import io
import re
import zipfile

from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile

from scriptloom.models import ApiToken
from tests.support.data import TEA, run_jobs, store


def test_a_study_from_import_to_release(api):
    def upload(**options):
        files = [SimpleUploadedFile("tea.csv", TEA.replace(",text", ",words").encode())]
        return api.client.post("/api/imports", {"files": files, **options}).json()

    assert "tea.csv, line 1" in upload()["detail"]
    assert upload(column="words=text")["added"] == {"scenario": 1, "sequence": 2, "step": 8}
    tea = f"/scenarios/{api('/scenarios')['items'][0]['id']}"
    job = api(f"{tea}/align", {})
    run_jobs()
    assert api(f"/jobs/{job['id']}")["state"] == "done"

    rename = {"kind": "rename", "event": "e1", "label": "heat water"}
    api(f"{tea}/decisions", {"edit": rename, "seen": api(f"{tea}/script")["state"]})
    assert api(f"{tea}/script")["events"][0]["label"] == "heat water"
    api(f"{tea}/undo", {})
    assert [one["kind"] for one in api(f"{tea}/decisions")["items"]] == ["align", "edit", "undo"]

    api("/releases", {"version": "1.0"})
    run_jobs()
    (release,) = api("/releases")["items"]
    bundle = api.client.get(f"/api/releases/{release['id']}/bundle").getvalue()
    steps = zipfile.ZipFile(io.BytesIO(bundle)).read("steps/steps.csv")
    assert steps == api.client.get("/api/exports/steps").getvalue()


def test_a_campaign_is_made_opened_and_followed(api):
    campaign = api("/campaigns", {"name": "pilot", "scenarios": ["making tea"], "quota": 7})
    assert api(f"/campaigns/{campaign['id']}/open", {})["state"] == "open"
    (progress,) = api(f"/campaigns/{campaign['id']}/progress")["scenarios"]
    assert (progress["name"], progress["places"]) == ("making tea", 7)
    api("/campaigns", {"name": "other", "scenarios": ["tea"], "quoat": 7}, status=422)


def test_lists_are_paged(api):
    store()
    page = api(f"/scenarios/{api('/scenarios')['items'][0]['id']}/sequences?limit=1&offset=1")
    assert (page["count"], [one["key"] for one in page["items"]]) == (2, ["2"])
    api("/scenarios?limit=100000", status=422)


def test_a_token_works_until_it_is_revoked_or_its_person_is_locked_out(admin_client, client):
    def status_with_new_token():
        page = admin_client.post("/admin/api/", {"name": "notebook"}).text
        headers = {"Authorization": f"Bearer {re.search(r'sl_[-_a-zA-Z0-9]+', page)[0]}"}
        return lambda: client.get("/api/jobs", headers=headers).status_code

    first, second = status_with_new_token(), status_with_new_token()
    admin_client.post(f"/admin/api/{ApiToken.objects.first().pk}/revoke/")
    assert (first(), second()) == (401, 200)
    User.objects.update(is_active=False)
    assert second() == 401


def test_the_schema_gives_each_thing_its_own_states(client):
    schemas = client.get("/api/openapi.json").json()["components"]["schemas"]
    for name, state in {"JobOut": "queued", "CampaignOut": "paused", "ReleaseOut": "built"}.items():
        states = schemas[name]["properties"]["state"]["$ref"].rpartition("/")[2]
        assert state in schemas[states]["enum"]

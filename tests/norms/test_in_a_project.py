"""Norms of a stored script: the tab, the API, stability's job, exports and releases."""

import csv
import io
import zipfile

import pytest
from django.test import Client
from django.urls import reverse

from acquisition.models import Scenario
from acquisition.services.inclusion import set_included
from acquisition.services.variables import delete_variable
from alignment.models import StoredResamples
from alignment.norms import resampling
from alignment.services.alignments import request_alignment
from alignment.services.decisions import apply_edit
from alignment.services.norms import current_norms
from alignment.services.stability import RESAMPLE
from loomcore.models import Job
from scriptloom.exports import export
from scriptloom.services.access import issue_token
from scriptloom.services.releases import copy_bundle, find_release, request_release
from tests.support.data import SAMPLE, person_with, run_jobs, store

pytestmark = pytest.mark.django_db(transaction=True)
TEA_BREAK = SAMPLE.with_name("tea-break.csv")


@pytest.fixture
def tea(monkeypatch):
    monkeypatch.setattr(resampling.resample, "__defaults__", (None, 4, resampling.no_progress))
    store(TEA_BREAK.read_text(), variables=["place"])
    request_alignment(scenario := Scenario.objects.get())
    run_jobs()
    return scenario


def as_a(role):
    (client := Client()).force_login(user := person_with(role))
    return client, {"Authorization": f"Bearer {issue_token(user, 'test')}"}


def test_only_an_owner_sees_variables_on_any_path(tea):
    tab, api = reverse("norms", args=[tea.pk]), f"/api/scenarios/{tea.pk}/norms"
    owner, token = as_a("owner")
    assert "Differences by <bdi>place" in owner.get(tab, {"by": "Place"}).text
    assert "place" in owner.get(f"{tab}sequences.csv").text
    assert owner.get(f"{tab}comparison.csv", {"by": "place"}).text.count("home,work") > 10
    tables = owner.get(api, {"by": "place"}, headers=token).json()["tables"]
    assert tables["summary"][0]["overall_p"] < 0.001

    reviewer, token = as_a("reviewer")
    page = reviewer.get(tab, {"by": "place"}).text
    assert "There is no variable" in page and "Differences by" not in page and "Methods" in page
    assert "place" not in reviewer.get(f"{tab}sequences.csv").text
    assert reviewer.get(f"{tab}comparison.csv", {"by": "place"}).status_code == 404
    assert reviewer.get(api, {"by": "place"}, headers=token).status_code == 400
    assert "place" not in reviewer.get(api, headers=token).json()["tables"]["sequences"][0]


def test_stability_outlives_edits_and_follows_new_sequences(tea):
    assert current_norms(tea).stability is None and not Job.objects.filter(kind=RESAMPLE)
    address = reverse("measure-stability", args=[tea.pk])
    assert as_a("read-only")[0].post(address).status_code == 403
    (reviewer := as_a("reviewer")[0]).post(address)
    run_jobs()
    before = current_norms(tea)
    steady = [e.id for e in before.script.events if before.stability[e.id] == 1 and e.support > 35]

    apply_edit(tea, person_with("owner"), {"kind": "merge", "events": steady[:2]}, seen=None)
    after = current_norms(tea)
    (merged,) = set(steady[:2]) & set(after.stability)
    assert after.stability[merged] == 0 and after.corrections.decisions == 1
    events = reviewer.get(f"{reverse('script', args=[tea.pk])}state/").json()["events"]
    assert {event["id"]: event["stability"] for event in events} == after.stability

    set_included(tea.sequences.filter(key="1"), False)
    assert current_norms(tea).stability is None
    run_jobs()
    assert current_norms(tea).stability and StoredResamples.objects.count() == 1


def test_a_second_export_drops_the_comparison_of_a_deleted_variable(tea, tmp_path):
    first = export("norms", [tea], tmp_path)
    assert tmp_path / tea.slug / "by-place" / "comparison.csv" in first
    delete_variable("place", [tea])
    assert set(export("norms", [tea], tmp_path)) == set((tmp_path / tea.slug).iterdir())


def test_a_release_compares_only_by_the_variables_that_are_ticked(tea, tmp_path):
    def released(version, **details):
        request_release(version, [tea], **details)
        run_jobs()
        with zipfile.ZipFile(copy_bundle(find_release(version), tmp_path)) as bundle:
            names = (name for name in bundle.namelist() if name.startswith("norms/"))
            return {name.split("/", 2)[2]: bundle.read(name) for name in names}

    plain, ticked = released("1"), released("2", variables=["place"])
    assert "report.html" in plain and not any(b"place" in plain[x] for x in plain if ".csv" in x)
    assert not any(name.startswith("by-") for name in plain)
    assert b"Differences by" in ticked["by-place/report.html"]
    rows = list(csv.DictReader(io.StringIO(ticked["sequences.csv"].decode())))
    assert [(row["sequence"], row["place"]) for row in rows[:2]] == [("1", "home"), ("2", "work")]

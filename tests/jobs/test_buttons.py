"""Cancelling and retrying a job need the role that starts its kind."""

import pytest
from django.contrib.auth.models import Permission
from django.test import Client

from alignment.services.alignments import ALIGN
from alignment.services.scores import SCORE
from alignment.services.stability import RESAMPLE
from loomcore.jobs import kinds
from loomcore.models import Job
from prediction.services.drafts import DRAFT
from prediction.services.predictors import TRAIN
from scriptloom.services.access import issue_token
from tests.support.data import person_with
from textmapping.services.mappings import MAP, PLACE

pytestmark = pytest.mark.django_db

JOBS = "/admin/loomcore/job/"
REVIEWERS_START = {ALIGN, RESAMPLE, SCORE, MAP, PLACE, TRAIN, DRAFT}


def clients(role):
    person, pages = person_with(role), Client()
    pages.force_login(person)
    return pages, Client(headers={"Authorization": f"Bearer {issue_token(person, 'tests')}"})


def only_job(kind, state):
    Job.objects.all().delete()
    return Job.objects.create(kind=kind, subject="1", title="Work", state=state)


def states():
    return list(Job.objects.values_list("state", flat=True))


@pytest.mark.parametrize("role", ["owner", "reviewer", "read-only"])
@pytest.mark.parametrize(
    ("button", "before", "after"),
    [("cancel", "queued", ["cancelled"]), ("retry", "cancelled", ["queued", "cancelled"])],
)
def test_a_button_shows_and_works_only_for_those_who_may_start_the_job(role, button, before, after):
    pages, api = clients(role)
    for kind in kinds._kinds:
        may = role == "owner" or (role == "reviewer" and kind in REVIEWERS_START)
        job = only_job(kind, before)
        address = f"/admin/jobs/{job.pk}/{button}/"
        assert (address in pages.get(JOBS).text) == may, kind
        assert pages.post(address).status_code == (302 if may else 403), kind
        assert states() == (after if may else [before]), kind
        job = only_job(kind, before)
        assert api.post(f"/api/jobs/{job.pk}/{button}").status_code == (200 if may else 403), kind
        assert states() == (after if may else [before]), kind


@pytest.mark.parametrize("state", ["queued", "running", "done"])
def test_only_a_job_that_failed_or_was_cancelled_is_retried(state):
    pages, api = clients("owner")
    job = only_job("align", state)
    reason = "Only a job that failed or was cancelled can be retried."
    assert reason in pages.post(f"/admin/jobs/{job.pk}/retry/", follow=True).text
    refused = api.post(f"/api/jobs/{job.pk}/retry")
    assert (refused.status_code, states()) == (400, [state])
    assert reason in refused.json()["detail"]


def test_a_stored_job_of_a_kind_that_is_gone_has_no_buttons():
    pages, _ = clients("owner")
    job = only_job("gone", "failed")
    assert "Retry" not in pages.get(JOBS).text
    assert pages.post(f"/admin/jobs/{job.pk}/retry/").status_code == 403


@pytest.mark.parametrize(("role", "status"), [("owner", 200), ("reviewer", 403)])
def test_a_kind_without_a_permission_is_the_owners(role, status, monkeypatch):
    monkeypatch.setattr(kinds, "_kinds", {})
    kinds.register("mine", "mine.work")
    _, api = clients(role)
    assert api.post(f"/api/jobs/{only_job('mine', 'queued').pk}/cancel").status_code == status


def test_each_kind_names_a_permission_that_exists():
    rows = Permission.objects.values_list("content_type__app_label", "codename")
    assert {kind.permission for kind in kinds._kinds.values()} <= {".".join(row) for row in rows}

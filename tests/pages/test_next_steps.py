from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone
from lxml import html

from acquisition.models import Assignment, Scenario
from acquisition.services.campaigns.setup import close_campaign, create_campaign, open_campaign
from acquisition.services.inclusion import review_answers
from acquisition.services.payments import ledger
from alignment.services.alignments import request_alignment
from alignment.services.versions import approve, withdraw_approval
from loomcore.jobs.queue import retry, submit
from loomcore.models import Job
from prediction.services.predictors import TRAIN
from scriptloom.services.releases import request_release
from tests.campaigns.crowd import Person, aligned_tea
from tests.stories.tales import TEXT, put_mapping, store_stories
from tests.support.data import TEA, person_with, run_jobs, store

pytestmark = pytest.mark.django_db(transaction=True)


def steps(client):
    """Their texts. Each of their buttons must lead to a page that this person may see."""
    card = html.fromstring(client.get("/admin/").text).get_element_by_id("next-steps")
    assert all(client.get(url).status_code == 200 for url in card.xpath("./div[1]//a/@href"))
    return [" ".join(step.text_content().split()) for step in card.xpath("./div")]


def client_of(role):
    client = Client()
    client.force_login(person_with(role))
    return client


def test_an_empty_project_offers_a_campaign_and_an_import_to_owners_only(admin_client):
    assert steps(admin_client)[0].endswith("Start a campaign Import files")
    assert steps(client_of("reviewer"))[0].startswith("Nothing to do yet")


def test_a_campaign_leads_from_its_draft_to_its_pay_file(admin_client):
    campaign = create_campaign("pilot", "steps", ["making tea"], quota=1)
    assert "is a draft" in steps(admin_client)[0]
    open_campaign(campaign)
    assert "is open, with 0 of 1 answers" in steps(admin_client)[0]
    Person(campaign).finish()
    Assignment.objects.update(suspicion=1)
    assert "1 flagged answer" in steps(admin_client)[0]
    assert "pilot" not in steps(client_of("reviewer"))[0]
    review_answers(Assignment.objects.all(), True)
    assert "has all its answers" in steps(admin_client)[0]
    close_campaign(campaign)
    assert "1 payment due" in steps(admin_client)[0]
    (payout,) = ledger.make_payouts(campaign, bonus=False)
    assert "1 pay file to download" in steps(admin_client)[0]
    ledger.hand_out(payout)
    assert "A script needs sequences" in steps(admin_client)[0]


def test_a_job_shows_while_it_runs_and_for_a_day_after_it_fails(admin_client):
    store()
    assert "New sequences wait in 1 scenario" in steps(admin_client)[0]
    job = request_alignment(Scenario.objects.get())
    (only,) = steps(admin_client)
    assert "under way: Align making tea" in only
    Job.objects.update(state="failed", message="No encoder.", finished_at=timezone.now())
    assert "has failed: Align making tea. Failed No encoder. Retry" in steps(admin_client)[0]
    job.refresh_from_db()
    retry(job)
    assert "has failed" not in str(steps(admin_client))
    Job.objects.update(state="failed", finished_at=timezone.now() - timedelta(days=2))
    assert "New sequences wait" in steps(admin_client)[0]


def test_a_script_leads_through_approval_and_stories_to_a_release(admin_client, admin_user):
    tea, reviewer = aligned_tea(), client_of("reviewer")
    submit(TRAIN, "default", "Train")
    assert 'Nobody has reviewed the script of "making tea"' in steps(admin_client)[0]
    assert "Browse the scripts" in steps(client_of("read-only"))[-1]
    approve(tea, admin_user, seen=None)
    assert "Make a release" in steps(admin_client)[0]
    withdraw_approval(tea, admin_user)
    assert steps(admin_client)[0].endswith("Go and approve Go on reviewing")
    assert steps(reviewer)[0].endswith("aren't approved. Go on reviewing")
    approve(tea, admin_user, seen=None)
    (story,) = store_stories({"tale": TEXT})
    assert "Mapping is behind for 1 story" in steps(admin_client)[0]
    put_mapping(story)
    assert 'Nobody has reviewed a story of "making tea"' in steps(reviewer)[0]


def test_after_a_release_come_predicting_and_drafting_until_the_data_changes(admin_client):
    aligned_tea()
    request_release("1.0")
    run_jobs()
    train, draft, *rest = steps(admin_client)
    assert "Train a model" in train
    assert "Draft a script" in draft
    assert "release" not in str(rest)
    store(TEA)
    assert "changed since its last release" in str(steps(admin_client))


def test_someone_without_a_role_is_told_so(client):
    client.force_login(User.objects.create_user("new", is_staff=True))
    assert "You have no role" in steps(client)[0]

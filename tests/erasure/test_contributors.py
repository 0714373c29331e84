from datetime import timedelta
from pathlib import Path

import pytest
from django.db import connection
from django.utils import timezone

from acquisition.models import Contributor, Payment, Scenario, Sequence, Step, Story
from acquisition.services.campaigns.progress import provenance
from acquisition.services.inclusion import set_included
from acquisition.services.payments import ledger
from acquisition.signals import contributor_erased
from alignment.services.versions import current_script
from loomcore.jobs.attempts import run_job
from loomcore.models import Job, VectorBatch
from scriptloom import exports
from tests.campaigns.crowd import STEPS, Person, campaign_of
from tests.erasure.writers import everything_stored
from tests.support.data import erase_by_id, run_jobs, store

pytestmark = pytest.mark.django_db(transaction=True)

SECRET = [*STEPS[:4], "Pour the zanzibar", "Drink the zanzibar"]


def test_erasure_leaves_no_trace_of_the_text_and_an_old_export_brings_none_back(tmp_path):
    campaign = campaign_of(quota=3)
    Person(campaign, "ann-id").finish(SECRET)
    for name in ("bob", "cy"):
        Person(campaign, name).finish()
    Person(campaign_of("story", name="told", min_words=1), "ann-id").start().send(story="zanzibar")
    Person(campaign_of(name="unfinished"), "ann-id").finish(["zanzibar draft"])
    run_jobs()
    (old_export,) = exports.export("steps", list(Scenario.objects.all()), tmp_path)
    ledger.make_payouts(campaign, bonus=False)
    assert erase_by_id("ann-id").id_kept_for_pay

    Payment.objects.update(state="paid")
    assert not erase_by_id("ann-id").id_kept_for_pay
    assert not VectorBatch.objects.exists()
    assert current_script(Scenario.objects.get()).sequence_count == 2
    store(old_export.read_bytes())
    set_included(Sequence.objects.all(), True)
    run_jobs()
    assert (Sequence.objects.filter(included=True).count(), Story.objects.get().included) == (
        2,
        False,
    )
    assert not [rows for rows in everything_stored() if "zanzibar" in rows or "ann-id" in rows]
    if connection.vendor == "sqlite":
        database = Path(connection.settings_dict["NAME"])
        assert not any(
            b"zanzibar" in f.read_bytes() for f in database.parent.glob(f"{database.name}-wal")
        )
    assert Payment.objects.filter(amount=campaign.reward).count() == 3
    assert (Person(campaign, "ann-id").at, Person(campaign, "dee").at) == ("done", "consent")
    assert provenance(campaign).contributors == 2


def test_a_noun_leaves_the_stored_scripts_with_the_last_person_who_used_it():
    campaign = campaign_of()
    for name, steps in (("ann", SECRET), ("bob", SECRET), ("cy", STEPS), ("dee", STEPS)):
        Person(campaign, name).finish(steps)
    run_jobs()
    for name in ("ann", "bob"):
        assert "zanzibar" in str(current_script(Scenario.objects.get()).participants)
        erase_by_id(name)
    assert "kettle" in str(current_script(Scenario.objects.get()).participants)
    assert not [rows for rows in everything_stored() if "zanzibar" in rows]


def test_an_open_page_can_store_nothing_after_erasure_and_other_apps_are_told():
    ann, told = Person(campaign_of()).start(), []

    def listen(contributor, scenarios, **_):
        told.append((contributor.pseudonym, [scenario.name for scenario in scenarios]))

    contributor_erased.connect(listen)
    erase_by_id(pseudonym := Contributor.objects.get().pseudonym)
    contributor_erased.disconnect(listen)
    assert told == [(pseudonym, ["making tea"])]
    assert ann.send(step=SECRET).at == "done"
    assert not Step.objects.exists()


def test_vectors_that_a_running_job_stores_after_erasure_are_dropped_when_it_ends():
    Person(campaign_of()).finish(SECRET)
    Job.objects.update(state="running", due_at=timezone.now() + timedelta(minutes=1))
    erase_by_id("ann")
    for _ in range(2):
        Job.objects.filter(state="queued").update(due_at=timezone.now())
        run_job(Job.objects.get(state="queued").pk)
    VectorBatch.objects.create(collection=Scenario.objects.get().vector_collection)
    Job.objects.filter(state="running").update(state="done")
    run_jobs()
    assert not VectorBatch.objects.exists()

"""The job that checks a study, and what a check stores."""

import threading
from functools import partial

import pytest
from django.apps import apps
from django.core import serializers
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from acquisition.models import ProlificStudy, Visit
from acquisition.models.studies import POLL
from acquisition.services.campaigns.setup import save_campaign
from acquisition.services.studies import checks
from acquisition.services.studies.access import study_of
from acquisition.services.studies.drafts import unfollow
from acquisition.services.studies.overview import StudyOverview
from acquisition.services.studies.reviews import quote_approval
from loomcore.jobs.attempts import run_job
from loomcore.jobs.queue import cancel
from loomcore.models import Job
from tests.campaigns.crowd import Person
from tests.prolific.running import arrive, at_once, checked, confirm, finish, ledger
from tests.support.data import erase_by_id
from tests.support.prolific import TOKEN

POLLS = Job.objects.filter(kind=POLL)


def next_poll():
    return POLLS.filter(state="queued").first()


def seconds_to_next_poll():
    return (job := next_poll()) and round((job.due_at - timezone.now()).total_seconds(), -1)


def run_poll(wait=True):
    job = next_poll()
    POLLS.filter(pk=job.pk).update(due_at=timezone.now())
    assert run_job(job.pk)
    for thread in checks._checks.values() if wait else ():
        thread.join()
    return POLLS.get(pk=job.pk)


def everything_stored():
    rows = (row for model in apps.get_models() for row in model.objects.all())
    return serializers.serialize("json", rows)


def test_polling_slows_down_and_ends_with_the_study_and_keeps_few_jobs(prolific, live):
    run_poll()
    assert seconds_to_next_poll() <= 20
    finish(prolific, live, "ann", "bob", "cy", "di")
    run_poll()
    run_poll()
    assert (study_of(live).status, seconds_to_next_poll() > 30) == ("AWAITING REVIEW", True)
    for submission in prolific.submissions.values():
        prolific.approve(submission)
    run_poll()
    assert ledger() == prolific.paid() and len(ledger()) == 4
    run_poll()
    assert (next_poll(), POLLS.count()) == (None, 1)


@pytest.mark.slow
@pytest.mark.parametrize("call", ["get_study", "list_submissions"])
@pytest.mark.parametrize("how", [401, 429, 500, "drop", "garble"])
def test_a_failed_check_changes_nothing_is_shown_and_is_followed_by_another(
    prolific, live, call, how
):
    finish(prolific, live, "ann")
    prolific.fail(call, how, times=3)
    run_poll()
    assert "The last check failed. " in StudyOverview(study_of(live)).cautions[0]
    assert Visit.objects.get().platform_status == ""
    assert TOKEN not in everything_stored()
    prolific.recover()
    run_poll()
    assert (study_of(live).problem, Visit.objects.get().platform_status) == ("", "AWAITING REVIEW")


@pytest.fixture
def full(prolific, live):
    for name in ("ann", "bob", "cy", "di"):
        arrive(prolific, live, name).start()
    checked(live)
    prolific.calls.clear()
    return live


@pytest.mark.parametrize("status", ["RETURNED", "TIMED-OUT"])
def test_a_place_is_free_for_a_newcomer_who_comes_before_the_next_poll(prolific, full, status):
    prolific.leave("bob", status)
    assert arrive(prolific, full, "ed").finish().code


def test_many_newcomers_to_a_full_campaign_share_their_checks(prolific, full):
    at_once(*[partial(checks.has_room_after_check, full)] * 8)
    assert 1 <= prolific.calls.count("get_study") <= 3


def test_a_newcomer_waits_for_no_hang_and_adds_no_call_to_a_failure(prolific, full, monkeypatch):
    monkeypatch.setattr(checks, "NEWCOMERS_PATIENCE_SECONDS", 0.01)
    fault = prolific.fail("get_study", "hang")
    assert not checks.has_room_after_check(full)
    assert fault.reached.wait(30)
    prolific.recover()
    checks._checks[study_of(full).pk].join()
    assert not checks.has_room_after_check(full)
    assert prolific.calls == ["get_study"]


def test_prolific_is_left_alone_for_as_long_as_it_asks(prolific, live):
    prolific.fail("get_study", 429, headers={"Retry-After": 600})
    run_poll()
    assert seconds_to_next_poll() > 500


def test_a_hang_holds_up_neither_the_worker_nor_contributors(prolific, live, monkeypatch):
    monkeypatch.setattr(checks, "PATIENCE_SECONDS", 0.01)
    fault = prolific.fail("list_submissions", "hang")
    assert "slow to answer" in run_poll(wait=False).message
    assert fault.reached.wait(30)
    calls = len(prolific.calls)
    assert run_poll(wait=False).state == "done"
    finish(prolific, live, "ann")
    assert len(prolific.calls) == calls
    prolific.recover()
    checks._checks[study_of(live).pk].join()
    run_poll()
    assert study_of(live).submissions.count() == 1


def test_a_worker_without_the_token_says_so_and_keeps_trying(prolific, live, monkeypatch):
    monkeypatch.delenv("SCRIPTLOOM_PROLIFIC_TOKEN")
    run_poll()
    assert "The worker has no SCRIPTLOOM_PROLIFIC_TOKEN" in study_of(live).problem
    assert next_poll()


def test_cancelled_checks_are_shown_and_start_again_and_end_with_unfollowing(prolific, live):
    cancel(next_poll())
    assert "checks have stopped" in StudyOverview(study_of(live)).cautions[0]
    checked(live)
    unfollow(live)
    assert (run_poll().message, next_poll()) == ("The study is no longer followed.", None)


def test_a_slow_check_never_undoes_a_later_one(prolific, live):
    finish(prolific, live, "ann")
    read, may_go_on = threading.Event(), threading.Event()

    def delay_the_first(call):
        """At its last page, when it has read that Ann awaits review."""
        if (
            call == "list_submissions"
            and "list_submissions" in prolific.calls
            and not read.is_set()
        ):
            read.set()
            may_go_on.wait(30)

    prolific.calls.clear()
    prolific.on_call = delay_the_first
    run_poll(wait=False)
    assert read.wait(30)
    confirm(quote_approval(live))
    may_go_on.set()
    checks._checks[study_of(live).pk].join()
    assert (
        Visit.objects.get().platform_status == study_of(live).submissions.get().status == "APPROVED"
    )


def test_a_visit_that_is_no_submission_becomes_a_test(prolific, live):
    Person(live, "forger", STUDY_ID=live.study_id, SESSION_ID="c3" * 12).finish()
    finish(prolific, live, "ann")
    checked(live)
    assert list(Visit.objects.order_by("id").values_list("left_out", flat=True)) == ["test", ""]


def test_no_id_of_an_erased_person_or_of_one_who_never_came_stays(prolific, live):
    finish(prolific, live, "erased-person")
    prolific.complete("declining-person", arrive(prolific, live, "declining-person").code)
    confirm(quote_approval(live))
    assert "declining-person" not in everything_stored()
    prolific.leave("declining-person")
    erase_by_id("erased-person")
    checked(live)
    stored = everything_stored()
    assert not [
        x for x in ("erased-person", "declining-person", *prolific.submissions) if x in stored
    ]


def test_prolific_is_never_called_inside_a_transaction(prolific, live):
    with transaction.atomic(), pytest.raises(AssertionError):
        checks.check(ProlificStudy.objects.get())


def test_a_check_and_the_tab_take_as_many_queries_for_more_people(prolific, live, admin_client):
    save_campaign(live, quota=20)
    prolific.study["total_available_places"], counts = 20, []
    for names in ("ab", "cdefghijklmn"):
        finish(prolific, live, *names)
        with CaptureQueriesContext(connection) as queries:
            checked(live)
            assert admin_client.get(f"/admin/campaigns/{live.pk}/prolific/").status_code == 200
        counts.append(len(queries))
    assert counts[1] <= counts[0]

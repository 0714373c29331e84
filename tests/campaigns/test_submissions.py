"""What Prolific's statuses, and an owner's word, do to work, places and pay."""

import io
import zipfile
from datetime import timedelta
from decimal import Decimal
from importlib import import_module

import pytest
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from acquisition.models import Assignment, Item, Payment, Payout, Sequence, Visit
from acquisition.services.campaigns.judgements import judge
from acquisition.services.campaigns.progress import progress, provenance
from acquisition.services.inclusion import review_answers, set_included
from acquisition.services.payments import ledger
from acquisition.services.visits import submissions
from acquisition.services.visits.exclusions import keep_work, mark_test
from acquisition.services.visits.submissions import Submission, apply_submissions, reconcile
from alignment.services.alignments import request_alignment
from loomcore.messages.refusal import Refusal
from scriptloom.models import Release
from scriptloom.services.releases import open_bundle, request_release
from tests.campaigns.crowd import STEPS, Person, campaign_of, choice_campaign, expire_holds
from tests.campaigns.paying import files, finished
from tests.support.data import run_jobs, source

pytestmark = pytest.mark.django_db

STUDY, OTHER_STUDY, REAL_SESSION = "a" * 24, "b" * 24, "0123456789abcdef01234567"
PREVIEW = {"STUDY_ID": STUDY, "SESSION_ID": "035orbpf1pk3"}


def listed(campaign, complete=False, **statuses):
    rows = [Submission(name, f"session-{name}", status) for name, status in statuses.items()]
    whole = {"complete_at": timezone.now(), "study_id": "study"} if complete else {}
    return apply_submissions(campaign, rows, **whole)


def in_data():
    names = Sequence.objects.filter(included=True)
    return sorted(names.values_list("assignment__visit__contributor__platform_id", flat=True))


def visit_ids(*names):
    visits = Visit.objects.filter(contributor__platform_id__in=names)
    return list(visits.values_list("id", flat=True))


def reward(name):
    return Payment.objects.get(visit__contributor__platform_id=name, bonus="")


@pytest.mark.parametrize("status", ["RETURNED", "rejected", "SCREENED_OUT", "Screened out"])
def test_work_that_prolific_does_not_pay_leaves_the_data_the_place_and_the_pay_files(status):
    campaign = finished("ann", "bob", quota=2)
    ledger.add_bonus(campaign, "thanks", Decimal(1))
    result = listed(campaign, ann="AWAITING REVIEW", bob=status)
    assert (list(result.changes.values()), result.differences) == ([["bob"]], {})
    assert in_data() == ["ann"]
    assert files(campaign) + files(campaign, True) == ["ann\n", "ann,1.00\n"]
    assert (provenance(campaign).contributors, progress(campaign).left_out) == (1, 1)
    assert Person(campaign, "cy").at == "consent"
    assert listed(campaign, ann="APPROVED", bob=status).changes == {}


@pytest.mark.django_db(transaction=True)
def test_a_release_holds_no_withdrawn_or_test_work():
    campaign = campaign_of(platform="prolific")
    for name in ("ann", "bob", "cy", "dee"):
        Person(campaign, name).finish([*STEPS, f"Wave to {name}xyz"])
    Person(campaign, "owner", **PREVIEW).finish([*STEPS, "Wave to ownerxyz"])
    request_alignment(campaign.scenarios.get())
    run_jobs()
    reconcile(campaign, source("Participant id,Status\nbob,RETURNED\n"))
    request_release("1.0")
    run_jobs()
    with open_bundle(Release.objects.get()) as bundle:
        archive = zipfile.ZipFile(io.BytesIO(bundle.read()))
    text = b"".join(map(archive.read, archive.namelist()))
    assert [word in text for word in (b"annxyz", b"bobxyz", b"ownerxyz")] == [True, False, False]


def test_a_withdrawn_persons_votes_are_not_judged():
    campaign = choice_campaign(platform="prolific")
    Person(campaign).start().choose("same").choose("same")
    assert len(judge(campaign).items) == 2
    listed(campaign, ann="RETURNED")
    assert judge(campaign).items == []


def test_an_answer_after_the_return_stays_out_and_takes_no_place():
    campaign = campaign_of(scenarios="ab", tasks_each=2, quota=1, platform="prolific")
    ann = Person(campaign).start().send(step=STEPS)
    listed(campaign, ann="RETURNED")
    assert progress(campaign).working == 0
    ann.send(step=STEPS)
    assert (in_data(), files(campaign), Sequence.objects.count()) == ([], [], 2)
    assert [item.taken for item in Item.objects.all()] == [0, 0]


def test_no_way_of_keeping_answers_brings_withdrawn_work_back(admin_client):
    campaign = finished("ann", "bob")
    Assignment.objects.update(suspicion=0)
    listed(campaign, bob="RETURNED")
    url = f"/admin/campaigns/{campaign.pk}/answers/decide/"
    kept = admin_client.post(url, {"verdict": "keep:unflagged"}, follow=True)
    assert "Kept 1 answer" in kept.text
    review_answers(Assignment.objects.all(), True)
    set_included(Sequence.objects.all(), True)
    assert in_data() == ["ann"]


def test_an_owner_keeps_work_and_pays_it_by_two_decisions_that_later_lists_respect():
    campaign = finished("ann", "bob")
    with pytest.raises(Refusal, match="ann is not returned"):
        keep_work(campaign, visit_ids("ann"), True)
    listed(campaign, ann="RETURNED", bob="RETURNED")
    keep_work(campaign, visit_ids("ann"), True)
    ledger.set_withheld(campaign, reward("ann").pk, False)  # From a page that is out of date.
    ledger.pay_anyway(campaign, reward("bob").pk)
    for status in ("RETURNED", "ACTIVE", "RETURNED"):
        listed(campaign, complete=True, ann=status, bob=status)
    assert (in_data(), files(campaign)) == (["ann"], ["bob\n"])
    keep_work(campaign, visit_ids("ann"), False)
    assert in_data() == []


def test_a_return_that_is_undone_restores_all_but_what_an_owner_had_turned_down():
    campaign = finished("ann", "bob", "cy")
    review_answers(Assignment.objects.filter(visit__in=visit_ids("bob")), False)
    ledger.set_withheld(campaign, reward("cy").pk, True)
    listed(campaign, ann="RETURNED", bob="RETURNED", cy="RETURNED")
    listed(campaign, True, ann="APPROVED", bob="AWAITING_REVIEW", cy="AWAITING REVIEW")
    assert in_data() == ["ann", "cy"]
    assert [reward(name).state for name in ("ann", "bob", "cy")] == ["paid", "due", "withheld"]
    assert Item.objects.get().taken == 2


def test_an_older_export_or_a_passing_status_undoes_no_return():
    campaign = finished("ann")
    listed(campaign, ann="RETURNED")
    outdated = submissions.OUTDATED.format(status="returned")
    assert listed(campaign, ann="AWAITING REVIEW").differences == {outdated: ["ann"]}
    listed(campaign, True, ann="PROCESSING")
    listed(campaign, True)
    assert (in_data(), Visit.objects.get().left_out) == ([], "withdrawn")
    listed(campaign, ann="APPROVED")
    assert in_data() == ["ann"]


@pytest.mark.parametrize(
    ("second", "counts"), [("ACTIVE", False), ("TIMED-OUT", False), ("AWAITING REVIEW", True)]
)
def test_a_second_submission_revives_returned_work_only_if_it_asks_for_pay(second, counts):
    campaign = finished("ann")
    listed(campaign, ann="RETURNED")
    both = [Submission("ann", "session-ann", "RETURNED"), Submission("ann", "again", second)]
    for rows in (both, both[::-1]):
        apply_submissions(campaign, rows)
        assert bool(in_data()) == counts


def test_a_timed_out_person_frees_their_hold_at_once_and_keeps_finished_work():
    campaign = finished("ann", quota=2)
    bob = Person(campaign, "bob").start()
    listed(campaign, ann="TIMED-OUT", bob="TIMED-OUT")
    assert Person(campaign, "cy").finish().code
    assert bob.send(step=STEPS).code
    assert (in_data(), files(campaign)) == (["ann", "bob", "cy"], ["ann\nbob\ncy\n"])


def test_files_that_were_made_before_a_return_lose_the_person():
    campaign = finished("ann", "bob")
    ledger.add_bonus(campaign, "sent", Decimal(1))
    files(campaign), files(campaign, True)
    ledger.add_bonus(campaign, "unsent", Decimal(2))
    ledger.make_payouts(campaign, bonus=True)
    listed(campaign, bob="RETURNED")
    again = [ledger.hand_out(payout) for payout in Payout.objects.order_by("id")]
    assert again == ["ann\n", "ann,1.00\n", "ann,2.00\n"]
    listed(campaign, bob="APPROVED")
    assert files(campaign, True) == ["bob,2.00\n"]  # The downloaded bonus may have been paid.


def test_prolifics_preview_takes_no_place_and_is_in_no_data_figure_or_file():
    campaign = campaign_of(platform="prolific", quota=1)
    owner = Person(campaign, "owner", **PREVIEW).start()
    ann = Person(campaign, STUDY_ID=STUDY, SESSION_ID=REAL_SESSION).start()
    assert owner.send(step=STEPS).code == campaign.completion_code
    so_far = progress(campaign)
    assert (so_far.finished, so_far.working, so_far.median_seconds) == (0, 1, None)
    assert (so_far.filled, so_far.scenarios[0].excluded) == (0, 0)
    ann.send(step=STEPS)
    assert (in_data(), files(campaign)) == (["ann"], ["ann\n"])
    assert not ledger.totals(campaign)["cancelled"]


def test_a_wrong_guess_of_a_preview_is_mended_by_the_next_list():
    campaign = campaign_of(platform="prolific")
    Person(campaign, **PREVIEW).finish()
    listed(campaign, ann="AWAITING REVIEW")
    assert (in_data(), files(campaign), Item.objects.get().taken) == (["ann"], ["ann\n"], 1)


def test_a_full_list_makes_tests_only_of_its_own_studys_earlier_visits():
    campaign = campaign_of(platform="prolific")
    for name, study in {"stray": STUDY, "pilot": OTHER_STUDY, "unknown": ""}.items():
        Person(campaign, name, STUDY_ID=study, SESSION_ID=REAL_SESSION).finish()
    fetched = timezone.now()
    Person(campaign, "newer", STUDY_ID=STUDY).finish()
    apply_submissions(campaign, [], complete_at=fetched, study_id=STUDY)
    assert in_data() == ["newer", "pilot", "unknown"]


@pytest.mark.parametrize(
    ("session", "hours_later", "is_test"),
    [("made-up", 1, True), ("made-up", -1, False), (REAL_SESSION, 1, False), ("", 1, False)],
)
def test_an_export_that_may_be_old_or_trimmed_costs_nobody_their_pay(session, hours_later, is_test):
    campaign = finished("ann")
    Person(campaign, "bob", SESSION_ID=session).finish()
    start = timezone.now() + timedelta(hours=hours_later)
    export = f"Participant id,Status,Started at\nann,APPROVED,{start:%Y-%m-%dT%H:%M:%S.%f}Z\n"
    result = reconcile(campaign, source(export))
    assert files(campaign) == ([] if is_test else ["bob\n"])
    assert result.differences == ({} if is_test else {submissions.NOT_LISTED: ["bob"]})


def test_an_owners_word_on_a_test_outlasts_every_list():
    campaign = finished("ann")
    Person(campaign, "bob", **PREVIEW).finish()
    mark_test(campaign, visit_ids("ann"), True)
    mark_test(campaign, visit_ids("bob"), False)
    listed(campaign, True, ann="AWAITING REVIEW")
    ledger.pay_anyway(campaign, reward("ann").pk)
    assert (in_data(), files(campaign)) == (["bob"], ["bob\n"])
    listed(campaign, bob="RETURNED")
    assert in_data() == []


def test_a_list_costs_the_same_queries_for_more_people_and_writes_nothing_the_second_time():
    campaign, counts = finished(*"abcdefgh"), []
    for names in ("ab", "cdefgh", "cdefgh"):
        with CaptureQueriesContext(connection) as queries:
            listed(campaign, **dict.fromkeys(names, "RETURNED"))
        counts.append(len(queries))
    assert counts[0] == counts[1]
    assert not any(query["sql"].startswith("UPDATE") for query in queries)


ACTIONS = {
    "start": None,
    "answer": None,
    "expire": lambda campaign, name: expire_holds(),
    "file": lambda campaign, name: files(campaign),
    "test": lambda campaign, name: mark_test(campaign, visit_ids(name), True),
    "real": lambda campaign, name: mark_test(campaign, visit_ids(name), False),
    "keep all": lambda campaign, name: review_answers(Assignment.objects.all(), True),
    **{
        status: lambda campaign, name, status=status: listed(campaign, **{name: status})
        for status in ("RETURNED", "TIMED-OUT", "APPROVED")
    },
}


@settings(max_examples=30)
@given(st.lists(st.tuples(st.sampled_from(list(ACTIONS)), st.sampled_from("abc")), max_size=14))
def test_data_places_and_pay_agree_after_any_history(history):
    with transaction.atomic():
        campaign = campaign_of(quota=2, platform="prolific")
        people = {name: Person(campaign, name).start() for name in "ab"}
        for action, name in history:
            if act := ACTIONS[action]:
                act(campaign, name)
            elif name not in people and (person := Person(campaign, name)).at == "consent":
                people[name] = person.start()
            elif name in people and people[name].at == "task":
                people[name].send(step=STEPS)
        for one in Assignment.objects.filter(answered_at__isnull=False):
            counts, state = not one.visit.left_out, one.visit.payments.get().state
            assert one.included == one.sequence.included == (one.place != "none") == counts
            assert (state != "cancelled") if counts else (state != "due")
            assert (state == "paid") == (one.visit.platform_status == "APPROVED")
        taking = Assignment.objects.filter(place__in=["held", "filled"])
        assert (
            Item.objects.get().taken == taking.count() == taking.filter(visit__left_out="").count()
        )
        transaction.set_rollback(True)


def test_the_upgrade_leaves_out_those_who_were_known_to_have_returned():
    campaign = campaign_of(platform="prolific", quota=2)
    late = Person(campaign, "late").start()
    expire_holds()
    Person(campaign, "ann").finish(), Person(campaign, "bob").finish(), late.send(step=STEPS)
    Payment.objects.filter(visit__in=visit_ids("late")).update(currency="USD")
    mixed = campaign.payouts.create(platform="prolific", is_bonus=False, downloads=1)
    Payment.objects.update(state="filed", payout=mixed)
    Visit.objects.filter(pk__in=visit_ids("bob")).update(platform_status="RETURNED")
    revision = campaign.scenarios.get().revision

    name = "0007_leave_out_withdrawn_work"
    old = MigrationLoader(connection).project_state(("acquisition", name)).apps
    for operation in import_module(f"acquisition.migrations.{name}").Migration.operations:
        operation.code(old, None)

    assert (in_data(), progress(campaign).filled) == (["ann", "late"], 2)
    assert (Item.objects.get().taken, campaign.scenarios.get().revision) == (2, revision + 1)
    made = {one.payout.currency: ledger.hand_out(one.payout) for one in ledger.pay_files(campaign)}
    assert made == {"GBP": "ann\n", "USD": "late\n"}
    listed(campaign, bob="APPROVED")
    assert (in_data(), reward("bob").state) == (["ann", "bob", "late"], "paid")

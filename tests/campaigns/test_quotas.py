import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from django.db import connection, transaction
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from acquisition.models import Assignment, Payment, Sequence
from acquisition.services.campaigns import places
from acquisition.services.campaigns.progress import progress
from acquisition.services.campaigns.setup import save_campaign
from acquisition.services.inclusion import review_answers, set_included
from acquisition.services.visits import arrivals as joining
from acquisition.services.visits.arrivals import Arrival
from tests.campaigns.crowd import STEPS, Person, campaign_of, expire_holds

pytestmark = pytest.mark.django_db


def places_by_person():
    return dict(Assignment.objects.values_list("visit__contributor__platform_id", "place"))


def test_scenarios_fill_evenly_and_nobody_gets_one_twice():
    campaign = campaign_of(scenarios=["a", "b", "c"], quota=2, tasks_each=2)
    for name in ("ann", "bob", "cy"):
        person = Person(campaign, name).start()
        first = person.page.findtext(".//h1")
        assert person.send(step=STEPS).page.findtext(".//h1") != first
        assert person.send(step=STEPS).code
    assert [row.filled for row in progress(campaign).scenarios] == [2, 2, 2]
    assert Person(campaign, "dee").at == "full"


def test_the_last_person_finishes_with_the_tasks_that_are_left():
    campaign = campaign_of(scenarios=["a", "b", "c"], quota=1, tasks_each=2)
    Person(campaign).start()
    assert Person(campaign, "bob").finish().code


def test_an_abandoned_place_goes_to_the_next_person_and_a_late_answer_is_paid_surplus():
    campaign = campaign_of(quota=1)
    ann = Person(campaign).start()
    assert Person(campaign, "bob").at == "full"
    expire_holds()
    assert Person(campaign, "bob").finish().code
    assert ann.send(step=STEPS).code
    assert places_by_person() == {"ann": "surplus", "bob": "filled"}
    assert (Sequence.objects.count(), Payment.objects.filter(state="due").count()) == (2, 2)


def test_a_late_answer_keeps_a_place_that_nobody_took():
    ann = Person(campaign_of(quota=1)).start()
    expire_holds()
    ann.send(step=STEPS)
    assert places_by_person() == {"ann": "filled"}


def test_saving_a_draft_renews_the_hold():
    campaign = campaign_of(quota=1)
    ann = Person(campaign).start()
    expire_holds()
    ann.post(f"{ann.url}draft/", {"step": "boil"})
    assert Person(campaign, "bob").at == "full"


def test_an_excluded_answer_frees_its_place_and_is_surplus_if_taken_back():
    campaign = campaign_of(quota=1)
    Person(campaign).finish()
    assert set_included(Sequence.objects.all(), False) == 1
    assert Person(campaign, "bob").finish().code
    set_included(Sequence.objects.all(), True)
    assert places_by_person() == {"ann": "surplus", "bob": "filled"}
    save_campaign(campaign, quota=2)
    assert places_by_person() == {"ann": "filled", "bob": "filled"}
    assert Payment.objects.filter(state="due").count() == 2


@settings(max_examples=15)
@given(
    st.lists(st.tuples(st.sampled_from("jjjssxeki"), st.integers(0, 3)), min_size=8, max_size=16)
)
def test_any_history_keeps_each_item_within_its_quota(history):
    with transaction.atomic():
        campaign, people = campaign_of(scenarios=["a", "b"], quota=1), []
        for action, index in history:
            answers = Assignment.objects.filter(visit__contributor__platform_id=f"p{index}")
            if action == "j" and (new := Person(campaign, f"p{len(people)}")).at == "consent":
                people.append(new.start())
            elif action == "s" and index < len(people) and people[index].at == "task":
                people[index].send(step=STEPS)
            elif action == "x":
                expire_holds()
            elif action in "eki":
                review_answers(answers, included=action != "e")
            for item in campaign.items.all():
                taking = item.assignments.filter(place__in=["held", "filled"]).count()
                assert item.taken == taking <= 1
                assert taking or not item.assignments.filter(place="surplus").exists()
        transaction.set_rollback(True)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("locked", "admitted"), [(False, 2), (True, 1)])
def test_only_the_lock_keeps_one_place_from_going_to_two_people(monkeypatch, locked, admitted):
    campaign = campaign_of(quota=1)
    both_have_looked = threading.Barrier(2)

    def wait_then_count(name, field=places.F):
        with suppress(threading.BrokenBarrierError):
            both_have_looked.wait(0.3 if locked else 10)
        return field(name)

    def arrive(name):
        join = joining.join if locked else joining.join.__wrapped__
        try:
            return join(campaign, Arrival("link", name), campaign.wording, timezone.now())
        finally:
            connection.close()

    monkeypatch.setattr(places, "F", wait_then_count)
    if not locked:
        monkeypatch.setattr(joining, "lock_campaign", lambda _: None)
    with ThreadPoolExecutor(2) as pool:
        assert sum(map(bool, pool.map(arrive, "ab"))) == admitted

"""Participants follow their nouns into events, by the same rule with and without edits."""

from acquisition.formats.reading import read_corpus
from acquisition.models import Step
from alignment.induction.pipeline import induce_script
from alignment.script.participation import with_participants
from alignment.services.reviews import load_script
from alignment.services.versions import approve, current_script
from loomcore.language.encoder import load_encoder
from tests.review.small import keys
from tests.support.data import SAMPLE


def events_by_label(script):
    return {one.label: one.events for one in script.participants}


def test_a_noun_is_found_as_the_method_finds_it_and_not_by_its_start(tea, edit, reviewer):
    for position, text in {2: "get the cars", 3: "get a cart", 4: "find the car park"}.items():
        Step.objects.filter(position=position).update(text=text)
    edit("move_nouns", nouns=["car"])
    edit("move_nouns", nouns=["dri"])
    edit("move_nouns", nouns=["drink"])
    events = events_by_label(edit("move", steps=keys("enjoy"), event="e3"))
    assert (events["car"], events["dri"], events["drink"]) == (("e2",), (), ("e5",))

    approved = approve(tea, reviewer, seen=None)
    assert events_by_label(load_script(approved)) == events


def test_versions_of_earlier_releases_get_their_participants_and_orders_right(tea, edit, reviewer):
    Step.objects.filter(position=3).update(text="get a cart")
    edit("move_nouns", nouns=["car"])
    edited = edit("order", first="e5", second="e1")
    approved = approve(tea, reviewer, seen=None)
    approved.refresh_from_db()
    del approved.body["fixed_orders"]
    approved.body["participants"][-1][3] = ["e3"]
    approved.save()

    assert (events_by_label(edited)["car"], edited.fixed_orders) == ((), (("e5", "e1"),))
    assert load_script(approved) == current_script(tea) == edited
    assert edit("unorder", first="e5", second="e1").fixed_orders == ()
    assert load_script(approved) == edited


def test_an_edit_finds_the_events_that_the_method_found():
    induced = induce_script(read_corpus([SAMPLE], "making tea").sequences, load_encoder())
    again = with_participants(induced, induced.participants, induced.noun_uses)
    assert len(induced.participants) > 3
    assert again == induced

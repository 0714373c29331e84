import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace

import pytest
from django.db import connection
from lxml import html

from alignment.decisions.agreement import Agreement
from alignment.script.structure import Description
from alignment.services import decisions as editing
from alignment.services.decisions import redo, undo
from alignment.services.passes import finish_pass, start_pass, visible_passes
from alignment.services.reviews import load_review
from alignment.services.versions import current_script, release_version, store_version
from loomcore.messages.refusal import Conflict, Refusal
from tests.review.small import holder, is_before, key, keys, small_script
from tests.support.data import store


def test_a_stale_edit_goes_through_only_if_it_touches_other_things(tea, edit, colleague):
    seen = load_review(tea).state
    edit("move", steps=keys("enjoy"), event="e4", user=colleague)

    edit("rename", event="e1", label="fill", seen=seen)
    edit("rename", event="e1", label="fill up", seen=seen)
    with pytest.raises(Conflict, match="second moved 1 step, which touched the step 5 of seq"):
        edit("leave_out", steps=keys("enjoy"), seen=seen)
    with pytest.raises(Conflict, match='second moved 1 step, which touched "drink"'):
        edit("confirm", events=["e5"], seen=seen)
    assert holder(current_script(tea), "enjoy").id == "e4"


def test_undo_takes_back_only_ones_own_work_and_not_from_under_anothers(
    tea, edit, reviewer, colleague
):
    edit("merge", events=["e1", "e2"])
    edit("rename", event="e5", label="sip")
    edit("rename", event="e1", label="heat", user=colleague)

    script = undo(tea, reviewer).review.script
    assert (holder(script, "Drink").label, holder(script, "boil water").label) == ("drink", "heat")
    with pytest.raises(Conflict, match="Nothing was undone"):
        undo(tea, reviewer)
    edit("rename", event="e5", label="taste", user=colleague)
    with pytest.raises(Conflict, match="Nothing was redone"):
        redo(tea, reviewer)


@pytest.mark.django_db(transaction=True)
def test_of_two_simultaneous_edits_of_one_event_one_is_refused(
    tea, edit, reviewer, colleague, monkeypatch
):
    seen, both_checked = load_review(tea).state, threading.Barrier(2, timeout=0.4)

    def decide_once_the_other_has_had_its_chance(*arguments, decide=editing.decide):
        with suppress(threading.BrokenBarrierError):
            both_checked.wait()
        return decide(*arguments)

    def rename(user):
        with closing(connection), suppress(Conflict):
            return edit("rename", event="e1", label=user.username, user=user, seen=seen)

    monkeypatch.setattr(editing, "decide", decide_once_the_other_has_had_its_chance)
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(rename, [reviewer, colleague]))
    assert list(filter(None, results)) == [current_script(tea)]


def test_a_pass_is_independent_and_hidden_until_both_have_finished(tea, edit, reviewer, colleague):
    mine, theirs = start_pass(tea, reviewer), start_pass(tea, colleague)
    edit("merge", events=["e1", "e2"], branch=mine)
    assert (current_script(tea), load_review(tea).working.constraints) == (small_script(), [])
    edit("leave_out", events=["e5"])
    assert load_review(tea, theirs).script == small_script()
    with pytest.raises(Refusal, match="first's pass"):
        edit("leave_out", events=["e3"], branch=mine, user=colleague)

    finish_pass(tea, reviewer)
    assert (visible_passes(tea, reviewer), visible_passes(tea, colleague)) == ([mine], [theirs])
    with pytest.raises(Refusal, match="finished"):
        undo(tea, reviewer, branch=mine)


def test_two_passes_get_their_agreement_and_each_difference_can_be_settled(
    tea, edit, reviewer, colleague
):
    passes = start_pass(tea, reviewer), start_pass(tea, colleague)

    def agreement():
        return compared(tea, passes)

    for branch in passes:
        edit("merge", events=["e1", "e2"], branch=branch, user=branch.reviewer)
    assert (agreement().share_alike, agreement().kappa, agreement().differences) == (1, 1, [])

    edit("move", steps=keys("get a tea bag", "find a tea bag"), label="get tea", branch=passes[0])
    edit("rename", event="e5", label="sip", branch=passes[1], user=colleague)
    edit("order", first="e5", second="e4", branch=passes[1], user=colleague)
    # Of 231 pairs, one reviewer joins 42 and the other those and 4 more.
    chance = 42 * 46 / 231
    assert agreement().kappa == pytest.approx((42 - chance) / (44 - chance))
    assert agreement().share_alike == pytest.approx(20 / 22)

    edit("batch", edits=[one.model_dump() for one in agreement().common_edits])
    for index, side in enumerate([0, 1, 1]):
        choice = agreement().differences[index].choices[side]
        assert not choice.is_followed
        script = edit(**choice.edit.model_dump())
        assert agreement().differences[index].choices[side].is_followed
    assert (len(agreement().differences), agreement().common_edits) == (3, [])
    assert holder(script, "boil water").id == "e1"
    assert (holder(script, "get a tea bag").label, holder(script, "Drink").label) == (
        "get tea",
        "sip",
    )
    assert is_before(script, "e5", "e4")


def compared(tea, passes):
    return Agreement(*(load_review(tea, branch).working for branch in (*passes, None)))


def test_labels_and_orders_of_events_that_both_made_are_compared(tea, edit, reviewer, colleague):
    passes = start_pass(tea, reviewer), start_pass(tea, colleague)
    for branch, label in zip(passes, ("get tea", "fetch a bag"), strict=True):
        own = {"branch": branch, "user": branch.reviewer}
        script = edit("move", steps=keys("get a tea bag", "find a tea bag"), label=label, **own)
        new = holder(script, "get a tea bag").id
        edit("order", first="e5", second=new, **own)
    edit("order", first=keys("get a tea bag")[0], second="e1", branch=passes[0])

    topics = [point.topic for point in compared(tea, passes).differences]
    assert topics == ['The label of "get tea"', 'The order of "get tea" and "fill the kettle"']
    script = edit("batch", edits=[one.model_dump() for one in compared(tea, passes).common_edits])
    made = holder(script, "get a tea bag")
    assert (made.label, script.fixed_orders) == ("get a tea bag", (("e5", made.id),))
    assert compared(tea, passes).common_edits == []

    # Each difference can also be settled while the shared script lacks the event.
    undo(tea, reviewer)
    script = edit(**compared(tea, passes).differences[1].choices[0].edit.model_dump())
    assert is_before(script, holder(script, "get a tea bag").id, "e1")
    undo(tea, reviewer)
    script = edit(**compared(tea, passes).differences[0].choices[1].edit.model_dump())
    assert holder(script, "find a tea bag").label == "fetch a bag"
    assert compared(tea, passes).differences[0].choices[1].is_followed


def test_the_reviewers_page_settles_the_order_of_an_event_that_both_made(
    tea, edit, reviewer, colleague, admin_client
):
    for user, ends in ((reviewer, ("e1", key("enjoy"))), (colleague, (key("enjoy"), "e1"))):
        own = {"branch": start_pass(tea, user), "user": user}
        edit("move", steps=keys("enjoy"), label="savour", **own)
        edit("order", first=ends[0], second=ends[1], **own)
        finish_pass(tea, user)
    url = f"/admin/scripts/{tea.pk}/reviewers/"
    page = admin_client.get(url)
    *_, last = html.fromstring(page.text).xpath("//*[@name='edit']/@value")
    admin_client.post(f"{url}settle/", {"edit": last, "seen": page.context["seen"]})
    made = holder(script := current_script(tea), "enjoy")
    assert (made.label, script.fixed_orders) == ("savour", ((made.id, "e1"),))


def test_a_split_of_most_of_an_event_that_both_made_is_adopted(tea, edit, reviewer, colleague):
    passes = start_pass(tea, reviewer), start_pass(tea, colleague)
    most = keys("Drink", "drink it", "drink the tea")
    for branch in passes:
        edit("split", event="e5", steps=most, label="sip", branch=branch, user=branch.reviewer)
    script = edit("batch", edits=[one.model_dump() for one in compared(tea, passes).common_edits])
    assert (holder(script, "Drink").label, holder(script, "enjoy").label) == ("sip", "enjoy")
    assert compared(tea, passes).differences == []


def test_an_order_that_both_fixed_is_adopted_though_the_sequences_give_it(
    tea, edit, reviewer, colleague
):
    passes = start_pass(tea, reviewer), start_pass(tea, colleague)
    for branch in passes:
        edit("order", first="e1", second="e2", branch=branch, user=branch.reviewer)
    script = edit("batch", edits=[one.model_dump() for one in compared(tea, passes).common_edits])
    assert script.fixed_orders == (("e1", "e2"),)
    assert compared(tea, passes).common_edits == []


def test_what_neither_pass_touched_never_undoes_shared_work(tea, edit, reviewer, colleague):
    edit("rename", event="e5", label="sip")
    edit("order", first="e4", second="e3")
    release_version(tea)
    passes = start_pass(tea, reviewer), start_pass(tea, colleague)
    edit("merge", events=["e1", "e2"])
    edit("move", steps=keys("sing a song"), event="e5")
    edit("rename", event="e5", label="taste")
    edit("order", first="e3", second="e4")
    agreement = compared(tea, passes)
    assert (agreement.common_edits, agreement.differences) == ([], [])


def test_nobody_confirms_steps_that_a_realignment_added_unseen(tea, edit):
    seen = load_review(tea).state
    store("sequence,position,text\nnew,1,sip", scenario=tea.name)
    *others, drink = (script := small_script()).events
    drink = replace(drink, descriptions=(*drink.descriptions, Description("new", 1, "sip")))
    store_version(tea, replace(script, events=(*others, drink)))
    edit("confirm", events=["e1"], seen=seen)
    with pytest.raises(Conflict, match="realigned: 1 step added"):
        edit("confirm", events=["e5"], seen=seen)

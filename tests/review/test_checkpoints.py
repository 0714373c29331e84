"""Checkpoints keep the work of a request flat, and never change what it gives."""

import pytest

from acquisition.services.erasure.people import erase
from acquisition.services.inclusion import set_included
from alignment.models import Decision
from alignment.services import checkpoints
from alignment.services.decisions import undo
from alignment.services.reviews import load_review
from alignment.services.versions import current_script, release_version
from tests.review.small import ROWS, nouns_by_label
from tests.support.data import collect


@pytest.fixture(autouse=True)
def short_interval(monkeypatch):
    monkeypatch.setattr(checkpoints, "INTERVAL", 4)


def test_work_and_storage_do_not_grow_with_the_decisions(
    tea, edit, reviewer, admin_client, monkeypatch
):
    work = []

    def counted(function):
        return lambda *arguments: work.append(1) or function(*arguments)

    monkeypatch.setattr(checkpoints, "load_statements", counted(checkpoints.load_statements))
    monkeypatch.setattr(Decision, "from_db", counted(Decision.from_db))

    def after_rounds(count):
        for _ in range(count):
            for event in ("e1", "e2"):
                edit("move", steps=[ROWS[-1][:2]], event=event)
            edit("order", first="e3", second="e1")
            edit("rename_participant", participant="p2", label="vessel")
        work.clear()
        edit("confirm", events=["e4"])
        assert admin_client.get(f"/admin/scripts/{tea.pk}/").status_code == 200
        for _ in range(2):
            undo(tea, reviewer)
        edit("rename_participant", participant="p2", label="vessel")
        return len(work), sum(len(one.body) for one in tea.checkpoints.all())

    few_read, few_stored = after_rounds(4)
    many_read, many_stored = after_rounds(20)
    assert many_read == few_read
    assert many_stored < 1.05 * few_stored

    release_version(tea)
    work.clear()
    load_review(tea)
    assert len(work) < checkpoints.INTERVAL


def test_leaving_out_and_erasure_reach_the_nouns_in_a_checkpoint(tea, edit):
    contributor = collect(["Fill the samovar", "Drink"])
    edit("move_nouns", nouns=["cup"], participant="p1")
    edit("move_nouns", nouns=["samovar"], participant="p1")
    for label in "ab":
        edit("rename", event="e1", label=label)
    assert "samovar" in tea.checkpoints.get().body

    set_included(tea.sequences.filter(key="2"), False)
    assert nouns_by_label(current_script(tea))["water"] == {"water", "samovar"}
    set_included(tea.sequences.all(), True)
    assert nouns_by_label(current_script(tea))["water"] == {"water", "samovar", "cup"}

    erase(contributor)
    edit("rename", event="e1", label="c")
    assert "samovar" not in tea.checkpoints.get().body

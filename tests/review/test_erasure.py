from acquisition.services.erasure.people import erase
from acquisition.services.inclusion import set_included
from alignment.decisions.erasure import NounFilter
from alignment.services.decisions import undo
from alignment.services.questions import latest_effect
from alignment.services.reviews import load_script, require_review
from alignment.services.versions import approve
from tests.review.small import nouns_by_label
from tests.support.data import collect


def test_no_decision_keeps_or_brings_back_a_noun_that_only_the_erased_used(tea, edit, reviewer):
    contributor = collect(["Fill the samovar", "Add rooibos"])
    edit("move_nouns", nouns=["samovar", "kettle"])
    edit("move_nouns", nouns=["rooibos"], participant="p3")
    edit("leave_out_nouns", nouns=["rooibos"])
    erase(contributor)

    stored = str(list(tea.decisions.values()))
    assert [noun for noun in ("samovar", "rooibos") if noun in stored] == []
    assert latest_effect(require_review(tea), reviewer).answer is None
    assert nouns_by_label(undo(tea, reviewer).review.script) == {
        "water": {"water"},
        "mug": {"mug", "cup"},
        "tea bag": {"tea bag"},
        "kettle": {"kettle"},
    }


def test_a_noun_goes_and_comes_back_with_the_sequences_that_use_it(tea, edit, reviewer):
    edit("move_nouns", nouns=["cup", "beaker"])
    approved = approve(tea, reviewer, seen=None)
    edit("move_nouns", nouns=["cup"], participant="p1")

    def nouns():
        scripts = load_script(approved), require_review(tea).script
        return [set().union(*nouns_by_label(script).values()) for script in scripts]

    before = nouns()
    set_included(tea.sequences.filter(key="2"), False)
    assert nouns() == [{"water", "mug", "kettle", "tea bag", "beaker"}] * 2
    assert "cup" not in nouns_by_label(load_script(approved))
    set_included(tea.sequences.all(), True)
    assert nouns() == before


def test_an_erased_noun_does_not_stay_for_being_part_of_another_word(tea, edit):
    contributor = collect(["Ring Ket", "Drink"])
    edit("move_nouns", nouns=["ket"])
    erase(contributor)
    assert "ket" not in nouns_by_label(require_review(tea).script)


def test_a_noun_goes_from_a_script_without_spaces_too():
    nouns = NounFilter(gone=["给司机小费"], left=["向司机问好"])
    assert (nouns.keeps("小费"), nouns.keeps("司机")) == (False, True)

from math import inf

from hypothesis import given
from hypothesis import strategies as st

from alignment.script.participants import find_participants
from alignment.script.roles.linkage import link
from alignment.script.structure import Description, Event, Script
from loomcore.language.encoder import load_encoder

TEA = [
    ["Fill the kettle", "Get a mug", "Put a tea bag in the mug", "Let the water boil", "Add milk"],
    ["fill kettle", "get cup", "put tea bag in cup", "boil water", "add milk and stir"],
    ["I fill my kettle.", "I get a cup.", "I drop in the tea bag.", "I boil the water.", "Stir"],
    ["fill the kettle quickly", "find the mugs", "add tea bags", "wait 5 minutes", "add Zorblax"],
    ["Fill the kettle", "Take a mug", "Add the tea bag", "Wait a few minutes", "stir quickly"],
]


def participants_of(sequences):
    """Steps at the same position make one event."""
    members = {}
    for n, steps in enumerate(sequences):
        for position, text in enumerate(steps, 1):
            members.setdefault(f"e{position}", []).append(Description(str(n), position, text))
    events = tuple(Event(name, name, tuple(steps)) for name, steps in members.items())
    return find_participants(Script("tea", events, ()), load_encoder())


def nouns_of(sequences):
    return {noun for participant in participants_of(sequences) for noun in participant.nouns}


def test_only_nouns_that_two_sequences_use_are_kept():
    assert nouns_of(TEA) == {"kettle", "mug", "cup", "tea bag", "water", "milk"}


def test_nouns_of_one_role_share_a_participant_and_its_events():
    by_label = {participant.label: participant for participant in participants_of(TEA)}
    assert by_label["mug"].nouns == ("mug", "cup")
    assert by_label["mug"].events == ("e2", "e3")
    assert by_label["kettle"].nouns == ("kettle",)
    assert by_label["kettle"].events == ("e1",)


def test_ids_run_from_the_most_used_whatever_the_order_of_the_sequences():
    found = participants_of(TEA)
    assert [one.id for one in found] == ["p1", "p2", "p3", "p4", "p5"]
    assert found[-1].label == "milk"
    assert participants_of(TEA[::-1]) == found


def test_similar_nouns_that_meet_in_a_step_are_two_participants():
    found = participants_of([["pour the cup into the mug"], ["empty a cup into a mug"]])
    assert [one.nouns for one in found] == [("cup",), ("mug",)]


def test_one_writers_modifier_is_not_kept():
    assert nouns_of([["get the Zorblax kettle"] * 3, ["get the kettle"]]) == {"kettle"}


def test_an_actors_name_and_verbs_are_not_participants():
    verbs = ["drove", "walked", "went", "ran", "returned", "turned"]
    story = [f"John {verb} to the {place}." for verb in verbs for place in ("pump", "car")]
    assert nouns_of([story, story]) == {"pump", "car"}


def test_a_script_without_events_still_has_participants():
    steps = tuple(Description(sequence, 1, "mix the eggs and the milk") for sequence in "12")
    found = find_participants(Script("cake", (), (), steps), load_encoder())
    assert {noun for one in found for noun in one.nouns} == {"eggs", "milk"}


WORDS = st.sampled_from(
    ["the", "a", "and", ",", "to", "cup", "cups", "tea", "fill", "'s", "7", "é"]
)
TEXTS = st.lists(WORDS, max_size=6).map(" ".join)


@given(st.lists(st.lists(TEXTS, max_size=4), max_size=5))
def test_every_noun_stands_once_and_in_two_sequences(sequences):
    nouns = [noun for one in participants_of(sequences) for noun in one.nouns]
    assert len(nouns) == len(set(nouns))
    for noun in nouns:
        assert sum(any(noun in text for text in steps) for steps in sequences) >= 2


def roles_of(steps):
    """Each of six writers takes one wording of each step."""
    sequences = [[wordings[n % len(wordings)] for wordings in steps] for n in range(6)]
    return {frozenset(one.nouns) for one in participants_of(sequences)}


def role_with(noun, roles):
    return next(role for role in roles if noun in role)


POSTING = [
    ["Put the parcel in the car", "Put the package in the car"],
    ["Drive to the post office"],
    ["Go to the clerk", "Go to the counter", "Go to the cashier"],
    ["Give the parcel to the clerk", "Put the package on the counter", "Hand cashier the parcel"],
    ["Wait a minute until it is weighed", "Have it weighed quickly"],
]


def test_people_have_a_role_of_their_own_even_where_they_stand_for_a_place():
    roles = roles_of(POSTING)
    assert role_with("clerk", roles) == {"clerk", "cashier"}
    assert role_with("counter", roles) == {"counter"}


def test_synonyms_share_a_role_and_verbs_and_measures_have_none():
    roles = roles_of(POSTING)
    assert role_with("parcel", roles) == {"parcel", "package"}
    nouns = {"parcel", "package", "car", "post office", "clerk", "cashier", "counter"}
    assert set().union(*roles) == nouns


def test_compounds_of_one_head_may_play_two_roles_each_in_its_own_events():
    steps = ["open the tool box", "take the fuse from the tool box", "open the fuse box"]
    found = participants_of([[*steps, "put the fuse in the fuse box"]] * 4)
    events = {one.nouns: one.events for one in found}
    assert events["tool box",] == ("e1", "e2")
    assert events["fuse box",] == ("e3", "e4")


def test_one_writers_noun_is_not_kept_however_often_it_stands():
    assert nouns_of([["get the kettle", "get the mug", "fill the mug"], ["get the kettle"]]) == {
        "kettle"
    }


def test_an_irregular_plural_is_one_noun_with_its_singular():
    found = participants_of([["call the children"], ["call the child"]] * 2)
    assert [(one.nouns, one.events) for one in found] == [(("child", "children"), ("e1",))]


def test_english_needs_no_encoder():
    steps = tuple(Description(sequence, 1, "fill the kettle") for sequence in "12")
    (found,) = find_participants(Script("tea", (Event("e1", "fill", steps),), ()), None)
    assert (found.label, found.events) == ("kettle", ("e1",))


def test_linkage_keeps_forbidden_pairs_apart_and_asks_more_of_two_demanding_sets():
    likeness = [[1, 0.9, -inf], [0.9, 1, 0.8], [-inf, 0.8, 1]]
    assert link(likeness, [1, 1, 1], 0.1) == [[0, 1], [2]]
    assert link([[1, 0.3], [0.3, 1]], [1, 1], [0.5, 0.2]) == [[0, 1]]
    assert link([[1, 0.3], [0.3, 1]], [1, 1], [0.5, 0.4]) == [[0], [1]]

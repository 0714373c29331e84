import pytest
from hypothesis import given
from hypothesis import strategies as st

from alignment.script.labels import MAX_CHARACTERS, scene_name, shorten
from alignment.script.naming import with_labels
from alignment.script.structure import Description, Event, Track


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Preheat the oven.", "preheat the oven"),
        ("3. Grease  the pan (butter is best)!", "grease the pan"),
        ("MIX WELL", "mix well"),
        ("I pay", "pay"),
        ("Then I turn off my phone", "turn off your phone"),
        ("I was late", "I was late"),
        ("Add Detergent", "add detergent"),
        ("Enter PIN", "enter PIN"),
        ("Drive to Lisbon airport", "drive to Lisbon airport"),
        ("ins Auto steigen", "ins Auto steigen"),
        ("Wait…", "wait"),
        ("Wait... and pay", "wait, and pay"),
        ("ATM gives the card back", "ATM gives the card back"),
        ("Pour the batter in, taking care not to spill any of it", "pour the batter in"),
        (
            "Wait until the top of the cake has turned brown",
            "wait until the top of the cake has turned brown",
        ),
        (
            "Take the letter to the post office and buy a stamp",
            "take the letter to the post office",
        ),
        (
            "Hang the long grey curtains carefully on the rail above the kitchen window",
            "hang the long grey curtains carefully on the rail",
        ),
        ("(optional)", "(optional)"),
        ("🎂", "🎂"),
    ],
)
def test_shortening(text, label):
    assert shorten(text) == label


@given(st.text("ab C.,()- \n1", max_size=120).filter(str.strip))
def test_a_label_is_one_short_line(text):
    assert 0 < len(shorten(text)) <= MAX_CHARACTERS
    assert "\n" not in shorten(text)


def labels(*texts):
    events = [
        Event(str(n), "", tuple(Description(str(i), n, text) for i, text in enumerate(steps)))
        for n, steps in enumerate(texts)
    ]
    return [event.label for event in with_labels(events)]


def test_a_label_that_is_taken_gives_way_to_the_next_best():
    first, second = ["Get in the car"] * 4, ["get in car", "get in car", "Get back in the car"]
    assert labels(first, second) == ["get in the car", "get back in the car"]


def test_a_label_is_true_of_most_steps():
    steps = ["take off bib", "put on a bib", "They put the bib on you", "Put on the paper bib"]
    assert labels(steps) == ["put on a bib"]


def test_a_label_has_the_usual_verb():
    steps = [
        "oil chain",
        "put oil on chain",
        "put oil on the chain",
        "put some oil on",
        "put on oil",
    ]
    assert labels(steps) == ["put oil on chain"]


def test_a_label_avoids_a_rare_word_that_is_at_home_in_another_event():
    things = 4 * ["books"] + 3 * ["things"] + [f"toy{n}" for n in range(7)]
    tidying, reading = [f"put {thing} away" for thing in things], ["read books"] * 9
    assert labels(tidying) == ["put books away"]
    assert labels(tidying, reading) == ["put things away", "read books"]


def test_an_event_that_names_two_tracks_is_called_by_what_they_share():
    texts = ["pay fare in cash"] * 5 + ["pay fare by card"] * 2 + ["pay the fare"]
    steps = tuple(Description(str(n), 1, text) for n, text in enumerate(texts))
    tracks = [Track(str(n), texts[n], (str(n),), label_source=steps[n].key) for n in (0, 5)]
    found = (with_labels([Event("e", "", steps)], given)[0].label for given in ((), tracks))
    assert list(found) == ["pay fare in cash", "pay the fare"]


def test_a_label_is_an_action_in_lower_case_where_a_step_is():
    assert labels(["Detergent", "detergent", "add Detergent", "add detergent"]) == ["add detergent"]


@pytest.mark.parametrize(
    ("label", "name"),
    [
        ("pay the bill", "Paying the bill"),
        ("get in", "Getting in"),
        ("leave", "Leaving"),
        ("tie a knot", "Tying a knot"),
        ("see the film", "Seeing the film"),
        ("open the door", "Opening the door"),
        ("waiter comes", "Waiter comes"),
        ("付钱", "付钱"),
    ],
)
def test_a_scene_is_named_as_an_activity(label, name):
    assert scene_name(label) == name

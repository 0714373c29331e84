"""The nouns of a step, as the dictionary and the other steps show them."""

import pytest

from alignment.script.english.dictionary import UNKNOWN, load_dictionary
from alignment.script.nouns import SUBJECT, find_nouns

OTHER_STEPS = ["Pump the gas", "pump gas", "go to the pump", "find a pump", "open the door"]


def uses_in(text):
    return find_nouns([*OTHER_STEPS, text])[text]


@pytest.mark.parametrize(
    ("text", "nouns"),
    [
        ("Sit in the waiting room", ["waiting room"]),
        ("Sit in the vet's chair", ["vet's chair"]),
        ("Buy the new batteries", ["batteries"]),
        ("Librarian scans book", ["librarian", "book"]),
        ("Doctor examines teeth", ["doctor", "teeth"]),
        ("Cook eggs slowly", ["eggs"]),
        ("Let the water boil", ["water"]),
        ("Hand cashier coupons", ["cashier", "coupons"]),
        ("Pay and pump gas", ["gas"]),
        ("Finish watching movie", ["movie"]),
        ("Take groceries home", ["groceries"]),
        ("Go home", ["home"]),
        ("Find a trash can", ["trash can"]),
        ("You can go back", []),
        ("Wait a few minutes until it is ready", []),
    ],
)
def test_a_noun_has_its_modifiers_and_no_verb(text, nouns):
    assert [" ".join(use.words) for use in uses_in(text)] == nouns


def test_a_use_knows_its_place_in_the_step():
    uses = uses_in("The nurse puts salt and sugar into a glass")
    assert [(use.form, use.verb, use.preposition, use.listed) for use in uses] == [
        ("nurse", SUBJECT, "", False),
        ("salt", "puts", "", False),
        ("sugar", "puts", "", True),
        ("glass", "puts", "into", False),
    ]


def test_a_plural_is_its_singular_unless_it_is_a_word_of_its_own():
    found = find_nouns(["get the cups", "get a cup", "get the clothes", "get a cloth"])
    assert [uses[0].words for uses in found.values()] == [
        ("cup",),
        ("cup",),
        ("clothes",),
        ("cloth",),
    ]


def test_the_dictionary_finds_a_noun_however_it_is_written():
    row = load_dictionary().noun_row
    assert row("shelves") == row("shelf") != UNKNOWN
    assert row("credit-cards") == row("credit card") != UNKNOWN
    assert load_dictionary().last_part_row("porchlight") == row("light")
    assert row("zorblax") == row("quickly") == UNKNOWN

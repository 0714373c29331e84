"""Consent fails closed."""

import json

import pytest

from loomcore.messages.refusal import Refusal
from tests.files.test_steps_tables import lists, workbook, written
from tests.support.data import parse

FORM = "We may contact you about this. " * 6 + "I have read this, and consent."


def read(title, *answers, **reading):
    rows = [[answer, f"boil {n}|pour|drink"] for n, answer in enumerate(answers, start=1)]
    corpus = parse(written([[title, "steps"], *rows]), scenario="tea", **reading)
    return [int(steps[0][-1]) for steps in lists(corpus)]


@pytest.mark.parametrize(
    ("yes", "no"),
    [
        ("Yes", "No"),
        ("Ja", "Nein"),
        ("1", "0"),
        ("TRUE", "FALSE"),
        ("Checked", "Unchecked"),
        ("I agree", "I refuse"),
        ("I consent, begin the study", "I do not consent, I do not wish to participate"),
        ("Yes, I do", "I don’t"),
        ("Sí", "NA"),
        ("x", ""),
    ],
)
def test_only_a_recognised_yes_is_imported(yes, no):
    assert read("Consent", yes, no, "", yes) == [1, 4]


@pytest.mark.parametrize(
    "title",
    [
        "consent___1",
        "Do you agree to take part?",
        "Are you willing to participate in this study?",
        "Einwilligung",
        "Do you consent to take part, and to be contacted?",
        "I consent and understand that I can withdraw at any time",
        "Do you consent? For questions, contact us.",
        "I consent to this study and to audio recording",
        "Möchten Sie an der Studie teilnehmen?",
        FORM,
        FORM * 20,
    ],
    ids=lambda title: title[:40],
)
def test_consent_is_asked_in_many_ways(title):
    assert read(title, "Yes", "No") == [1]


@pytest.mark.parametrize(
    "title", ["I have read the information sheet", "May we use your answers?", "participate"]
)
def test_a_no_to_what_may_be_consent_is_put_to_the_user(title):
    assert read(title, "Yes", "Yes") == [1, 2]
    with pytest.raises(Refusal, match="may ask for consent"):
        read(title, *["Yes"] * 300, "")


@pytest.mark.parametrize("title", ["Do you want to withdraw your consent?", "no_consent"])
def test_a_question_the_other_way_round_is_refused(title):
    with pytest.raises(Refusal, match="unclear which of its answers give it"):
        read(title, "Yes", "No")


def beside_consent(title, *answers):
    rows = [["Yes", answer, "boil|pour|drink"] for answer in answers]
    return parse(written([["Do you consent?", title, "steps"], *rows]), scenario="tea").sequences


@pytest.mark.parametrize(
    "title",
    [
        "Are you concerned about privacy?",
        "Would you like to participate again?",
        "Would you like to take part in another study?",
    ],
)
def test_other_questions_beside_consent_drop_nobody(title):
    assert len(beside_consent(title, "Yes", "No")) == 2


def test_a_no_to_a_further_consent_is_put_to_the_user():
    with pytest.raises(Refusal, match='"I consent to being quoted" may ask for consent'):
        beside_consent("I consent to being quoted", "Yes", "No")


def test_each_answer_may_have_a_column_of_its_own():
    rows = [["Consent", "", "steps"], ["Yes", "No", "Open-Ended Response"]]
    rows += [["Yes", "", "boil|pour"], ["", "No", "heat|sip"]]
    assert lists(parse(written(rows), scenario="tea")) == [["boil", "pour"]]


def test_consent_on_another_sheet_or_within_json_is_never_passed_over():
    book = workbook(Consent=[["id", "answer"], [1, "No"]], Data=[["id", "steps"], [1, "a|b"]])
    nested = json.dumps({"meta": {"consent": False}, "steps": ["boil", "pour"]})
    for content, name in ((book, "a.xlsx"), (nested, "a.jsonl")):
        with pytest.raises(Refusal, match="consent"):
            parse(content, name, scenario="tea")


def test_the_answers_show_consent_under_a_mere_code():
    assert read("Q1", "I consent", "I do not consent") == [1]
    with pytest.raises(Refusal, match="Left out 1 row with no consent"):
        read("Q1", "I do not consent")


@pytest.mark.parametrize(
    "title",
    [
        "Do you consent to be contacted?",
        "consent_future_contact",
        "Would you like to take part in future studies?",
        "consent_date",
    ],
)
def test_a_no_to_something_else_drops_nobody(title):
    assert read(title, "Yes", "No") == [1, 2]


@pytest.mark.parametrize("unclear", ["2", "Maybe", "Yes, but don't publish it", "I agree not to"])
def test_an_unrecognised_answer_is_refused_with_the_answers(unclear):
    with pytest.raises(Refusal, match=f'"Consent" asks for consent.*"{unclear}", "1"'):
        read("Consent", "1", unclear)


def test_the_user_names_the_column_or_none_and_the_answer_that_gives_consent():
    assert read("Q1", "Yes", "No", roles={"Q1": "consent"}) == [1]
    assert read("Consent", "Yes", "No", roles={"Consent": "ignore"}) == [1, 2]
    assert read("Consent", "1", "2", consent_values=["2"]) == [2]


def test_one_row_without_consent_takes_its_whole_sequence_along():
    rows = ["sequence,consent,text", "1,yes,boil", "1,no,pour", "2,yes,heat", "2,yes,sip"]
    corpus = parse("\n".join(rows), scenario="tea")
    assert lists(corpus) == [["heat", "sip"]]
    assert corpus.notes == [
        'steps.csv: Left out 1 row with no consent, by the column "consent" (line 3).'
    ]


@pytest.mark.parametrize(
    "page", [["Do you consent?", "1"], ["", json.dumps({"consent": "No"})]], ids=["button", "form"]
)
def test_consent_in_a_row_of_its_own_is_never_passed_over(page):
    rows = [["stimulus", "response"], page, ["", json.dumps({"Q0": "boil", "Q1": "pour"})]]
    with pytest.raises(Refusal, match="consent"):
        parse(written(rows), scenario="tea", roles={"response": "list"})

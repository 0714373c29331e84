import json

import pytest
from typer.testing import CliRunner

import scriptloom
from loomcore.messages.refusal import Refusal
from prediction.chains.events import EventArgument, Narrative, StoryEvent
from prediction.predictors.registry import fit_predictor
from prediction.queries.forecast import in_words, names_in
from prediction.queries.typed_text import MAX_LENGTH, check_text
from scriptloom.cli import app
from tests.prediction.tea_stories import GAPPED, STORIES


@pytest.fixture(scope="module")
def bigram():
    return scriptloom.train_predictor(STORIES.values(), "bigram")


def texts(events):
    return [event.text for event in events]


@pytest.mark.parametrize("marker", ["___", "________", "[gap]", "[GAP]", "<gap>", "...", "…"])
def test_each_marker_is_a_gap(marker):
    assert check_text(f"I came. {marker} I left.") == "I came. ___ I left."


@pytest.mark.parametrize("text", ["I waited... and left.", "I came ... saw ... and ___."])
def test_a_pause_is_no_gap(text):
    assert check_text(text) == text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n ___", "There is no text"),
        ("I came. ___ I saw. [gap]", "2 gaps"),
        ("I ate the ___.", "a noun is missing"),
        ("a" * (MAX_LENGTH + 1), "5,001 characters, and the limit is 5,000"),
    ],
    ids=["empty", "two gaps", "noun", "long"],
)
def test_refusals_that_need_no_parser(text, cause):
    with pytest.raises(Refusal, match=cause):
        check_text(text)


def test_events_read_as_english():
    me, anna, it = EventArgument("i"), EventArgument("anna"), EventArgument("it")
    worded = {
        "I am not late": StoryEvent("be late", me, negated=True),
        "Anna does not call me": StoryEvent("call", anna, me, negated=True),
        "Someone carries it out for Anna": StoryEvent("carry out", None, it, anna, "for"),
        "It finishes": StoryEvent("finish", it),
    }
    names = names_in("It was late. I met Anna.")
    assert [in_words(event, names) for event in worded.values()] == list(worded)


@pytest.mark.english
@pytest.mark.parametrize(
    "text",
    [
        GAPPED,
        "I filled the kettle and ___. I poured the water.",
        "I filled the kettle, [gap], and poured the water.",
        "\ufeffI filled\u200b the kettle.\r\n...\r\nI poured the water.",
        "1. Fill the kettle\n2. ___\n3. pour the water",
    ],
)
def test_a_gap_is_found_however_it_is_typed(bigram, text):
    result = scriptloom.predict(text, bigram, top=2)
    assert (texts(result.before), texts(result.after)) == (["I fill kettle"], ["I pour water"])
    assert [event.verb for event in result.predictions][:1] == ["boil"]
    assert 'Came after "X fill" 3 times.' in result.predictions[0].evidence


@pytest.mark.english
def test_the_protagonist_is_the_gaps_subject_or_the_one_asked_for(bigram):
    def protagonist(text, **options):
        return scriptloom.predict(text, bigram, **options).protagonist

    story = "I entered. I sat down. The waiter came."
    assert (protagonist(story), protagonist(f"{story} The waiter ___.")) == ("I", "waiter")
    assert protagonist(story, protagonist="Waiter") == "waiter"
    newcomer = scriptloom.predict("I sat down. The cook ___.", bigram, top=6)
    assert [text.split()[0] for text in texts(newcomer.predictions)] == ["Cook"] * 6
    with pytest.raises(Refusal, match='no protagonist "dog"'):
        protagonist(story, protagonist="dog")


@pytest.mark.english
def test_a_deeds_probabilities_are_those_among_deeds(bigram):
    found = scriptloom.predict("I sat down. The cook ___.", bigram, top=100).predictions
    assert sum(event.probability for event in found) == pytest.approx(1)


@pytest.mark.english
def test_events_that_read_the_same_are_listed_once():
    me, kettle = EventArgument("i", 0), EventArgument("kettle", 1)
    ways = StoryEvent("turn on", me, kettle), StoryEvent("turn", me, None, kettle, "on")
    model = fit_predictor("unigram", [Narrative("1", (*ways, StoryEvent("wait", me)))])
    model.complete = lambda query, slots: [ways[x.verb == "turn"] for x in slots]
    (event,) = scriptloom.predict("I filled the kettle.", model).predictions
    assert (event.text, event.probability) == ("I turn on kettle", pytest.approx(1))


@pytest.mark.english
def test_a_text_with_no_verb_is_refused(bigram):
    with pytest.raises(Refusal, match="no verb"):
        scriptloom.predict("A red kettle. A blue mug.", bigram)


@pytest.mark.english
def test_training_and_predicting_file_to_file(tmp_path):
    for name, text in STORIES.items():
        (tmp_path / f"{name}.txt").write_text(text)
    model, run = str(tmp_path / "out" / "model"), CliRunner().invoke
    assert "--out" in str(run(app, ["train", str(tmp_path)]).exception)
    assert run(app, ["train", str(tmp_path), "--out", model, "--model", "bigram"]).exit_code == 0
    options = ["--model", model, "--top", "1"]
    result = run(app, ["predict", *options, "--json"], input=GAPPED.encode("utf-16"))
    assert [event["verb"] for event in json.loads(result.stdout)["predictions"]] == ["boil"]
    assert "I fill kettle > ? > I pour water" in run(app, ["predict", GAPPED, *options]).stdout

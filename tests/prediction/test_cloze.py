import json
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from nltk.translate.bleu_score import corpus_bleu
from typer.testing import CliRunner

from loomcore.messages.refusal import Refusal
from prediction.chains.events import EventArgument, Narrative, StoryEvent
from prediction.chains.splits import split, unseen
from prediction.cloze.exam import Exam
from prediction.cloze.measures import DocumentSums, bleu, bleu_counts, partial_credit, rank_answer
from prediction.cloze.story_cloze import parse_endings, read_story_cloze
from prediction.predictors.registry import fit_predictor
from scriptloom.cli import app
from tests.support.data import SAMPLE
from tests.support.narratives import ME, everyday_stories, told

STORY_CLOZE = (
    "InputStoryid,InputSentence1,InputSentence2,InputSentence3,InputSentence4,"
    "RandomFifthSentenceQuiz1,RandomFifthSentenceQuiz2,AnswerRightEnding\n"
    "a,I woke.,I rose.,I dressed.,I boiled the water.,I raked the lawn.,I poured it.,2\n"
)


def values(exam, model):
    return {name: estimate.value for name, estimate in exam.results(model).items()}


def test_a_tenth_is_held_out_whatever_the_order_and_copies_stay_together():
    stories = everyday_stories(50)
    copies = [replace(x, id="copy", sentences=tuple(map(str.upper, x.sentences))) for x in stories]
    train, test = split(stories + copies)
    assert (len(train), len(test)) == (90, 10)
    assert unseen(test, train) == test
    assert split(stories[::-1])[1] == test[:5][::-1] != split(stories[::-1], seed=1)[1]
    assert unseen(copies, stories[1:]) == copies[:1]
    with pytest.raises(Refusal, match="also in training"):
        unseen(copies, stories)
    with pytest.raises(Refusal, match="two different documents"):
        split([stories[0], copies[0]])


def test_ties_count_as_if_broken_at_random():
    found = rank_answer(np.array([5.0, 1, 1, 1, 1, 0]), 1)
    assert [found.within(places) for places in (1, 2, 3, 5, 6)] == [0, 0.25, 0.5, 1, 1]
    assert found.rank(last=99) == 3.5


def test_unseen_events_are_misses():
    train = told("a b c d e f")
    found = values(Exam(train, told("v w x y z")), fit_predictor("bigram", train))
    assert found["average_rank"] == 7
    assert {found[x] for x in ("recall_at_50", "adversarial", "mcnc", "mcns", "mcne")} == {0}


def test_a_model_without_context_is_at_chance_and_one_with_it_is_above():
    train = everyday_stories(100)
    exam = Exam(train, everyday_stories(40, seed=1))
    flat = fit_predictor("pmi", train)
    flat.score_all = lambda query: np.zeros(len(flat.vocabulary))
    found = values(exam, flat)
    assert (found["mcnc"], found["mcns"], found["adversarial"]) == pytest.approx((0.2, 0.2, 0.5))
    assert found["recall_at_10"] == pytest.approx(10 / len(flat.vocabulary))
    assert values(exam, fit_predictor("unigram", train))["mcnc"] < 0.3
    assert values(exam, fit_predictor("bigram", train))["mcnc"] > 0.55


def test_a_count_model_is_not_punished_for_counting_the_chains_of_things():
    """With nothing known of the context, a slot that mostly things fill must not win."""
    things = Narrative(
        "things", tuple(StoryEvent("e", EventArgument("cup", n)) for n in range(1, 9))
    )
    train = [*told("a b c d e"), things]
    exam = Exam(train, told("z a"))
    assert values(exam, fit_predictor("bigram", train))["mcnc"] == pytest.approx(0.2)


def test_distractors_come_by_frequency():
    exam = Exam(told("go go go go go go sit hop run eat nap"), told(*["a b"] * 300))
    drawn = Counter(x.slots[1].verb for questions in exam.documents for x in questions)
    assert drawn["go"] / drawn.total() == pytest.approx(6 / 11, abs=0.06)


def test_form_does_not_tell_the_right_candidate_from_the_others():
    def with_entities(story):
        events = (replace(x, object=replace(x.object, entity=1, type="t")) for x in story.events)
        return replace(story, events=tuple(events))

    train, test = (map(with_entities, everyday_stories(9, seed)) for seed in (0, 1))
    for question in (x for one in Exam(list(train), list(test)).documents for x in one):
        candidates = question.with_arguments(ME)
        assert len(set(question.slots)) == 5
        assert [x.slot(ME.entity) for x in candidates] == question.slots
        assert candidates == [
            StoryEvent(x.verb, ME, EventArgument(x.object.noun)) for x in candidates
        ]


def test_no_model_is_shown_the_answer():
    train = told("a b c d e f g h")
    exam, model = Exam(train, told("a b c d e")), fit_predictor("unigram", train)
    asked, score_all = [], model.score_all
    model.score_all = lambda query: asked.append(query) or score_all(query)
    exam.results(model)
    shown = {"".join(x.verb for x in query.before + query.after if x.text) for query in asked}
    assert shown == {"bcde", "acde", "abde", "abce", "abcd", "a", "ab", "abc", "ae"}


def test_one_measure_hides_the_whole_sentence():
    (story,) = told("a b c d")
    events = tuple(replace(x, sentence=place // 2) for place, x in enumerate(story.events))
    model, asked = fit_predictor("unigram", [story]), set()
    model.score_all = lambda query: asked.add(query.before + query.after) or np.zeros(4)
    assert values(Exam([story], [replace(story, events=events)]), model)["no_sentence_recall_at_25"]
    assert events[2:] in asked


def test_partial_credit_is_a_quarter_a_component():
    truth = StoryEvent("put", ME, EventArgument("cake", 1), EventArgument("oven", 2), "in")
    guess = StoryEvent(
        "put", EventArgument("", 0), EventArgument("cake"), EventArgument("oven"), "on"
    )
    assert partial_credit(guess, truth, protagonist=0) == 0.75
    assert partial_credit(StoryEvent("go", ME), truth, protagonist=0) == 0.25


def test_intervals_come_from_resampling_whole_documents():
    by_document, by_question = DocumentSums(), DocumentSums()
    for question in range(400):
        by_document.add(question % 4, question % 2)
        by_question.add(question, question % 2)
    assert by_document.estimate(0) == (0.5, 0, 1, 400)
    assert by_question.estimate(0) == pytest.approx((0.5, 0.45, 0.55, 400), abs=0.01)


def test_bleu_is_nltks():
    guesses = ["i put the cake in the oven", "then i sat", "i ate it all up"]
    truths = ["i put the cake on the rack", "then i sat down to wait", "we ate it"]
    tally = DocumentSums(bleu)
    for number, pair in enumerate(zip(guesses, truths, strict=True)):
        tally.add(number, bleu_counts(*pair))
    wanted = corpus_bleu([[x.split()] for x in truths], [x.split() for x in guesses])
    assert tally.estimate(0).value == pytest.approx(100 * wanted)


def test_the_story_cloze_file_is_checked(tmp_path):
    path = tmp_path / "cloze.csv"
    path.write_text("My copy\n\n" + STORY_CLOZE.replace(",", ";")[:-1] + ".0", encoding="utf-16")
    assert read_story_cloze(path)[0][1:] == ("I poured it.", "I raked the lawn.")
    for old, new, cause in [(",2\n", ",B\n", r"line 2.*1 or 2"), ("Answer", "", "answerright")]:
        path.write_text(STORY_CLOZE.replace(old, new))
        with pytest.raises(Refusal, match=cause):
            read_story_cloze(path)


@pytest.mark.english
def test_the_story_cloze_test_compares_endings_after_the_same_opening():
    row = "I rose. I boiled the water.", "I poured it.", "I raked the lawn."
    ((right, wrong),) = parse_endings([row])
    assert right.query == wrong.query
    assert right.query.sentences_before == ("I rose.", "I boiled the water.")
    train = everyday_stories(30)
    model = fit_predictor("bigram", train)
    for pair, mark in (((right, wrong), 1), ((wrong, right), 0), ((right, right), 0.5)):
        assert values(Exam(train, train[:1], [pair]), model)["story_cloze"] == mark


@pytest.mark.english
def test_the_command_prints_models_and_drops_stories_seen_in_training(tmp_path):
    stories = SAMPLE.with_name("stories.jsonl")
    (tmp_path / "train.jsonl").write_bytes(b"\n".join(stories.read_bytes().splitlines()[:9]))
    (tmp_path / "cloze.csv").write_text(STORY_CLOZE)
    command = ["evaluate", "cloze", "--train", str(tmp_path / "train.jsonl"), "--model", "pmi"]
    more = ["--test", str(stories), "--story-cloze", str(tmp_path / "cloze.csv"), "--json"]
    result = CliRunner().invoke(app, [*command, *more, "--model", "default"])
    found = json.loads(result.stdout)
    assert list(found) == ["unigram", "pmi", "default"]
    for one in found.values():
        assert one["recall_at_25_low"] <= one["recall_at_25"] <= one["recall_at_25_high"]
        assert one["mcnc_questions"] > 10 and one["story_cloze_questions"] == 1
    assert "Left out 9 test documents" in result.stderr
    table = CliRunner().invoke(app, command)
    assert "Training on 8 documents" in table.stderr and "Recall at 25" in table.stdout
    assert 'no model "gpt"' in str(CliRunner().invoke(app, [*command, "--model", "gpt"]).exception)

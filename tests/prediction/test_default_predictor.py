import json
from dataclasses import replace

import numpy as np
import pytest

from loomcore.language.encoder import encode_roughly, load_encoder
from loomcore.messages.refusal import Refusal
from prediction.chains.events import EventArgument, Narrative, StoryEvent
from prediction.chains.gaps import Query
from prediction.predictors.default import network
from prediction.predictors.default.clauses import Clauses, Gap
from prediction.predictors.default.clues import START
from prediction.predictors.default.combiner import Combiner, draw_contest
from prediction.predictors.interface import Setup
from prediction.predictors.registry import fit_predictor, load_predictor
from tests.support.narratives import ME, WordEncoder, everyday_stories, gap, told

SETUP = Setup(encoder=WordEncoder())


@pytest.fixture(scope="module")
def model():
    return fit_predictor("default", everyday_stories(60), SETUP)


def got(thing):
    return Query((StoryEvent("get", ME, EventArgument(thing), text=f"I get the {thing}"),))


def test_the_words_of_the_context_choose_the_activity(model):
    best = [str(model.predict(got(thing))[0].event) for thing in ("tea", "bus", "lawn")]
    assert best == ["I boil tea", "I wait bus", "I fuel lawn"]


def test_scores_are_probabilities_with_evidence(model):
    predictions = model.predict(got("tea"), 100)
    assert sum(one.probability for one in predictions) == pytest.approx(1)
    stories, counts = predictions[0].evidence
    assert 'most similar training texts, such as "tea-' in stories
    assert counts.startswith('Came after "X get"')


def test_nouns_and_endings_that_suit_the_story_score_higher(model):
    rest = [StoryEvent("rest", ME, EventArgument(thing)) for thing in ("tea", "bus")]
    suited, other = model.score(got("tea"), rest)
    assert suited > other
    assert model.score_ending(got("tea"), [], "tea") > model.score_ending(got("tea"), [], "bus")


def test_a_saved_model_predicts_the_same_and_needs_its_encoder(model, tmp_path):
    path = model.save(tmp_path / "model")
    assert load_predictor(path, SETUP).predict(got("bus")) == model.predict(got("bus"))
    assert "I get the" not in json.dumps(model.state().values)
    with pytest.raises(Refusal, match="words@1, and words@2 is in use"):
        load_predictor(path, Setup(encoder=WordEncoder("words@2")))


def test_training_is_repeatable_and_reports_progress():
    shares = []
    setup = replace(SETUP, progress=lambda share, stage: shares.append(share))
    first, second = (fit_predictor("default", everyday_stories(6), x) for x in (setup, SETUP))
    assert first.predict(got("tea")) == second.predict(got("tea"))
    assert shares == sorted(shares)
    assert shares[0] == 0 and 0.9 < shares[-1] <= 1


@pytest.mark.parametrize("chains", [["sit"], ["sit", "stand"], ["sit sit", "", "sit"]])
def test_the_smallest_corpora_give_a_model(chains):
    model = fit_predictor("default", [*told(*chains), Narrative("empty", ())], SETUP)
    for query in (gap(""), gap("sit"), gap("yodel", "yodel")):
        assert np.exp(model.score_all(query)).sum() == pytest.approx(1)
        assert model.predict(query)[0].evidence


def test_a_training_example_is_what_a_query_would_be():
    """So neither the clause itself nor the next story reaches the network."""
    vectors = np.random.default_rng(0).normal(size=(15, 4)).astype(np.float32)
    stories, yes = Clauses(vectors, np.array([0, 2, 13, 15])), np.array([True])
    for place in range(2, 13):
        query = Gap.between(vectors[2:place], vectors[place + 1 : 13], is_main=True)
        asked = network._inputs(query.clauses, query.places, yes, np.array([query.is_open]))
        taught = network._inputs(stories, np.array([place]), yes, ~yes)
        np.testing.assert_allclose(taught, asked, atol=1e-4)


def test_training_vectors_come_in_order_and_close_to_those_of_a_query():
    encoder, texts = load_encoder(), ["I drove to the cinema", "I sat", "It rained", "we paid them"]
    likeness = encode_roughly(encoder, texts) @ encoder.encode(texts).T
    assert likeness.diagonal().min() > 0.97


def test_the_combiner_learns_which_clue_to_trust():
    random = np.random.default_rng(0)
    cases = random.normal(size=(900, 30, len(START))).astype(np.float32)
    right, start = cases[:, :, -1].argmax(axis=1), np.zeros_like(START)
    contests = [draw_contest(*x, start, random) for x in zip(cases, right, strict=True)]
    combiner = Combiner.fit(contests[:800], start, random)
    assert (combiner.scores(cases[800:]).argmax(axis=1) == right[800:]).mean() > 0.7

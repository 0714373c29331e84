from math import log

import pytest

from prediction.chains.events import EventArgument, Narrative, Slot, StoryEvent
from prediction.chains.gaps import Query
from prediction.predictors.registry import fit_predictor, load_predictor
from prediction.predictors.typed_chains import WEIGHT


def befalls(noun, *verbs):
    return Narrative("", tuple(StoryEvent(verb, object=EventArgument(noun, 0)) for verb in verbs))


CORPUS = 2 * [
    befalls("thief", "search", "arrest", "charge"),
    befalls("pilot", "search", "fly"),
    befalls("pilot", "arrest", "fly"),
]
QUERY = Query(befalls("he", "search", "arrest").events)


def scores(model, query=QUERY):
    found = zip(model.vocabulary, model.score_all(query), strict=True)
    return {slot.verb: score for slot, score in found}


def test_the_type_decides_between_events_that_pmi_cannot_tell_apart():
    # Five pairs stand twice each, so 20 in both directions. "search" and "arrest" are in 6 of
    # them, and "charge" and "fly" in 4.
    pmi = log(2 * 20 / (6 * 4)) * 2 / 3 * 4 / 5
    untyped = scores(fit_predictor("pmi", CORPUS))
    assert untyped["charge"] == untyped["fly"] == pytest.approx(2 * pmi)
    # Either shared a noun twice with both slots. But a pilot loses the chain's own pair.
    typed = scores(fit_predictor("typed_chains", CORPUS))
    assert typed["charge"] == pytest.approx(2 * pmi + WEIGHT * 2 * log(3))
    assert typed["fly"] == pytest.approx(2 * pmi + WEIGHT * (2 * log(3) - log(3)))


def test_the_evidence_names_the_shared_noun():
    (best,) = fit_predictor("typed_chains", CORPUS).predict(QUERY, 1)
    assert best.slot == Slot("charge", "object")
    assert best.evidence[-1].startswith('Shared "thief" with')


def test_an_unknown_chain_gets_the_most_frequent_event():
    query = Query(befalls("he", "juggle").events)
    assert fit_predictor("typed_chains", CORPUS).predict(query, 1)[0].slot.verb == "search"


def test_a_saved_model_predicts_the_same(tmp_path):
    model = fit_predictor("typed_chains", CORPUS)
    assert load_predictor(model.save(tmp_path / "model")).predict(QUERY) == model.predict(QUERY)

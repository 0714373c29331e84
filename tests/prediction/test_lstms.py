import numpy as np
import pytest

from loomcore.messages.refusal import Refusal
from prediction.predictors.interface import Setup
from prediction.predictors.registry import fit_predictor, load_predictor
from tests.prediction.errands import accuracy, after, errands, told

CORPUS = list(errands(60))
QUERY = after("fill kettle", "boil water")


@pytest.fixture(scope="module")
def lstm():
    return fit_predictor("lstm", CORPUS)


@pytest.fixture(scope="module")
def text_lstm():
    return fit_predictor("text_lstm", CORPUS)


@pytest.fixture(params=["lstm", pytest.param("text_lstm", marks=pytest.mark.english)])
def model(request):
    return request.getfixturevalue(request.param)


@pytest.mark.neural
def test_it_learns(model):
    assert min(model.losses) < model.losses[0] / 3
    assert accuracy(model) > 0.6 > 0.2 > accuracy(fit_predictor("unigram", CORPUS))


@pytest.mark.neural
def test_it_predicts_an_event_with_its_arguments(model):
    (best,) = model.predict(QUERY, 1)
    assert str(best.event) == "I pour water"
    assert best.event.slot(QUERY.protagonist) == best.slot
    assert np.exp(model.score_all(QUERY)).sum() == pytest.approx(1)


@pytest.mark.neural
def test_it_prefers_the_ending_that_fits(model):
    endings = told(["pour water"]), told(["ride bus"])
    right, wrong = (model.score_ending(QUERY, one.events, *one.sentences) for one in endings)
    assert right > wrong


@pytest.mark.neural
def test_a_saved_model_predicts_the_same(model, tmp_path):
    assert load_predictor(model.save(tmp_path / "model")).predict(QUERY) == model.predict(QUERY)


@pytest.mark.neural
@pytest.mark.english
def test_the_text_model_writes_the_next_sentence(text_lstm):
    assert text_lstm.predict_text(QUERY) == "I pour the water."


@pytest.mark.neural
def test_the_seed_decides_the_weights(lstm):
    assert fit_predictor("lstm", CORPUS).losses == lstm.losses


@pytest.mark.neural
def test_progress_can_cancel_training():
    def cancel(share, stage):
        if share > 0.02:
            raise InterruptedError(stage)

    with pytest.raises(InterruptedError, match="Training"):
        fit_predictor("lstm", CORPUS, Setup(cancel))


@pytest.mark.parametrize("name", ["lstm", "text_lstm"])
def test_without_the_extra_the_refusal_says_how_to_install_it(name, monkeypatch):
    monkeypatch.setattr("prediction.predictors.extra.has_neural", lambda: False)
    with pytest.raises(Refusal, match="make install-neural"):
        fit_predictor(name, CORPUS)

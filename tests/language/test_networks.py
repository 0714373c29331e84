import numpy as np
from scipy.optimize import approx_fprime

from loomcore.language.arrays import floats
from loomcore.language.networks import Adam, Ranker, score_gradients


def test_the_rankers_gradients_are_the_slopes_of_its_loss():
    random = np.random.default_rng(0)
    ranker = Ranker(*(floats(random.normal(size=shape)) for shape in ((3, 4), 4, 4, 3)))
    features, right = floats(random.normal(size=(6, 5, 3))), random.integers(5, size=6)
    gradients = ranker.gradients(features, score_gradients(ranker.scores(features), right))
    for (name, weights), gradient in zip(ranker._asdict().items(), gradients, strict=True):

        def loss(values, name=name, shape=weights.shape):
            changed = ranker._replace(**{name: values.reshape(shape)})
            return -np.log(changed.probabilities(features)[range(6), right], dtype=float).mean()

        slopes = approx_fprime(weights.ravel().astype(float), loss, 1e-3)
        assert np.allclose(gradient.ravel(), slopes, atol=0.01), name


def test_adams_first_step_is_the_rate_whatever_the_gradients_size():
    weights = floats([1, 1, 1])
    Adam([weights], decay=0.5).step([floats([100, -0.01, 0])], rate=0.1)
    assert np.allclose(weights, [0.85, 1.05, 0.95], atol=1e-4)

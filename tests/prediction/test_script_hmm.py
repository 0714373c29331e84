from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

from alignment.script.assembly import assemble
from alignment.script.structure import Description, Event
from prediction.predictors.hmm.emissions import WEIGHT_OF_CORPUS, WEIGHT_OF_SCRIPT, Emissions
from prediction.predictors.hmm.lattice import Causes, Lattice
from prediction.predictors.hmm.model import ScriptHmm
from prediction.predictors.interface import Setup
from prediction.predictors.registry import fit_predictor, load_predictor
from tests.prediction.errands import ERRANDS, accuracy, after, does, errands, told
from tests.support.induced import WordEncoder


class AnyWordsEncoder(WordEncoder):
    def encode(self, texts):
        return super().encode(texts) if texts else np.empty((0, 0))


SETUP = Setup(encoder=AnyWordsEncoder())


def test_the_walk_matches_a_worked_example():
    # A start, then A and B. A may be skipped, and every fifth told event is an aside.
    moves = csr_array(np.array([[0, 0.75, 0.25], [0, 0, 1], [0, 0.5, 0.5]]))
    lattice = Lattice(np.zeros(3, int), moves, np.ones(1), np.array([0.2]))
    like_a, like_b = (Causes(np.array(x), np.array([0.5])) for x in ([0, 1, 0], [0, 0, 1]))
    # The first event is A with 0.8 * 0.75 = 0.6, or an aside with 0.2 * 0.5 = 0.1.
    # The next is A with 0.8 * 0.1 * 0.75, B with 0.8 * (0.6 + 0.1 * 0.25), an aside with 0.2 * 0.7.
    causes = lattice.at_gap([like_a], [])
    assert [*causes.states, *causes.asides] == pytest.approx(np.array([0, 0.06, 0.5, 0.14]) / 0.7)
    # Something like B follows the start with 0.8 * 0.25 + 0.1, A with 0.9, and B with 0.5.
    weights = np.array([0, 0.6 * 0.9, 0.2 * 0.5, 0.2 * 0.3])
    causes = lattice.at_gap([], [like_b])
    assert [*causes.states, *causes.asides] == pytest.approx(weights / weights.sum())


def test_emissions_are_smoothed_with_the_script_and_the_corpus():
    # Two words, and two scripts of a start and one event each.
    emissions = Emissions(csr_array(np.array([[1, 3, 0, 0], [0, 1, 0, 5]])), np.array([0, 0, 1, 1]))
    in_script = (4 + WEIGHT_OF_CORPUS * 0.4) / (5 + WEIGHT_OF_CORPUS)
    in_state = (3 + WEIGHT_OF_SCRIPT * in_script) / (4 + WEIGHT_OF_SCRIPT)
    assert emissions.lifts(0).states[1] == pytest.approx(in_state / 0.4)
    mixed = (in_state + in_script) / 2
    causes = Causes(np.array([0, 0.5, 0, 0]), np.array([0.5, 0]))
    assert emissions.mixture(causes) == pytest.approx([mixed, 1 - mixed])


@pytest.fixture(scope="module")
def from_stories():
    return fit_predictor("script_hmm", list(errands(48)), SETUP)


def test_unlabelled_stories_give_a_script_for_each_topic(from_stories):
    assert sorted(name.split(", ")[0] for name in from_stories.scenarios) == [
        "bus",
        "tree",
        "water",
    ]
    assert accuracy(from_stories) == 1


def test_it_follows_past_skipped_and_unrelated_events(from_stories):
    (best,) = from_stories.predict(after("reach stop", "pay driver", "hum tune"), 1)
    assert str(best.event) == "I ride bus"


def test_a_candidates_nouns_count(from_stories):
    right, wrong = told(["ride bus", "ride kettle"]).events
    scores = from_stories.score(after("board bus", "pay driver"), [right, wrong])
    assert scores[0] > scores[1] > -np.inf


def test_a_saved_model_predicts_the_same_with_no_encoder(from_stories, tmp_path):
    loaded, query = load_predictor(from_stories.save(tmp_path / "model")), after("buy tree")
    assert loaded.predict(query) == from_stories.predict(query)


def test_sequences_give_their_scenarios_script_and_a_lone_one_still_counts():
    crowd = [told(steps, name) for name, steps in ERRANDS.items() for _ in range(8)]
    crowd = [replace(one, from_steps=True) for one in [*crowd, told(["feed cat"], "cat")]]
    model = fit_predictor("script_hmm", crowd, SETUP)
    (best,) = model.predict(after("buy tree", "dig hole"), 1)
    assert best.evidence[0].startswith('The event "plant the tree" of the script "tree"')
    assert does("feed") in model.vocabulary


def script_of(name):
    steps = [step.replace(" ", " the ") for step in ERRANDS[name]]
    events = [
        Event(f"e{at}", step.upper(), tuple(Description(str(n), at, step) for n in range(20)))
        for at, step in enumerate(steps)
    ]
    return assemble(name, events, [], [])


@pytest.mark.english
def test_given_scripts_keep_their_labels_and_the_context_picks_one():
    model = ScriptHmm.fit([], Setup(scripts=[script_of("tea"), script_of("bus")]))
    (best,) = model.predict(after("fill kettle", "boil water"), 1)
    assert best.evidence[0].startswith('The event "POUR THE WATER" of the script "tea"')
    assert model.predict(after("reach stop", "board bus"), 1)[0].slot == does("pay")

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from safetensors.numpy import save_file

from loomcore.messages.refusal import Refusal
from prediction.formats import model_file
from prediction.formats.model_file import SavedState, read_state, write_state
from prediction.predictors.registry import fit_predictor, load_predictor
from tests.support.narratives import everyday_stories, gap

ARRAYS = arrays.arrays(
    st.sampled_from([np.int32, np.int64, np.float32, np.float64, np.bool_]),
    arrays.array_shapes(min_dims=0, min_side=0, max_side=3),
)
VALUES = st.recursive(st.none() | st.integers() | st.text(), st.lists, max_leaves=5)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "bigram.safetensors"
    return fit_predictor("bigram", everyday_stories(5)).save(path)


@given(
    st.dictionaries(st.text("abc.é", min_size=1), ARRAYS, max_size=3),
    st.dictionaries(st.text(), VALUES, max_size=3),
    st.text(),
)
def test_a_state_comes_back_whole(saved, given_arrays, values, encoder):
    turned = {name: array.T for name, array in given_arrays.items()}
    name, state = read_state(
        write_state(saved.with_name("x"), "m", SavedState(turned, values, encoder))
    )
    assert (name, state.values, state.encoder) == ("m", values, encoder)
    assert state.arrays.keys() == turned.keys()
    for key, array in turned.items():
        np.testing.assert_array_equal(state.arrays[key], array, strict=True)


@pytest.mark.parametrize("name", ["unigram", "pmi", "ordered_pmi", "bigram", "multi_argument"])
def test_a_loaded_model_predicts_the_same(name, tmp_path):
    model, query = fit_predictor(name, everyday_stories(9)), gap("get boil", "sip")
    assert load_predictor(model.save(tmp_path / "model")).predict(query) == model.predict(query)


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("unigram", "weights"),
        ("bigram", "pairs"),
        ("multi_argument", "shapes later earlier"),
        ("typed_chains", "pairs nouns shared filled lateness beside"),
    ],
)
def test_fields_keep_the_names_that_released_files_hold(name, parts):
    state = fit_predictor(name, everyday_stories(3)).state()
    saved = {key.partition(".")[0] for key in (*state.arrays, *state.values)}
    assert saved == {"vocabulary", "frequencies", *parts.split()}


@given(st.data())
def test_a_changed_byte_or_a_cut_is_refused(saved, data):
    whole, path = saved.read_bytes(), saved.with_name("damaged")
    place = data.draw(st.integers(0, len(whole) - 1))
    flipped = whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]
    for content in (whole[:place], flipped):
        path.write_bytes(content)
        with pytest.raises(Refusal, match=str(path)):
            load_predictor(path)


def test_foreign_files_are_refused(tmp_path):
    save_file({"weights": np.zeros(2)}, tmp_path / "other")
    (tmp_path / "pickled").write_bytes(pickle.dumps({"model": "bigram"}))
    causes = {"other": "another program", "pickled": "no saved model", "missing": "no such file"}
    for name, cause in causes.items():
        with pytest.raises(Refusal, match=cause):
            load_predictor(tmp_path / name)


def test_a_later_version_asks_for_an_upgrade(tmp_path, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(model_file, "VERSION", 2)
        path = write_state(tmp_path / "model", "bigram", SavedState())
    with pytest.raises(Refusal, match=r"version 2.*Upgrade"):
        load_predictor(path)


def test_counts_that_point_outside_the_matrix_are_refused(saved):
    name, state = read_state(saved)
    wrong = {**state.arrays, "pairs.indices": state.arrays["pairs.indices"] + 1_000}
    with pytest.raises(Refusal, match="damaged"):
        load_predictor(write_state(saved.with_name("wrong"), name, SavedState(wrong, state.values)))

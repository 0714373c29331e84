import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from loomcore.language.encoder import DEFAULT_ENCODER, OnnxEncoder, RememberingEncoder, load_encoder
from loomcore.language.steps.encoder import (
    ADAPTATIONS,
    FOR_ENGLISH,
    StepEncoder,
    for_steps,
    is_step_encoder,
    step_tokens,
)
from loomcore.models import VectorBatch
from loomcore.services.vectors import StoringEncoder
from tests.support.induced import WordEncoder

WORDS = ["boil", "the", "water", "pour", "it", "slowly", "into", "a", "mug", "茶", "🎂", "..."]
ODD_TEXTS = ["", " ", "\u200b", "stir " * 300]


def some_texts(count):
    draw = random.Random(0)
    return [" ".join(draw.choices(WORDS, k=draw.randint(1, 6))) for _ in range(count)]


@pytest.fixture
def steps():
    return for_steps(load_encoder())


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr("loomcore.language.bert.sessions.user_cache_path", lambda _: tmp_path / "c")
    return tmp_path / "c"


def test_a_vector_is_the_same_in_any_batch(steps):
    texts = some_texts(300) + ODD_TEXTS
    together = steps.encode(texts)
    assert np.array_equal(together, np.concatenate([steps.encode([text]) for text in texts]))
    assert np.array_equal(together[::-1], steps.encode(texts[::-1]))
    assert np.linalg.norm(together, axis=1) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(
    ("step", "same_event", "same_topic"),
    [
        ("hang up the phone", "end the call", "pick up the phone"),
        ("get off the ferry", "disembark", "get on the ferry"),
        ("turn off the projector", "shut it down", "turn on the projector"),
    ],
)
def test_it_tells_events_apart_where_the_public_encoder_tells_topics(
    steps, step, same_event, same_topic
):
    def lead_of_the_event(encoder):
        own, event, topic = encoder.encode([step, same_event, same_topic])
        return own @ event - own @ topic

    assert lead_of_the_event(load_encoder()) < 0 < lead_of_the_event(steps)


def test_the_model_is_built_once_and_again_when_it_is_damaged(steps, cache):
    expected = steps.encode(WORDS)
    assert np.array_equal(StepEncoder(load_encoder()).encode(WORDS), expected)
    (model,) = cache.iterdir()
    built = model.stat()
    StepEncoder(load_encoder()).encode(WORDS)
    assert model.stat().st_mtime_ns == built.st_mtime_ns

    whole = model.read_bytes()
    for damaged in (b"", whole[:1000], whole[:5000] + bytes(10) + whole[5010:]):
        model.write_bytes(damaged)
        assert np.array_equal(StepEncoder(load_encoder()).encode(WORDS), expected)
        assert model.read_bytes() == whole


@pytest.mark.slow
@pytest.mark.once
def test_the_encoder_follows_the_language(steps):
    assert for_steps(RememberingEncoder(load_encoder()), "en-GB").inner is steps
    other = for_steps(RememberingEncoder(load_encoder()), "de")
    assert is_step_encoder(other)
    assert "multilingual" in other.revision
    texts = ["Den Projektor ausschalten", "プロジェクターの電源を切る", "Den Projektor einschalten"]
    own, event, topic = other.encode(texts)
    assert own @ event > own @ topic
    together = other.inner.encode(texts := some_texts(40) + ODD_TEXTS)
    assert np.array_equal(together, np.concatenate([other.inner.encode([one]) for one in texts]))


def test_threads_that_ask_at_once_share_one_model():
    public, start = OnnxEncoder(DEFAULT_ENCODER), Barrier(8)

    def ask(_):
        start.wait()
        return for_steps(public)

    with ThreadPoolExecutor(start.parties) as pool:
        assert len(set(pool.map(ask, range(start.parties)))) == 1


def test_it_works_where_the_cache_cannot_be_written(steps, cache):
    expected = steps.encode(WORDS)
    cache.write_text("a file in the folder's place")
    assert np.array_equal(StepEncoder(load_encoder()).encode(WORDS), expected)


def test_a_copy_of_the_default_encoder_is_adapted_and_no_other(steps, tmp_path):
    public = load_encoder().weights_file
    for name in ("copy", "other"):
        shutil.copytree(public.parents[1], tmp_path / name)
    with (tmp_path / "other/onnx" / public.name).open("ab") as weights:
        weights.write(b"\0")
    copy = for_steps(load_encoder(str(tmp_path / "copy")))
    assert np.array_equal(copy.encode(WORDS), steps.encode(WORDS))
    for other in (load_encoder(str(tmp_path / "other")), RememberingEncoder(WordEncoder())):
        assert for_steps(other) is other
        assert not is_step_encoder(other)


@pytest.mark.django_db
def test_stored_vectors_of_the_two_encoders_never_mix(steps):
    public = StoringEncoder("tea").encode(WORDS)
    for _ in range(2):
        assert np.array_equal(for_steps(StoringEncoder("tea")).encode(WORDS), steps.encode(WORDS))
        assert np.array_equal(StoringEncoder("tea").encode(WORDS), public)
    assert VectorBatch.objects.count() == 2


def test_other_weights_have_another_revision(steps, tmp_path):
    difference = load_file(FOR_ENGLISH.difference)
    difference["input.shift"] += 1
    save_file(difference, tmp_path / "refitted")
    assert StepEncoder(load_encoder(), tmp_path / "refitted").revision != steps.revision


def test_the_differences_are_small():
    assert all(one.difference.stat().st_size < 5_000_000 for one in ADAPTATIONS.values())


@pytest.mark.neural
def test_the_model_that_runs_is_the_one_that_was_fitted(tmp_path, cache):
    import torch

    from benchmarks.induction_fitting.encoder import StepNetwork
    from benchmarks.induction_fitting.scenarios import written_cases

    cases, network = written_cases()[:4], StepNetwork(load_encoder())
    texts = [step.text for step in cases[0].sequences[0].steps]

    def vectors():
        with torch.no_grad():
            return network.vectors(step_tokens(load_encoder(), texts)).numpy()

    network.start_from(cases)
    before = vectors()
    network.fit([(1, cases)], steps=30, rate=0.01)
    save_file(network.difference([(1, cases)]), tmp_path / "difference")
    running = StepEncoder(load_encoder(), tmp_path / "difference").encode(texts)
    assert (running * before).sum(axis=1).mean() < 0.9
    assert (running * vectors()).sum(axis=1).min() > 0.98

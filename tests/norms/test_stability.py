"""Stability, from runs that are given and from real ones."""

import numpy as np
import pytest

import scriptloom
from acquisition.corpus.records import StepKey
from alignment.norms.resampling import resample
from alignment.norms.stability import LEFT_OUT, NOT_DRAWN, Resamples
from loomcore.language.encoder import load_encoder
from tests.norms.made import script_of
from tests.support.data import SAMPLE


def test_an_event_holds_unless_it_is_merged_split_or_left_out():
    script = script_of(["abc"] * 4)
    steps = [StepKey(str(n), position) for position in (1, 2, 3) for n in range(4)]
    runs = [
        [0] * 4 + [1] * 4 + [2] * 4,
        [0] * 8 + [1] * 4,
        [0, 0, 1, 1] + [2] * 4 + [LEFT_OUT] * 4,
        [0, NOT_DRAWN, NOT_DRAWN, NOT_DRAWN] + [1] * 4 + [NOT_DRAWN] * 4,
    ]
    found = Resamples.unpack(Resamples(steps, np.array(runs, np.int16)).pack())
    assert found.stability(script) == pytest.approx({"a": 2 / 4, "b": 3 / 4, "c": 2 / 3})
    # The same runs judge the script after a reviewer has merged "a" and "b".
    assert found.stability(script_of(["aac"] * 4))["a"] == 2 / 4


def test_common_events_are_steadier_than_rare_ones_and_runs_repeat():
    script = scriptloom.induce(scriptloom.read_sequences(SAMPLE, scenario="making tea"))
    found = resample(script, load_encoder(), runs=8)
    shares = found.stability(script)
    common = [shares[event.id] for event in script.events if event.support >= 15]
    rare = [shares[event.id] for event in script.events if event.support <= 3]
    assert np.mean(common) > 0.9 > 0.7 > np.mean(rare)
    assert 0.5 < np.mean(found.runs != NOT_DRAWN) < 0.75
    assert (resample(script, load_encoder(), runs=2).runs == found.runs[:2]).all()


def test_too_few_people_are_refused():
    with pytest.raises(scriptloom.Refusal, match="needs 10 people, and this script has 3"):
        scriptloom.norms(script_of(["ab"] * 3), stability=True)

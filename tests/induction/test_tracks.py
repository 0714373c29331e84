import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scriptloom
from alignment.induction.grouping import Grouping, Problem, in_canonical_order
from alignment.induction.pipeline import build_script, induce_script
from alignment.induction.tracks.finding import MAX_SAMPLE
from alignment.script.assembly import assemble
from alignment.script.structure import Track
from alignment.script.tracks import with_tracks
from loomcore.language.encoder import load_encoder
from tests.support.induced import WordEncoder, events_of, sequences_of, write_sequences

START = [["pick a route", "pick your route"], ["pack luggage", "pack some luggage"]]
END = [["arrive safely"], ["greet friends", "greet old friends"]]
BY_CAR = [["unlock the car"], ["fuel the car", "fuel up the car"], ["steer the car along"]]
BY_FERRY = [["book a ferry cabin"], ["board the ferry"], ["sleep on the ferry"]]
IN_OTHER_WORDS = [["open vehicle doors"], *BY_CAR[1:]]
ON_A_LONG_FERRY = [*BY_FERRY, ["dine on the ferry"], ["tour the ferry"], ["leave the ferry"]]
EVENTS = [*START, *BY_CAR, *ON_A_LONG_FERRY, IN_OTHER_WORDS[0], *END]
WORDINGS = {text: number for number, texts in enumerate(EVENTS) for text in texts}


def journeys(by_car, by_ferry, other_way=BY_FERRY):
    ways = ((BY_CAR, by_car), (other_way, by_ferry))
    return sequences_of([s for way, n in ways for s in write_sequences([*START, *way, *END], n)])


def induce(sequences):
    """The steps of one list of wordings are one event."""
    groups = [WORDINGS[step.text] for one in in_canonical_order(sequences) for step in one.steps]
    return build_script(
        Problem(in_canonical_order(sequences), WordEncoder()), Grouping(np.array(groups))
    )


def numbers(track):
    return sorted(map(int, track.sequences))


@pytest.mark.parametrize("scale", [1, MAX_SAMPLE // 20])
def test_each_way_is_a_track_with_its_sequences_its_events_and_a_label(scale):
    script = induce(journeys(30 * scale, 10 * scale))
    labels = {event.id: event.label for event in script.events}
    car, ferry = script.tracks
    assert numbers(car) == list(range(1, 30 * scale + 1))
    assert numbers(ferry) == list(range(30 * scale + 1, 40 * scale + 1))
    for track, word in ((car, "car"), (ferry, "ferry")):
        assert set(track.events) == {id for id, label in labels.items() if word in label}
        assert word in track.label


def test_a_scenario_may_be_named_by_a_word_that_runs_through_it():
    named = [replace(one, scenario="ferry") for one in journeys(30, 10, ON_A_LONG_FERRY)]
    assert len(induce(named).tracks) == 2


def test_the_order_of_sequences_plays_no_part():
    sequences = journeys(30, 10)
    assert induce(random.Random(0).sample(sequences, 40)).tracks == induce(sequences).tracks


@pytest.mark.parametrize(
    "other_way",
    [
        pytest.param(BY_CAR, id="the same"),
        pytest.param(BY_CAR[:1], id="told in brief"),
        pytest.param([*BY_CAR, *BY_FERRY], id="told at length"),
        pytest.param(IN_OTHER_WORDS, id="one event in other words"),
    ],
)
def test_one_way_gives_no_tracks(other_way):
    assert not induce(journeys(25, 15, other_way)).tracks


def test_a_handful_among_many_make_no_track():
    assert [len(induce(journeys(96, count)).tracks) for count in (4, 8)] == [0, 2]


def own_events(*tracks):
    script = assemble("test", events_of([path for paths in tracks for path in paths]))
    ids = iter(map(str, range(script.sequence_count)))
    ways = [Track(f"t{n}", "way", tuple(next(ids) for _ in own)) for n, own in enumerate(tracks)]
    return ["".join(track.events) for track in with_tracks(script, ways).tracks]


def test_a_small_track_does_not_own_an_event_that_more_others_hold():
    assert own_events(["ab"] * 90 + ["abx"] * 10, ["acx"] * 5) == ["b", "c"]


def test_a_common_event_is_a_tracks_own_in_spite_of_some_strays():
    assert own_events(["ab"] * 40, ["ac"] * 14 + ["abc"] * 6) == ["b", "c"]
    assert own_events(["ab"] * 16 + ["a"] * 24, ["ac"] * 17 + ["abc"] * 3) == ["", "c"]


def test_a_tiny_track_takes_no_events_from_the_others():
    assert own_events(["ab"] * 20 + ["a"] * 20, ["ac"] * 9, ["ab"]) == ["b", "c", ""]


def test_an_event_of_two_tracks_is_neithers_own():
    assert own_events(["ab"] * 40, ["acx"] * 12, ["adx"] * 8) == ["b", "c", "d"]


def test_a_rare_event_is_no_tracks_own():
    assert own_events(["ab"] * 37 + ["abx"] * 3, ["ac"] * 40) == ["b", "c"]


STEPS = st.sampled_from(["the car", "a ferry", "go", "test", "the", "?", "坐船", "go by car"])
WAYS = st.lists(st.lists(STEPS, min_size=1, max_size=5), min_size=1, max_size=4)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(WAYS, st.integers(2, 12))
def test_a_sequence_stands_in_one_track_at_most(ways, copies):
    script = induce_script(sequences_of(ways * copies), WordEncoder())
    taken = [sequence for track in script.tracks for sequence in track.sequences]
    assert len(taken) == len(set(taken))
    assert len(script.tracks) != 1 and all(track.label for track in script.tracks)


def test_two_words_for_one_thing_make_no_tracks():
    """Those who write "film" in the sample also differ a little from those who write "movie"."""
    sample = Path(scriptloom.__file__).with_name("sample") / "steps.csv"
    cinema = scriptloom.read_sequences(sample, scenario="going to the cinema")
    assert not induce_script(cinema, load_encoder()).tracks

"""The tidy tables of norms, against figures that are worked out by hand."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scriptloom
from alignment.norms.files import file_content, file_names, write_norms
from alignment.norms.ratings import Rating, label_key, summarise
from alignment.norms.reliability import split_half
from alignment.norms.script_norms import ScriptNorms
from alignment.script.structure import Participant, with_second_steps
from tests.norms.made import grouped, rows, script_of

PATHS = ["abc", "abc", "bac", "axca"]


def test_events_have_their_shares_positions_and_levels():
    events = rows(ScriptNorms(script_of(PATHS)), "events")
    b = events["b"]
    assert (b["sequences"], b["share"], b["level"]) == (3, 0.75, 75)
    assert [b["share_low"], b["share_high"]] == pytest.approx([0.3006, 0.9544], abs=1e-4)
    assert [b["mean_position"], b["mean_step"]] == pytest.approx([1 / 3, 5 / 3])
    assert b["position_sd"] == pytest.approx(np.std([0.5, 0.5, 0], ddof=1))
    # The repeated "a" counts once, where it first stands, and is also its sequence's last step.
    a = events["a"]
    assert (a["sequences"], a["steps"], a["mean_position"]) == (4, 5, 0.125)
    assert (a["share_first"], a["share_last"], events["c"]["share_last"]) == (0.75, 0.25, 0.75)


def test_each_step_and_pair_has_its_row():
    norms = ScriptNorms(script_of(PATHS))
    steps = [(row["sequence"], row["event"]) for row in norms.table("steps").records()]
    assert steps[-4:] == [("3", "a"), ("3", None), ("3", "c"), ("3", "a")]
    pair = rows(norms, "order", "first", "second")["ab"]
    assert (pair["in_order"], pair["reversed"], pair["share"]) == (2, 1, pytest.approx(2 / 3))
    # Of the 3, 6 and 3 pairs of people who order ab, ac and bc, two disagree.
    assert norms.summary.order_agreement == pytest.approx(10 / 12)
    assert (norms.summary.mean_length, norms.summary.unassigned) == (3.25, 1)


def test_a_step_s_second_event_is_mentioned_and_has_no_order_with_its_first():
    script = script_of(["a", "ab"])
    a, b = script.events
    a = replace(a, descriptions=(replace(a.descriptions[0], also="b"), a.descriptions[1]))
    norms = ScriptNorms(replace(script, events=with_second_steps([a, b])))
    assert rows(norms, "events")["b"]["share"] == 1
    assert rows(norms, "order", "first", "second")["ab"]["sequences"] == 1


def test_one_person_s_sequences_count_once():
    script = script_of(["ab", "ab", "ab", "a"])
    norms = ScriptNorms(script, writers=dict.fromkeys("012", "one id"))
    assert (norms.summary.people, rows(norms, "events")["b"]["share"]) == (2, 0.5)
    assert [row["person"] for row in norms.table("sequences").records()] == [1, 1, 1, 2]
    norms = ScriptNorms(script_of(["ab", "a", "a", "ba"]), writers=dict.fromkeys("012", "one id"))
    assert rows(norms, "order", "first", "second").popitem()[1]["share"] == 0.5


def test_a_participant_is_counted_in_the_sequences_that_name_it():
    script = scriptloom.induce([["fill the kettle", "drink"], ["fill the pot", "drink"]] * 2)
    script = replace(script, participants=(Participant("p1", "kettle", ("kettle",)),))
    assert rows(ScriptNorms(script), "participants", "label")["kettle"]["share"] == 0.5


def test_reliability_is_near_the_share_of_true_variance():
    chance = np.random.default_rng(0)
    truth = chance.normal(size=400)
    noisy = truth + chance.normal(scale=20**0.5, size=(20, 400))
    assert split_half(noisy) == pytest.approx(0.5, abs=0.06)
    assert split_half(np.ones((20, 5))) is None


@given(st.lists(st.text("abcdx", min_size=1, max_size=6), min_size=1, max_size=8))
def test_any_script_gives_estimates_within_their_intervals(paths):
    norms = ScriptNorms(script_of([*paths, "a"]))
    assert len(norms.table("steps").rows) == sum(map(len, paths)) + 1
    for row in [*norms.table("events").records(), *norms.table("order").records()]:
        assert 0 <= row["share_low"] <= row["share"] <= row["share_high"] <= 1


@pytest.mark.parametrize("paths", [["a"], ["a", "a"], ["ab", "xx"]])
def test_the_smallest_scripts_have_a_report(paths):
    report = file_content(ScriptNorms(script_of(paths)), "report.html").decode()
    assert "Methods" in report and "nan" not in report and "None" not in report


def test_people_s_text_stays_text_in_every_file():
    hostile = '=1+1<script>alert("x")</script>{{ 7 * 7 }}'
    norms = grouped(**{hostile: ["ab"] * 9, "other": ["a"] * 9})
    events = tuple(replace(event, label=hostile) for event in norms.script.events)
    variables = {id: {hostile: own["Group"]} for id, own in norms.variables.items()}
    norms = ScriptNorms(
        replace(norms.script, scenario=hostile, events=events), variables, by=hostile
    )
    report = file_content(norms, "report.html").decode()
    assert "<script" not in report and "&lt;script&gt;" in report and "{{ 7 * 7 }}" in report
    assert "src=" not in report and "href=" not in report
    for name in (name for name in file_names(norms) if name.endswith(".csv")):
        cells = csv.reader(file_content(norms, name).decode().splitlines())
        assert not any(cell.startswith("=") for row in cells for cell in row)


def test_a_second_run_replaces_the_first_and_never_another_file(tmp_path):
    write_norms(grouped(one=["ab"] * 2, two=["a"] * 2), tmp_path / "out")
    written = write_norms(norms := ScriptNorms(script_of(PATHS)), tmp_path / "out")
    assert set((tmp_path / "out").iterdir()) == set(written)
    (own := tmp_path / "out" / "groups.csv").write_text("sequence,age\n")
    write_norms(norms, tmp_path / "out")
    with pytest.raises(scriptloom.Refusal, match=r"groups\.csv: The norms would replace it"):
        write_norms(grouped(one=["ab"] * 2, two=["a"] * 2), tmp_path / "out")
    assert own.read_text() == "sequence,age\n"
    (tmp_path / "steps.csv").write_text("scenario,sequence,position,text\n")
    with pytest.raises(scriptloom.Refusal, match=r"steps\.csv: The norms would replace it"):
        write_norms(norms, tmp_path)
    assert not (tmp_path / "report.html").exists()


def test_ratings_join_the_events_the_summary_and_the_report():
    script = script_of(PATHS)
    given = [
        Rating(rater, label_key(event.label), value + rater % 2)
        for rater in range(6)
        for event, value in zip(script.events[:3], (6, 2, 4), strict=True)
    ]
    norms = ScriptNorms(script, ratings=[summarise("centrality", "How central?", script, given)])
    first = next(norms.table("events").records())
    assert (first["centrality"], first["centrality_raters"]) == (6.5, 6)
    assert next(norms.table("summary").records())["centrality_reliability"] == pytest.approx(1)
    assert len(norms.table("ratings").rows) == 18
    report = file_content(norms, "report.html").decode()
    assert "Rated centrality" in report and "rated by 6 people" in report

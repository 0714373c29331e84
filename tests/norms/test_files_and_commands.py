"""Variables from a file, a DataFrame or records, and the `norms` command."""

import csv

import pandas
import pytest

import scriptloom
from tests.norms.made import script_of
from tests.support.data import SAMPLE

SCRIPT = script_of(["ab"] * 6 + ["a"] * 6)
PEOPLE = pandas.DataFrame({"sequence": range(12), "Age group": ["old"] * 6 + ["young"] * 6})


def test_a_saved_file_gives_what_the_frame_does(tmp_path):
    text = PEOPLE.to_csv(index=False, sep=";").replace("5;old", "5; OLD ")
    (path := tmp_path / "people.csv").write_text(f"Our study\n\n{text}\n\n", encoding="utf-16")
    clean, saved = (scriptloom.norms(SCRIPT, x, by="age_group").comparison for x in (PEOPLE, path))
    assert saved.equals(clean) and clean.difference.tolist() == [0, -1]


def test_a_person_column_is_the_unit_and_is_never_written(tmp_path):
    people = PEOPLE.assign(person=[f"secret{n // 2}" for n in range(12)])
    norms = scriptloom.norms(SCRIPT, people, by="Age group")
    assert norms.groups.people.tolist() == [3] * 4
    assert not any(b"secret" in path.read_bytes() for path in norms.write(tmp_path))
    assert list(scriptloom.norms(SCRIPT, people).sequences)[-2:] == [
        "is_model_written",
        "Age group",
    ]


def test_another_scenario_s_rows_play_no_part():
    own = PEOPLE.assign(scenario="letters", person=range(12))
    other = own.assign(scenario="numbers", person=[n // 2 for n in range(12)], **{"Age group": "?"})
    norms = scriptloom.norms(SCRIPT, pandas.concat([other, own]), by="Age group")
    assert norms.groups.people.tolist() == [6] * 4


def test_ids_that_are_not_the_script_s_are_refused():
    with pytest.raises(scriptloom.Refusal, match='ids such as "P0", and it has "0"'):
        scriptloom.norms(SCRIPT, PEOPLE.assign(sequence=[f"P{n}" for n in range(12)]))


@pytest.mark.once
def test_the_command_writes_the_columns_that_others_rely_on(project, tmp_path):
    script = scriptloom.write_script(SCRIPT, tmp_path / "letters.json")
    PEOPLE.to_csv(people := tmp_path / "people.csv", index=False)
    project.run("norms", script, "--out", tmp_path, "--variables", people, "--by", "Age group")
    for name, columns in {
        "steps": "sequence,position,text,event,label,confidence",
        "events": "event,label,sequences,share,share_low,share_high,mean_position",
        "comparison": "event,label,p,p_adjusted",
    }.items():
        assert (tmp_path / f"{name}.csv").read_text().startswith(columns)
    with (tmp_path / "comparison.csv").open() as file:
        assert [float(row["p_adjusted"]) < 0.05 for row in csv.DictReader(file)] == [False, True]
    assert not any(project.home.iterdir())


def test_answers_are_matched_by_their_steps_whatever_their_ids():
    answers = pandas.read_csv(SAMPLE.with_name("tea-break.csv")).drop(columns="sequence")
    script = scriptloom.induce(answers)
    reordered = answers.sort_values("place", ignore_index=True).assign(secret="x")
    for source in (reordered, scriptloom.read_sequences(reordered, variables=["place"])):
        places = scriptloom.norms(script, source, by="place").sequences.place
        assert places.tolist() == answers.place.tolist()
    assert list(scriptloom.norms(script, reordered).sequences)[-1] == "is_model_written"
    with pytest.raises(scriptloom.Refusal, match="None of the sequences"):
        scriptloom.norms(SCRIPT, answers, by="place")


def test_ids_that_may_count_anew_in_each_group_are_refused_and_strangers_counted():
    with pytest.raises(scriptloom.Refusal, match='Several sequences have the same "participant"'):
        scriptloom.norms(SCRIPT, PEOPLE.assign(participant=[*range(6)] * 2), by="Age group")
    shifted = scriptloom.norms(SCRIPT, PEOPLE.assign(sequence=range(2, 14)), by="Age group")
    assert 'lacks 2 ids of the variables, such as "12"' in shifted.methods


def test_sequences_that_gold_sets_leave_unlabelled_do_not_count():
    norms = scriptloom.norms(script_of(["ab", "ax", "xx", "xx"]))
    assert norms.events.share.tolist() == [1, 0.5] and "2 sequences with no step" in norms.methods

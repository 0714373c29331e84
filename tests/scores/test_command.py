"""`scriptloom score`, from file to file."""

import csv

import pytest
from typer.testing import CliRunner

import scriptloom
from loomcore.messages.refusal import Refusal
from scriptloom.cli import app
from tests.scores.tea import FOREIGN, USUAL, norm_steps, script_of, table_of


@pytest.fixture
def score(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scriptloom.write_script(script_of(norm_steps()), "tea.json")

    def run(name, content, *options):
        (tmp_path / name).write_text(content)
        arguments = ["score", name, "--script", "tea.json", "--out", "scores.csv", *options]
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        return list(csv.DictReader((tmp_path / "scores.csv").read_text().splitlines())), result

    return run


def test_placements_are_written_corrected_and_scored_again(score, tmp_path):
    people, script = table_of({"1": USUAL, "2": [*USUAL, FOREIGN]}), (tmp_path / "tea.json")
    before = script.read_bytes()
    rows, result = score("new.csv", people, "--placements", "steps.csv", "--variable", "group")
    assert ",".join(rows[0]).startswith(
        "sequence,steps,central,omissions,intrusions,sequencing_errors,repetitions,"
    )
    assert [(x["intrusions"], x["group"]) for x in rows] == [
        ("0", "group of 1"),
        ("1", "group of 2"),
    ]
    assert "research measure, not a diagnosis" in result.stderr
    placements = (tmp_path / "steps.csv").read_text().replace(f"{FOREIGN},intrusion", f"{FOREIGN},")
    (tmp_path / "steps.csv").write_text(placements.replace(",,", ",NA,").replace(",", ";"))
    rows, _ = score("new.csv", people, "--corrections", "steps.csv")
    assert [(x["intrusions"], x["corrections"]) for x in rows] == [("0", "0"), ("0", "1")]
    assert script.read_bytes() == before
    with pytest.raises(Refusal, match="would be written over"):
        score("new.csv", people, "--corrections", "steps.csv", "--placements", "steps.csv")


def test_a_file_needs_no_scenario_and_may_name_it_otherwise(score):
    typed = "\n".join(f"{number}. {text}" for number, text in enumerate(USUAL, 1))
    assert [row["central"] for row in score("one.txt", typed)[0]] == ["5"]
    rows, result = score("new.csv", table_of({"a": USUAL}, "a cup of tea"))
    assert [row["central"] for row in rows] == ["5"]
    assert 'The sequences are of "a cup of tea"' in result.stderr


def test_of_several_scenarios_only_the_norms_is_scored(score):
    others = table_of({"b": [FOREIGN]}, "flying").partition("\n")[2]
    rows, result = score("new.csv", table_of({"a": USUAL}) + others)
    assert [row["sequence"] for row in rows] == ["a"]
    assert 'Left out the other scenarios: "flying"' in result.stderr
    with pytest.raises(Refusal, match="--scenario"):
        score("new.csv", table_of({"a": USUAL}, "tea") + others)

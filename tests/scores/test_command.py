"""`scriptloom score`, from file to file."""

import csv
from pathlib import Path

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


STEPS = "step 1,step 2\n"
WORKER = "A2B7C9D1E3F5G"


@pytest.mark.parametrize(
    ("content", "named", "note"),
    [
        ("participant,{}3,{}\n4,,\n1,{}", [["3"], ["1"]], ""),
        ("patient,{}AD-017,{}\nP01,{}", [["AD-017"], ["P01"]], ""),
        ("ResponseId,subject,{}R_1abcdefgh234567,7,{}\nR_2abcdefgh234567,2,{}",
         [["7", "R_1abcdefgh234567; 7"], ["2", "R_2abcdefgh234567; 2"]], ""),
        (f"WorkerId,{{}}{WORKER},{{}}\n{WORKER}2,{{}}",
         [["line-2", WORKER], ["line-3", f"{WORKER}2"]], "are a platform's"),
        ("patient,{}1,{}\n1,{}", [["line-2", "1"], ["line-3", "1"]], "not distinct"),
        ("{}{}\n,\n{}", [["line-2"], ["line-4"]], "No id was found for 2"),
        ("id,position,text\n3,1,boil water\n3,2,drink\n1,1,add milk\n1,2,drink",
         [["3"], ["1"]], ""),
        ("id,position,text\n1,1,boil water\n2,2,drink\n3,1,add milk\n4,2,drink",
         [["line-2"], ["line-4"]], "No id was found"),
        ("sequence,participant,{}9,1,{}\n4,2,{}", [["9"], ["4"]], ""),
    ],
)  # fmt: skip
def test_each_row_leads_back_to_its_person(score, content, named, note):
    rows, result = score("new.csv", content.format(STEPS, "boil water,drink", "add milk,drink"))
    assert [list(row.values())[: list(row).index("steps")] for row in rows] == named
    assert note in result.stderr
    assert ("`sequence`" in result.stderr) == bool(note)


def test_files_that_share_ids_are_told_apart_in_any_order(score):
    Path("ill.csv").write_text(table_of({"1": [FOREIGN, *USUAL], "2": USUAL[1:]}))
    rows, result = score("well.csv", table_of({"1": USUAL}), "ill.csv")
    found = [(x["sequence"], x["file"], x["id_in_file"], x["intrusions"]) for x in rows]
    assert found == [
        ("well:1", "well.csv", "1", "0"),
        ("ill:1", "ill.csv", "1", "1"),
        ("ill:2", "ill.csv", "2", "0"),
    ]
    assert "The files share ids" in result.stderr
    records = scriptloom.read_sequences("ill.csv", "well.csv")
    table = scriptloom.score(records, scriptloom.read_script("tea.json")).table
    assert [(*row[:3], str(row[6])) for row in table.rows] == [*found[1:], found[0]]


def test_no_input_and_no_correction_is_written_over(score):
    people = table_of({"1": [*USUAL, FOREIGN]})
    Path("folder").mkdir()
    (inside := Path("folder/people.csv")).write_text(people)
    with pytest.raises(Refusal, match="read as input"):
        score("new.csv", people, "folder", "--out", str(inside))
    with pytest.raises(Refusal, match="written as CSV"):
        score("new.csv", people, "--out", "scores.xlsx")
    for _ in range(2):
        score("new.csv", people, "--placements", "steps.csv")
    steps = Path("steps.csv")
    steps.write_text(edited := steps.read_text().replace(f"{FOREIGN},intrusion", f"{FOREIGN},milk"))
    for option in ("--placements", "--out", "--norm-scores"):
        with pytest.raises(Refusal, match="holds corrections"):
            score("new.csv", people, option, "steps.csv")
    for _ in range(2):
        score("new.csv", people, "--corrections", "steps.csv", "--placements", "final.csv")
    assert score("new.csv", people, "--corrections", "final.csv")[0][0]["corrections"] == "1"
    assert (inside.read_text(), steps.read_text()) == (people, edited)


def test_only_a_persons_changes_to_this_norms_placements_count(score):
    people, steps = table_of({"1": USUAL}), Path("steps.csv")
    score("new.csv", people, "--placements", "steps.csv")
    steps.write_text(steps.read_text().replace(",drink,", ",milk,"))  # As an earlier model had it.
    (row,), _ = score("new.csv", people, "--corrections", "steps.csv")
    assert (row["central"], row["corrections"]) == ("5", "0")
    swap = {"fill": "boil", "boil": "fill"}
    scriptloom.write_script(script_of((swap.get(x, x), y) for x, y in norm_steps()), "tea.json")
    with pytest.raises(Refusal, match="made with another script"):
        score("new.csv", people, "--corrections", "steps.csv")
    steps.write_text("sequence,position,event\n1,5,milk\n")
    (row,), _ = score("new.csv", people, "--corrections", "steps.csv")
    assert (row["central"], row["corrections"]) == ("4", "1")


def test_another_language_is_named(score):
    german = ["Den Wasserkocher mit Wasser füllen", "Das Wasser kochen", "Den Tee trinken"]
    rows, result = score("new.csv", table_of({"1": USUAL, "2": german}))
    assert [row["language"] for row in rows] == ["en", "de"]
    assert "The norm is in English, unlike 1 sequence in German" in result.stderr

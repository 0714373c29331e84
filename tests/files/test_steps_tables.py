import csv
import io
import json

import openpyxl
import pytest

from acquisition.formats.reading import read_corpus
from loomcore.messages.refusal import Refusal
from tests.support.data import TEA, parse

ROWS = list(csv.reader(io.StringIO(TEA)))
LISTS = [["Boil 1.5 cups", "Steep; then wait", 'Add "loose" crème'], ["boil", "pour", "drink"]]


def written(rows, **options):
    file = io.StringIO()
    csv.writer(file, **options).writerows(rows)
    return file.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def lists(corpus):
    return [[step.text for step in sequence.steps] for sequence in corpus.sequences]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", written(ROWS, delimiter=";").encode("cp1252")),
        ("a.tsv", written(ROWS, delimiter="\t").encode("utf-16")),
        ("a.txt", written(ROWS, delimiter="\t").encode("utf-8-sig")),
        ("A.CSV", TEA.replace("scenario,sequence", " Scenario , SEQUENCE ID")),
        ("a.csv", f"Tea study, pilot\n,,,\n\n{TEA}\n,,,\n"),
        ("a.csv", TEA.replace("\n", "\r")),
        ("a.csv", written([row[::-1] for row in ROWS])),
        ("a.csv", written([*ROWS[:5], ROWS[0], *ROWS[:4:-1]])),
        ("a.csv", TEA.replace(",2,3,", ",2,3.0,").replace("making tea,2", "Making  Tea,2")),
        ("a.xlsx", workbook(notes=[["By us"], [1, 2]], tea=[["Title"], *ROWS[:2], *ROWS[2:]])),
        ("a.jsonl", "\n".join(json.dumps(dict(zip(ROWS[0], r, strict=True))) for r in ROWS[1:])),
    ],
    ids=lambda value: value[:6] if isinstance(value, str) else "bytes",
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(name, content):
    assert parse(content, name).sequences == parse(TEA).sequences


def test_positions_keep_their_gaps():
    assert [step.position for step in parse(TEA).sequences[1].steps] == [1, 2, 3, 5]


def test_without_ids_a_sequence_starts_where_the_positions_start_again():
    corpus = parse(written([row[:1] + row[2:] for row in ROWS]))
    assert [(one.id, len(one.steps)) for one in corpus.sequences] == [("1", 4), ("2", 4)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", written([["Step 1", "Step 2", "Step 3"], *LISTS])),
        ("a.csv", written([["step10", "step2", "step1"], *(one[::-1] for one in LISTS)])),
        ("a.csv", written([["Time", "How?"], *(["9:00", "\n".join(one)] for one in LISTS)])),
        ("a.csv", written([["steps"], *(["1) {} 2) {} 3) {}".format(*one)] for one in LISTS)])),
        ("a.csv", written([["steps"], *([" | ".join(one)] for one in LISTS)])),
        (
            "a.csv",
            written([["Worker Id", "Text"], *([n, "\n".join(x)] for n, x in enumerate(LISTS))]),
        ),
        ("a.jsonl", "\n".join(json.dumps({"steps": one}) for one in LISTS)),
        ("a.txt", "\n\n".join(map("\n".join, LISTS))),
        ("a.txt", "\n".join(map(" -> ".join, LISTS))),
        ("a.txt", "\n".join("a) {}\nb) {}\n(c) {}\n".format(*one) for one in LISTS)),
        ("a.csv", written([["Step 1", "Step 2", "Step 3"], *LISTS, ["Total: 2 responses"]])),
        ("a.txt", "Tea\n\n" + "".join("1. {}\n\n2) {}\n3 - {}\n".format(*one) for one in LISTS)),
        ("a.txt", "\n".join("Tea:\n• {}\n-{}\n* {}\n".format(*one) for one in LISTS)),
    ],
)
def test_every_layout_gives_the_same_steps(name, content):
    assert lists(parse(content, name, scenario="making tea")) == LISTS


def test_typed_text_can_name_its_scenarios_and_wrap_its_lines():
    corpus = parse("Scenario: tea\n1. boil\n   water\n2. pour\nscenario: bus\n- wait\n", "a.txt")
    assert [one.name for one in corpus.scenarios] == ["bus", "tea"]
    assert lists(corpus) == [["wait"], ["boil water", "pour"]]


@pytest.mark.parametrize("end", ["\n\x1a", "\n\n\x1a"])
def test_an_end_of_file_mark_in_typed_text_is_no_step(end):
    assert lists(parse(f"boil\npour{end}", "a.txt", scenario="tea")) == [["boil", "pour"]]


def test_numbers_that_belong_to_a_step_stay():
    steps = ["1.5 cups of water", "2 eggs", "3:00 is tea time", "-5 degrees", "2 - 3 minutes"]
    assert lists(parse("\n".join(steps), "a.txt", scenario="tea")) == [steps]


def test_rejected_and_preview_rows_are_left_out_and_counted():
    header = ["ResponseId", "Status", "Finished", "RecipientEmail", "Q1_1", "Q1_2"]
    rows = [
        ["Response ID", "Response Type", "Finished", "Email", "Step 1", "Step 2"],
        ["R_1", "1", "1", "a@example.org", "test", "test"],
        ["R_2", "0", "0", "b@example.org", "boil", ""],
        ["R_3", "0", "1", "c@example.org", "boil", "pour"],
    ]
    corpus = parse(written([header, *rows]), scenario="tea")
    assert lists(corpus) == [["boil", "pour"]]
    assert [note.split(": ", 1)[1] for note in corpus.notes] == [
        'Left out 1 row as preview, by the column "Status: Response Type" (line 3).',
        'Left out 1 row as unfinished, by the column "Finished" (line 4).',
    ]
    assert "example.org" not in repr(corpus.sequences)
    assert "R_3" not in repr(corpus.sequences)


def test_address_lines_are_never_taken_for_steps():
    content = written([["Address 1", "Address 2"], ["High Street", "Some Town"]])
    with pytest.raises(Refusal, match="no other clearly holds the steps"):
        parse(content, scenario="tea")


def test_the_user_chooses_between_two_questions():
    content = written([["Q1_1", "Q1_2", "Q2_1", "Q2_2"], ["boil", "pour", "wait", "ride"]])
    with pytest.raises(Refusal, match=r'"Q1_1" to "Q1_2" \(#1-2\), "Q2_1" to "Q2_2"'):
        parse(content, scenario="bus")
    assert lists(parse(content, scenario="bus", roles={"q2_*": "text"})) == [["wait", "ride"]]
    with pytest.raises(Refusal, match='no column "Q3"'):
        parse(content, scenario="bus", roles={"q2_*": "text", "Q3": "sequence"})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "a.csv, line 1: The file is empty"),
        ("a.csv", TEA.replace(",text", ",words"), 'line 1: The column "text" is missing'),
        ("a.csv", TEA.splitlines()[0], "line 1: No step follows"),
        ("a.csv", TEA.replace('"', ""), "line 4: The row has more cells"),
        ("a.csv", TEA.replace('slowly"', "slowly"), "line 4: The row can't be read"),
        ("a.csv", TEA.replace(",2,5,", ",2,five,"), 'line 9: The position "five"'),
        ("a.csv", TEA.replace(",2,5,", ",2,3,"), "line 9: .* another step at position 3"),
        ("a.csv", TEA.replace(",2,5,", ",,5,"), "line 9: The sequence id is empty"),
        ("a.csv", TEA + "tea,1,1," + "x" * 2001, "line 10: .* limit is 2,000"),
        ("a.csv", TEA + "".join(f"tea,1,{n},x\n" for n in range(201)), "line 210: .* 200 steps"),
        ("a.csv", bytes(range(256)), "not a text file"),
        ("a.txt", "boil\npour", "line 1: It names no scenario"),
        ("a.jsonl", '{"steps": ["a"]}\n{"steps": ', "line 2: The JSON is broken"),
        ("a.jsonl", "[" * 100_000, "line 1: The JSON is broken"),
        ("a.xlsx", b"PK", "can't be opened"),
    ],
    ids=lambda value: repr(value[:12]),
)
def test_bad_input_is_refused_with_its_place(name, content, message):
    with pytest.raises(Refusal, match=message):
        parse(content, name)


def test_merged_cells_count_for_each_of_their_rows():
    book = openpyxl.load_workbook(io.BytesIO(workbook(tea=ROWS)))
    for area in ("A2:A9", "B2:B5", "B6:B9"):
        book["tea"].merge_cells(area)
    book.save(file := io.BytesIO())
    assert parse(file.getvalue(), "a.xlsx").sequences == parse(TEA).sequences


def test_a_far_cell_in_a_workbook_is_refused_before_it_fills_the_memory():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "text", "stray"
    book.save(file := io.BytesIO())
    with pytest.raises(Refusal, match="stray cells"):
        parse(file.getvalue(), "a.xlsx")


def test_each_survey_export_gives_the_clean_steps(corpora):
    def steps(path):
        return [(s.id, s.steps) for s in read_corpus([path], "making tea").sequences]

    folder = corpora / "survey-exports"
    paths = list(folder.iterdir())
    assert len(paths) > 5
    for path in paths:
        assert steps(path) == steps(folder / "clean.csv"), path.name


@pytest.mark.parametrize("cell", ["NaN", "n/a", "#DIV/0!", "#NAME?"])
def test_a_missing_value_is_no_sequence_id(cell):
    with pytest.raises(Refusal, match=r"line 3: The sequence id .* is a missing value"):
        parse(f"sequence,position,text\n1,1,boil\n{cell},2,pour", scenario="making tea")

"""Files that look like another layout are read rightly or refused, and never misread."""

import json

import pytest

from acquisition.corpus.identity import hidden_source_id
from loomcore.messages.refusal import Refusal
from tests.files.test_steps_tables import lists, workbook, written
from tests.support.data import parse

A, B = ["boil water", "pour it", "drink"], ["heat the kettle", "add a bag", "sip"]
LINES_A, LINES_B = "\n".join(A), "\n".join(B)
Q1 = ["Q1_1", "Q1_2", "Q1_3"]
UNCLEAR = "no other clearly holds the steps"


def read(content):
    if isinstance(content, str):
        return parse(content, "a.txt", scenario="tea")
    return parse(written(content), scenario="tea")


@pytest.mark.parametrize(
    "content",
    [
        [["Step 1", "Step 2", "Step 3 (optional)"], A, B],
        [["Q1_1", "Q1_2", "Q1_3_TEXT"], A, B],
        [["step1", "step2", "step3", "step4"], [*A, "NA"], [*B, "-99"]],
        [Q1, ["Steps - 1", "Steps - 2", "Steps - 3"], ['{"ImportId":"QID1"}'] * 3, A, B],
        [
            ["StartDate", "ResponseId", *Q1],
            ["Startdatum", "Antwort-ID", "Eins", "Zwei", "Drei"],
            ["2026", "R_1", *A],
            ["2026", "R_2", *B],
        ],
        [
            ["ResponseId", *Q1, "Q2_1", "Q2_2"],
            ["Response ID", "Tea - 1", "Tea - 2", "Tea - 3", "Your name", "Your address"],
            ["R_1", *A, "A Name", "A Street"],
            ["R_2", *B, "B Name", "B Street"],
        ],
        [["Respondent ID", "How?"], ["", "Open-Ended Response"], [1, LINES_A], [2, LINES_B]],
        [["Do you consent?", "steps"], ["Yes", LINES_A], ["I do not", "a|b"], ["Yes", LINES_B]],
        [["Status", "steps"], ["APPROVED", LINES_A], ["RETURNED", "a|b"], ["APPROVED", LINES_B]],
        [["task", "steps"], ["tea", LINES_A], ["bus", "wait|ride"], ["tea", LINES_B]],
        [["steps"], [str(A)], [json.dumps(B, indent=1)]],
        [["steps"], ["<br>".join(A)], ["Step 1: {} Step 2: {} Step 3: {}".format(*B)]],
        [["Participant", "Step", "Text"]]
        + [[x[0], f"Step {n + 1}", x[n]] for x in (A, B) for n in (2, 0, 1)],
        f"Person 1:\n{LINES_A}\n---\nPerson 2:\n{LINES_B}",
        "".join("a@example.org\n1. {}\n2. {}\n3. {}\n".format(*one) for one in (A, B)),
        "".join("1.{} 2.{} 3.{}\n\n".format(*one) for one in (A, B)),
        "Timestamp\tEmail\tHow\n" + "".join(f"1\ta@example.org\t{'|'.join(x)}\n" for x in (A, B)),
        *(
            [titles, A, B]
            for titles in (
                ["Step 1 of 3", "Step 2 of 3", "Step 3 of 3"],
                ["Step 1/3", "Step 2/3", "Step 3/3"],
                ["First step", "Second step", "Last step"],
                ["Step one", "Step two", "Step three"],
                ["1. Schritt", "2. Schritt", "3. Schritt"],
                ["What do you do first?", "What do you do next?", "What do you do next?"],
                ["4. What is step 1?", "5. What is step 2?", "6. What is step 3?"],
                ["Step 1: how do you begin?", "Step 2: and then?", "Step 3: how does it end?"],
                ["steps[SQ001]", "steps[SQ002]", "steps[SQ003]"],
                ["tea_1", "tea_2", "tea_3"],
                ["Action 1", "Action 2", "Action 3"],
            )
        ),
        [["3rd step", "1st step", "2nd step"], *([x[2], *x[:2]] for x in (A, B))],
        [["Q2.1", "Q2.2", "Q2.3", "Q2.4"], ["Step 1", "Step 2", "Step 3", "Name"], [*A, "X Y"], B],
        [
            ["step1", "step1_time", "step2", "step2_time", "step3", "Which step is hardest?"],
            *([x[0], 3, x[1], 4, x[2], x[1]] for x in (A, B)),
        ],
        [
            ["steps", "How hard is it? [Step 1]", "How hard is it? [Step 2]"],
            *([x, "Easy", "Very hard"] for x in (LINES_A, LINES_B)),
        ],
        [
            ["Which of these steps do you take?", "How do you make tea?"],
            ["Boil water;Add milk;Stir", LINES_A],
            ["Add sugar;Warm the pot;Strain", LINES_B],
        ],
        [["ingredients", "instructions"], ["tea\nmilk\nwater", LINES_A], ["mint|ice|tea", LINES_B]],
        [
            ["List the steps of riding a bus", "List the steps of making tea"],
            *(["wait\nboard\npay", x] for x in (LINES_A, LINES_B)),
        ],
        [["List the steps", "", ""], ["Step 1", "Step 2", "Step 3"], A, B],
        [["List the steps", "", "", "Age"], [1, 2, 3, "Response"], [*A, 30], [*B, 40]],
        [
            ["Id", "Do you consent?", "How?"],
            ["A title"],
            ["", "Response", "Step 1", "Step 2", "Step 3"],
            *([n, yes, *x] for n, (yes, x) in enumerate([("Yes", A), ("No", A), ("Yes", B)])),
        ],
        *(
            [["Step 1", "Step 2", "Step 3", title], [*A, answer], [*B, answer + "s"]]
            for title, answer in (("Last name", "Name"), ("Finally, comments?", "I enjoyed it"))
        ),
        [["Step 1", "Step 2", "(Optional) Step 3"], A, B],
        [["participant", "idx", "text"]] + [[x[0], n, x[n]] for n in (2, 0, 1) for x in (A, B)],
        [["steps"], *(["1 {}\n2 {}\n3 {}".format(*x)] for x in (A, B))],
        [["Step 1", "Step 2", "Step 3"], A, B, [2, 2, 2]],
        f"Anna:\n{LINES_A}\nBen:\n{LINES_B}",
        "\n".join(map("; ".join, (A, B))),
        [
            ["Q1", "Q2", "Q3"],
            ["Your town?", "List the steps of making tea", "Any feedback?"],
            *(["A Town", x, "Nice"] for x in (LINES_A, LINES_B)),
        ],
        [
            ["id", "step1", "step2", "step3"],
            ["Who", "First thing", "Second thing", "Third thing"],
            [1, *A],
            [2, *B],
        ],
        [
            ["steps"],
            *([json.dumps([{"order": n, "text": x[n]} for n in (2, 0, 1)])] for x in (A, B)),
        ],
        [["Step 1", "Step 2", "Step 3", "Step 4"], [*A, "[no answer]"], [*B, "a@example.org"]],
        f"a@example.org\n{LINES_A}\n<END>\n{LINES_B}",
        json.dumps({"data": [{"steps": A}, {"steps": B}]}),
        [["age", "Q1"], ["Your age", "List the steps"], [30, LINES_A], [40, LINES_B]],
        [["age", "minutes", *Q1], ["NA", "NA", *A], [30, 2, *B]],
        [["Tea study"], ["How?"], [LINES_A], [LINES_B]],
        [["steps"], ["NA"], [f"{LINES_A}\n---\nN/A"], ["-99"], [f"Tea\n{LINES_B}"]],
        [["steps"], [f"Here are my steps\n{LINES_A}\nThanks!"], ["Steps: " + "; ".join(B)]],
        [["steps"], *(["I do this: 1. {} 2. {} 3. {}".format(*x)] for x in (A, B))],
        [["participant", "text"], ["p", "; ".join(A)], ["q", "; ".join(B)]],
        [
            ["subject_id", "response"],
            *([x[0], json.dumps({"Q2": x[2], "Q0": x[0], "Q1": x[1]})] for x in (A, B)),
        ],
        [["steps"], *([json.dumps({"name": "X Y", "steps": x})] for x in (A, B))],
        [["Participant", "Step", "Response"]]
        + [[x[0], n + 1, x[n]] for x in (A, B) for n in (2, 0, 1)],
        [["participant", "question", "text"]]
        + [[x[0], f"step{n + 1}", x[n]] for x in (A, B) for n in (2, 0, 1)],
        [["submitdate", "steps"], ["2026", LINES_A], ["", "a|b"], ["2026", LINES_B]],
        [
            ["intro_complete", "steps", "tea_complete", "later_complete"],
            *([0, x, done, 0] for x, done in ((LINES_A, 2), ("a|b", 0), (LINES_B, 2))),
        ],
        [
            ["steps", "Complete?"],
            [LINES_A, "Complete"],
            ["a|b", "Incomplete"],
            [LINES_B, "Complete"],
        ],
        *(f"{LINES_A}\n{rule}\n{LINES_B}" for rule in ("~~~", "* * *", "--", "//", "=== 2 ===")),
        f"# One\n{LINES_A}\n# Two\n{LINES_B}",
        f"Person 1\n{LINES_A}\nNA\nPerson 2\n{LINES_B}",
    ],
)
def test_only_the_answers_steps_are_read(content):
    assert lists(read(content)) == [A, B]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([["What comes first?", "Step 2", "Step 3"], A, B], UNCLEAR),
        ([["Step", "Step.1", "Step.2"], A, B], UNCLEAR),
        ([["Person 1", "Person 2"], *zip(A, B, strict=True)], UNCLEAR),
        ([["Q2_1", "Q2_2"], ["A Name", "a@example.org"]], UNCLEAR),
        ([["How?", "Which?"], *([", ".join(x), "Green;Black;Mint"] for x in (A, B))], UNCLEAR),
        ([["Q2", *Q1], *([", ".join(x), "Agree", "Agree", "Neutral"] for x in (A, B))], UNCLEAR),
        ([["steps"], [", ".join(A)], [", ".join(B)]], "Most lists hold one step"),
        ([[1, LINES_A], [2, LINES_B]], UNCLEAR),
        ([["1", "boil tea\npour it\nsip"], [2, LINES_B]], "which row is the header"),
        ([["Tea study"], ["Answers"], [LINES_A], [LINES_B]], "which row is the header"),
        ([["position", "text"], [1, "a"], [1, "b"], [2, "c"], [2, "d"]], "line 3: .* whose step"),
        ([["participant", "sequence", "text"], ["p", 1, "a"], ["q", 1, "b"]], "Two people"),
        ([["scenario", "steps"], ["bus", "a|b"], ["", "c|d"]], "line 3: The scenario is empty"),
        ([["Q2.1", "Q2.2", "Q2.3"], A, B], UNCLEAR),
        ([["G01Q01", "G01Q02", "G01Q03"], A, B], UNCLEAR),
        ([["Q1_1", "Q1_3", "Q1_2"], A, B], UNCLEAR),
        ([[*Q1, "Q1_4"], [*A, "A Name"], [*B, "B Name"]], UNCLEAR),
        ([Q1, ["black tea", "hot water", "milk"], ["green tea", "water", "honey"]], UNCLEAR),
        ([Q1, ["Boil water", "", "Stir"], ["Boil water", "Add milk", "Stir"]], UNCLEAR),
        ([["Step 1", "Step 2"], ["Essential", "Essential"], ["Optional", "Essential"]], UNCLEAR),
        ([["id", "Your steps?"], [1, "Boil;Stir;Sip"], [2, "Boil;Pour;Stir;Sip"]], UNCLEAR),
        ([["Step 1", "Step 2", "Step 3", "Any other steps?"], [*A, "wash up"], B], UNCLEAR),
        ([["Step 1", "Step 2", "Step 1.1", "Step 2.1"], A[:2] + B[:2]], UNCLEAR),
        ([["steps_1", "steps_2"], [LINES_A, LINES_B]], UNCLEAR),
        ([["Ingredients"], ["tea\nmilk\nwater"], ["mint\nice\ntea"]], UNCLEAR),
        ([["prompt", "steps"], ["A", LINES_A], ["B", LINES_B]], '"prompt" varies like a scenario'),
        ([["group", "steps"], ["making it", LINES_A], ["riding one", LINES_B]], "like a scenario"),
        ([["subject", "steps"], ["p", LINES_A], ["p", LINES_B]], "several answers each"),
        (
            [["sequence", "when", "text"], [1, 2, "go"], [1, 1, "do"]],
            '"when" may give the .* order',
        ),
        ([["sequence", "n", "text"], *([1, n, "go"] for n in (1, 2, 1, 2))], '"n" may give'),
        ([["Step 1", "Step 2", "Step 12", "Step 22"], A[:2] + B[:2]], UNCLEAR),
        ([["Step 1", "Step 2", "Stpe 3"], A, B], UNCLEAR),
        ([["Steps of activity 1", "Steps of activity 2"], [", ".join(A), ", ".join(B)]], UNCLEAR),
        (
            [["Pick one", "steps"], ["Make tea", LINES_A], ["Ride a bus", LINES_B]],
            "like a scenario",
        ),
        (f"# Tea\n{LINES_A}\n# Bus\n{LINES_B}", "line 5: .* another activity"),
        ([["sequence", "text"], [1, "boil"], [1, '{"Q0": "pour"}']], "line 3: A step is raw JSON"),
        ([["steps"], ['{"Q0": "boil", "Q1": "a@example.org", "Q2": "sip"}']], "which fields"),
        (f"Making tea:\n{LINES_A}\n\nRiding a bus:\n{LINES_B}", "line 6: .* another activity"),
        ("- boil\n\n- pour\n\n- drink", "one step only"),
    ],
)
def test_what_could_be_read_in_two_ways_is_refused(content, message):
    with pytest.raises(Refusal, match=message):
        read(content)


def test_no_sequence_is_named_by_a_platforms_id_and_each_of_them_finds_it():
    corpus = read([["WorkerId", "AssignmentId", "steps"], ["W1", "A1", LINES_A]])
    (sequence,) = corpus.sequences
    assert (sequence.id, sequence.source_id) == ("1", hidden_source_id("A1"))
    assert set(sequence.writer_ids) == {"W1", "A1"}


@pytest.mark.parametrize(
    "answer",
    [
        ["Crack egg 1", "Crack egg 2", "Whisk"],
        ["Put on first shoe", "Put on second shoe", "Tie?"],
        ["queue", "order", "pay"],
        ["lather", "rinse", "lather"],
    ],
)
@pytest.mark.parametrize("titles", [["1st step", "2nd step", "3rd step"], Q1])
def test_no_answer_is_taken_for_a_header(titles, answer):
    assert lists(read([titles, answer, A, answer])) == [answer, A, answer]


def test_a_step_with_marked_details_is_no_opening_line():
    assert lists(read([["steps"], ["Get these\n- tea\n- milk\nBoil"]])) == [
        ["Get these", "tea", "milk", "Boil"]
    ]
    assert lists(read("Boil water\n- a litre\n")) == [["Boil water", "a litre"]]


@pytest.mark.parametrize("title", ["condition", "group"])
def test_a_condition_is_in_doubt_only_where_its_rows_name_other_things(title):
    rows = [[title, "steps"], ["A", LINES_A], ["B", "heat water|add a bag|sip"]]
    assert len(lists(read(rows))) == 2
    with pytest.raises(Refusal, match=f'"{title}" varies like a scenario'):
        read([*rows, ["C", "wait at the stop|pay the driver|get off"]])


def test_a_column_that_varies_only_far_down_is_still_taken_for_the_scenario():
    rows = [["condition", "steps"], *[["tea", LINES_A]] * 300, ["bus", "wait|ride"]]
    assert lists(read(rows)) == [A] * 300


def test_columns_with_one_title_are_chosen_by_number():
    content = written([["Step 1", "Step 2", "Step 3"] * 2, A + B])
    assert lists(parse(content, scenario="tea", roles={"#4-6": "text"})) == [B]
    with pytest.raises(Refusal, match="repeat their numbers"):
        parse(content, scenario="tea", roles={"Step*": "text"})


def test_sheets_that_name_no_scenario_are_never_merged():
    book = workbook(Bus=[["steps"], [LINES_B]], Tea=[["steps"], [LINES_A]])
    assert lists(parse(book, "a.xlsx", scenario="making tea")) == [A]
    with pytest.raises(Refusal, match="Several sheets hold steps"):
        parse(book, "a.xlsx", scenario="breakfast")


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.txt"])
@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("value", [[A, B], [{"steps": A}, {"steps": B}]])
def test_a_json_array_is_read_whatever_its_file_is_called(name, indent, value):
    assert lists(parse(json.dumps(value, indent=indent), name, scenario="tea")) == [A, B]


def test_the_scenario_picks_the_sheet_of_its_name():
    book = workbook(Bus=[["steps"], [LINES_B]], Tea=[["steps"], [LINES_A]])
    assert lists(parse(book, "a.xlsx", scenario="tea")) == [A]

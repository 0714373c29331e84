"""Model-written files in the shapes of real exports, each with what a person reads in it."""

import json
from pathlib import Path

import pytest

from acquisition.formats.column_roles import parse_roles
from acquisition.formats.reading import ReadOptions, read_corpus
from loomcore.messages.refusal import Refusal

FOLDER = Path(__file__).parent / "cases"
CASES = json.loads((FOLDER / "cases.json").read_text(encoding="utf-8"))
REFUSED = {
    "lime-default-codes.csv": 'They may be in: "G01Q01"',
    "recipe-ingredients.jsonl": 'They may be in: "instructions"',
    "gforms-two-sections.csv": 'They may be in: "Step 1" to "Step 4"',
    "otree-rounds.csv": '"app.1.player.steps", "app.2.player.steps"',
    "rocstories.csv": "no other clearly holds the steps",
}


def read(case):
    options = [word for word in case["options"] if word != "--stories"]
    given = dict(zip(options[::2], options[1::2], strict=True))
    roles = parse_roles(filter(None, [given.get("--column")]))
    corpus = read_corpus([FOLDER / case["file"]], ReadOptions(given.get("--scenario"), roles))
    return [[one.scenario, [step.text for step in one.steps]] for one in corpus.sequences]


@pytest.mark.parametrize(
    "case", [x for x in CASES if x["file"] != "story-ids.jsonl"], ids=lambda case: case["file"]
)
def test_each_case_is_read_as_a_person_reads_it_or_refused_with_its_candidates(case):
    if case["file"] in REFUSED:
        assert case["ambiguous"]
        with pytest.raises(Refusal, match=REFUSED[case["file"]]):
            read(case)
    else:
        assert read(case) == case["sequences"]

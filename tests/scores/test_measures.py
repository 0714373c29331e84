"""The measures and percentiles, through the Python call and the real encoder."""

import json
import random
from dataclasses import replace

import pandas as pd
import pytest

import scriptloom
from alignment.scores import evidence
from alignment.scores.measures import assess
from alignment.scores.norm import Norm
from alignment.scores.placing import Placer
from alignment.script.structure import Description, Edge, Track
from loomcore.language.encoder import RememberingEncoder, load_encoder
from loomcore.messages.refusal import Refusal
from tests.scores.tea import FOREIGN, RARE, USUAL, WORDINGS, norm_steps, record, script_of

FILL, BOIL, MUG, POUR, DRINK = USUAL
SCRIPT = script_of(norm_steps())
FAULTLESS = {"central": 5, "omissions": 0, "intrusions": 0, "sequencing_errors": 0}
FAULTLESS |= {"repetitions": 0, "other_events": 0, "unplaced": 0, "omitted": ""}


@pytest.fixture(scope="module")
def encoder():
    return RememberingEncoder(load_encoder())


@pytest.fixture(scope="module")
def rows(encoder):
    def score(people, script=SCRIPT, **more):
        return list(scriptloom.score(people, script, encoder=encoder, **more).table.records())

    return score


@pytest.mark.parametrize(
    ("steps", "departures"),
    [
        (USUAL, {}),
        ([MUG, FILL, BOIL, POUR, DRINK], {}),
        ([FILL, MUG, BOIL, POUR, "Add a splash of milk", DRINK], {"other_events": 1}),
        ([FILL, MUG, POUR, DRINK], {"central": 4, "omissions": 1, "omitted": "boil"}),
        ([BOIL, FILL, MUG, POUR, DRINK], {"sequencing_errors": 1}),
        ([DRINK, FILL, BOIL, MUG, POUR], {"sequencing_errors": 4}),
        ([FILL, BOIL, FOREIGN, MUG, POUR, DRINK], {"intrusions": 1}),
        ([*USUAL, RARE], {"unplaced": 1}),
        ([*USUAL, "Repeat steps 1-5"], {"unplaced": 1}),
        ([*USUAL, FILL], {"repetitions": 1}),
        ([FILL, BOIL, MUG, "Get a mug out", POUR, DRINK], {"repetitions": 1}),
        (["Fill the kettle and boil the water", MUG, POUR, DRINK], {}),
    ],
)
def test_each_departure_moves_only_its_own_measure(rows, steps, departures):
    (row,) = rows([steps])
    assert {name: row[name] for name in FAULTLESS} == FAULTLESS | departures
    assert row["steps"] == len(steps)


def test_percentiles_are_the_share_below_with_half_of_the_ties(encoder):
    scores = scriptloom.score([USUAL, USUAL[::-1], [*USUAL, RARE]], SCRIPT, encoder=encoder)
    usual, backwards, longer = scores.table.records()
    assert usual["sequencing_errors_percentile"] == 50
    assert backwards["sequencing_errors_percentile"] == 100
    # Eight of the norm's twelve have five steps, three have six, and one has seven.
    assert longer["steps_percentile"] == round(100 * (8 + 3 / 2) / 12, 1)
    assert "not a diagnosis" in repr(scores)


def test_a_score_depends_on_nobody_else_and_on_no_id(rows):
    chance, pool = random.Random(0), [*USUAL, FOREIGN, RARE, "Get a cup and add milk", "Wait"]
    people = [record(chance.choices(pool, k=chance.randint(0, 9)), str(n)) for n in range(1, 30)]
    together = rows(people)
    assert rows(people[::-1]) == together[::-1]
    for person, row in zip(people[:4], together, strict=False):
        assert rows([replace(person, id="new")]) == [row | {"sequence": "new"}]


def test_one_of_the_norms_own_is_scored_as_if_the_norm_lacked_it(encoder):
    """The first is alone in humming, and here also in adding milk before pouring."""
    moved = {4: 5, 5: 4}
    steps = [
        (id, Description("1", moved.get(x.position, x.position), f"then {x.text}"))
        if x.sequence == "1"
        else (id, x)
        for id, x in norm_steps()
    ]
    whole = Norm(script_of(steps))
    without = Norm(script_of(one for one in steps if one[1].sequence != "1"))
    own = Placer(whole, encoder).place_own()[0]
    (new,) = Placer(without, encoder).place([own.record])
    assert own.placements == new.placements
    assert assess(own, whole).measures == assess(new, without).measures
    assert assess(own, whole).measures.sequencing_errors == 1
    assert Placer(whole, encoder).place([replace(own.record, id="x")])[0].in_norm == "1"


def test_a_large_norm_knows_the_rare_steps_beyond_its_sample(rows, monkeypatch):
    monkeypatch.setattr(evidence, "SAMPLE_STEPS", 20)
    monkeypatch.setattr(evidence, "MIN_STEPS_OF_EVENT", 1)
    odd = ["feed the parrot", "polish the doorknob", "phone a plumber", "sign a cheque"]
    extra = [(None, Description(str(n), 9, text)) for n, text in enumerate(odd * 3, 1)]
    (row,) = rows([[*odd, FOREIGN]], script_of([*norm_steps(), *extra[4:8]]))
    assert row["intrusions"] == 1


def test_sequences_that_nobody_sorted_dont_thin_the_shares(rows):
    unsorted = [
        (None, replace(x, sequence=f"u{n}-{x.sequence}")) for n in (1, 2) for _, x in norm_steps()
    ]
    (row,) = rows([USUAL], script_of([*norm_steps(), *unsorted]))
    assert row["central"] == 5


def test_an_alternative_or_another_track_is_no_omission(rows):
    steps = [FILL, BOIL, POUR, "Add milk", DRINK]
    tracks = Track("t1", "", (), ("mug",)), Track("t2", "", (), ("milk",))
    assert rows([steps])[0]["omitted"] == "mug"
    for change in ({"alternatives": (("mug", "milk"),)}, {"tracks": tracks}):
        assert rows([steps], replace(SCRIPT, **change))[0]["omissions"] == 0


def test_the_scripts_edges_have_the_last_word(rows):
    assert rows([USUAL[::-1]], replace(SCRIPT, edges=()))[0]["sequencing_errors"] == 0
    reversed_by_hand = replace(SCRIPT, edges=(Edge("boil", "fill", 0),))
    assert rows([USUAL], reversed_by_hand)[0]["sequencing_errors"] == 1


def test_steps_with_a_sequence_each_are_no_crowd(rows):
    steps = [(id, text) for id, texts in WORDINGS.items() for text in texts]
    script = script_of((id, Description(text, 1, text)) for id, text in steps)
    (row,) = rows([[*USUAL, FOREIGN]], script)
    assert (row["omitted"], row["intrusions"], row["steps_percentile"]) == ("milk", 1, None)


@pytest.mark.parametrize("has_steps", [True, False])
def test_a_hand_written_script_scores_without_percentiles(rows, tmp_path, has_steps):
    ids = ["fill", "boil", "mug", "pour", "drink"]
    steps = [[{"sequence": "a", "position": n, "text": WORDINGS[x][0]}] for n, x in enumerate(ids)]
    events = [
        {"id": id, "label": WORDINGS[id][0], "descriptions": own * has_steps}
        for id, own in zip(ids, steps, strict=True)
    ]
    edges = {} if has_steps else {"edges": [{"from": "fill", "to": "boil"}]}
    document = {"scenario": "tea", "events": events, "participants": []} | edges
    (path := tmp_path / "tea.json").write_text(json.dumps(document))
    (row,) = rows([[BOIL, FILL, MUG, POUR]], scriptloom.read_script(path))
    assert (row["central"], row["omitted"], row["sequencing_errors"]) == (4, "drink", 1)
    assert row["central_percentile"] is None


def test_a_data_frame_is_scored_with_its_variables_and_corrected(encoder):
    frame = pd.DataFrame({"sequence": "p1", "text": [*USUAL, FOREIGN], "steps ": 1, "age": "old"})
    given = {"variables": ["age"], "columns": {"steps": "ignore"}, "encoder": encoder}
    first = scriptloom.score(frame, SCRIPT, **given)
    assert first.table.frame()[["sequence", "intrusions", "age"]].values.tolist() == [
        ["p1", 1, "old"]
    ]
    placements = first.placements.frame()
    placements.loc[placements.event == "intrusion", "event"] = "Add Milk"
    (row,) = scriptloom.score(frame, SCRIPT, corrections=placements, **given).table.records()
    assert (row["intrusions"], row["other_events"], row["corrections"]) == (0, 1, 1)
    assert row["sequencing_errors"] == 1


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("1,1,stir,,", 'line 2: The norm has no event "stir"'),
        ("2,1,fill,,", "line 2: There is no step 1 of sequence 2"),
        ("1,first,fill,,", "line 2: The position is"),
        ("1,1,fill,,Feed the cat", 'line 2: The row says "Feed the cat"'),
        ("1,1,none,boil,", "line 2: A step with no event"),
        ("1,1,fill,,\n1,1,boil,,", "line 3: An earlier row"),
    ],
)
def test_a_wrong_correction_is_refused_by_its_line(rows, tmp_path, lines, message):
    (path := tmp_path / "fixed.csv").write_text(f"sequence,position,event,also,text\n{lines}\n")
    with pytest.raises(Refusal, match=message):
        rows([USUAL], corrections=path)


@pytest.mark.slow
@pytest.mark.once
def test_someone_who_writes_another_language_is_placed_by_meaning(rows):
    german = ["Den Wasserkocher füllen", "Das Wasser kochen lassen", "Eine Tasse holen"]
    german += ["Das heiße Wasser in die Tasse gießen", "Den Tee trinken"]
    english, other = rows([USUAL, german])
    assert english == rows([USUAL])[0]
    assert other["central"] >= 4
    assert other["intrusions"] == other["sequencing_errors"] == 0

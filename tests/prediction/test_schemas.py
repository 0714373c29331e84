import json

import pytest
from lxml import etree

from prediction.chains.events import EventArgument, Narrative, Slot, StoryEvent
from prediction.predictors.registry import fit_predictor, load_predictor
from prediction.schemas.induction import induce_schemas
from prediction.schemas.schema import Schema, SchemaRole, draw_schema
from tests.prediction.errands import told

POLICE, THIEF, JUDGE = (
    EventArgument("police", 0),
    EventArgument("thief", 1),
    EventArgument("judge", 2),
)
TRIAL = Narrative(
    "",
    (
        StoryEvent("chase", POLICE, THIEF),
        StoryEvent("arrest", POLICE, THIEF),
        StoryEvent("plead", THIEF),
        StoryEvent("sentence", JUDGE, THIEF),
    ),
)
WASHING = told(["soak shirt", "rinse shirt", "dry shirt"])


def schemas_of(narratives, **limits):
    return induce_schemas(fit_predictor("typed_chains", narratives), **limits)


def test_each_slot_of_a_verb_joins_its_participants_chain():
    trial, washing = schemas_of(3 * [TRIAL, WASHING])
    assert trial.verbs == ("chase", "arrest", "plead", "sentence")
    assert {role.nouns: list(map(str, role.slots)) for role in trial.roles} == {
        ("thief",): ["chase X", "arrest X", "X plead", "sentence X"],
        ("police",): ["X chase", "X arrest"],
        ("judge",): ["X sentence"],
    }
    assert (washing.title, washing.verbs) == ("shirt", ("soak", "rinse", "dry"))


def test_count_and_size_are_limits():
    (only,) = schemas_of(3 * [TRIAL, WASHING], count=1, size=2)
    assert len(only.verbs) == 2


def test_one_story_makes_no_schema():
    assert schemas_of([TRIAL]) == schemas_of([told(["see cat"])]) == []


def test_a_saved_model_gives_the_same_schemas(tmp_path):
    saved = fit_predictor("typed_chains", 3 * [TRIAL]).save(tmp_path / "model")
    assert induce_schemas(load_predictor(saved)) == schemas_of(3 * [TRIAL]) != []


@pytest.mark.parametrize("word", ["<b>&amp;", '"\\N\\', "<script>x</script>", "🍰", "", "\x00\n"])
def test_words_stay_text_in_the_drawing(word):
    schema = Schema((word, "eat"), (SchemaRole((word, word), (Slot(word, word),)),), 1)
    picture = etree.fromstring(draw_schema(schema))
    texts = [node.text.strip() for node in picture.iter("{*}text") if node.text]
    assert "eat" in texts
    assert not list(picture.iter("{*}script", "{*}b"))
    assert word in texts or not word.strip("\x00\n")


@pytest.mark.english
@pytest.mark.once
def test_the_command_writes_json_and_drawings_with_no_project(project, tmp_path):
    for name in ("letter", "letter again"):
        text = f"I wrote a {name}. I signed it. Then I mailed the letter to my aunt."
        (tmp_path / f"{name}.txt").write_text(text)
    project.run("schemas", tmp_path, "--out", out := tmp_path / "out")
    (schema,) = json.loads((out / "schemas.json").read_text())["schemas"]
    assert schema["events"] == ["write", "sign", "mail"]
    assert [one["nouns"] for one in schema["participants"]] == [["letter"], ["i"], ["aunt"]]
    chains = json.loads((out / "chains.json").read_text())["chains"]
    assert [{"verb": x, "dependency": "object"} for x in schema["events"]] in chains
    assert "aunt" in (out / "letter.svg").read_text()
    assert not list(project.home.iterdir())


@pytest.mark.once
def test_the_command_refuses_another_model(project, tmp_path):
    saved = fit_predictor("unigram", [TRIAL]).save(tmp_path / "model.safetensors")
    assert "--model typed_chains" in project.refusal("schemas", saved, "--out", tmp_path)

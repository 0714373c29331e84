import json
import re
from collections import Counter

import pytest
from typer.testing import CliRunner

from acquisition.corpus.records import SequenceRecord, StepRecord
from loomcore.messages.refusal import Refusal
from prediction.chains.events import Slot, Triple
from prediction.chains.extraction import narrative_from_text, narratives_from_sequences
from prediction.chains.gaps import query_between, query_without
from prediction.formats.reading import read_narratives
from scriptloom.cli import app
from tests.support.data import SAMPLE, TEA

pytestmark = pytest.mark.english


def words(text):
    return Counter(re.findall(r"\w+", text.lower()))


def test_events_have_particles_negation_and_resolved_arguments():
    story = narrative_from_text(
        "I took out the cake. I put it on the table. I did not cut it. I was hungry."
    )
    assert list(map(str, story.events)) == [
        *("I take out cake", "I put cake on table", "I not cut cake", "I be hungry")
    ]
    me, cake, table = story.chains()
    assert [str(slot) for slot in me.slots] == ["X take out", "X put", "X not cut", "X be hungry"]
    assert cake.slots == tuple(Slot(verb, "object") for verb in ("take out", "put", "not cut"))
    assert (table.slots, table.places) == ((Slot("put", "on"),), (1,))
    assert story.triples()[1:3] == [Triple("i", "put", "cake"), Triple("i", "put on", "table")]


def test_passives_and_indirect_objects_read_as_in_the_active_voice():
    story = narrative_from_text("I was stopped by a guard. The guard gave me a ticket.")
    assert list(map(str, story.events)) == ["guard stop I", "guard give ticket to I"]


def test_a_context_holds_no_word_of_the_held_out_clause():
    story = narrative_from_text("It rained. I decided to bake a pie, and I ate it. I washed it.")
    place = [event.verb for event in story.events].index("bake")
    query = query_without(story, place, story.chains()[0].entity)
    assert [event.text for event in query.before] == ["It rained", "I decided"]
    assert (query.sentences_before, query.sentences_after) == (("It rained.",), ("I washed it.",))
    assert "pie" in repr(story.events[place + 1])
    assert "pie" not in repr(query) and "bake" not in repr(query)


def test_no_word_of_a_story_stands_in_two_events():
    for story in read_narratives([SAMPLE.with_name("stories.jsonl")]):
        assert len({event.start for event in story.events}) == len(story.events) > 5
        for number, sentence in enumerate(story.sentences):
            texts = (event.text for event in story.events if event.sentence == number)
            assert words(" ".join(texts)) <= words(sentence)


def test_a_gap_between_sentences_is_the_protagonists():
    story = narrative_from_text("The bus came. I got on. I sat down.")
    query = query_between(story, 2)
    assert (len(query.before), query.chain_after) == (2, (Slot("sit down", "subject"),))
    assert query.protagonist_argument.noun == "i"


def test_bare_steps_are_commands_and_keep_their_labels():
    texts = ["Order food", "water plants.", "", "The waiter brings it", "sit down and eat"]
    steps = tuple(StepRecord(n, text, f"e{n}") for n, text in enumerate(texts))
    (found,) = narratives_from_sequences([SequenceRecord("dining", "7", steps)])
    assert (found.id, found.scenario, len(found.sentences)) == ("dining/7", "dining", 5)
    assert [(x.verb, x.subject.noun, x.sentence, x.type) for x in found.events] == [
        *(("order", "i", 0, "e0"), ("water", "i", 1, "e1"), ("bring", "waiter", 3, "e3")),
        *(("sit down", "i", 4, "e4"), ("eat", "i", 4, "e4")),
    ]


def test_the_things_of_a_scenario_are_not_taken_for_verbs():
    def told(*texts):
        steps = tuple(StepRecord(n, text) for n, text in enumerate(texts))
        return SequenceRecord("errand", texts[0], steps)

    others = [told("get a mug", "walk to the post office", "box up the mug", "shut the box")] * 4
    terse = told("mug out", "go to post office", "post the mug", "park car", "box up the mug")
    found = next(narratives_from_sequences([terse, *others]))
    assert list(map(str, found.events)) == [
        *("I go to office", "I post mug", "I park", "I box up mug")
    ]
    assert [event.sentence for event in found.events] == [1, 2, 3, 4]


def test_a_they_that_acts_is_no_thing():
    story = narrative_from_text("She got the drinks. They took their seats. They sat down.")
    assert list(map(str, story.events)) == ["she get drink", "they take seat", "they sit down"]
    assert story.chains()[0].places == (1, 2)
    for text, wanted in {
        "I folded the clothes. They smelled good.": "clothes smell",
        "I called the waiters. They brought the soup.": "waiter bring soup",
    }.items():
        assert str(narrative_from_text(text).events[1]) == wanted


def test_the_command_writes_all_three_views(tmp_path):
    (story := tmp_path / "cake.txt").write_text("I took the cake out of the oven. I cut it.")
    out = tmp_path / "events.jsonl"
    result = CliRunner().invoke(app, ["story-events", str(story), "--out", str(out)])
    assert "2 events of 1 document" in result.stdout
    found = json.loads(out.read_text())
    assert found["triples"][1:] == [["i", "take out of", "oven"], ["i", "cut", "cake"]]
    assert found["events"][1]["object"] == found["events"][0]["object"]
    assert [chain["noun"] for chain in found["chains"]] == ["i", "cake", "oven"]
    assert found["chains"][2]["slots"] == [{"verb": "take", "dependency": "out of"}]


def test_stories_mapped_stories_and_steps_are_read_together(tmp_path):
    mapped = {
        "id": "mapped",
        "scenario": "making tea",
        "text": "I boiled the water.",
        "events": [{"start": 2, "end": 8, "type": "boil_water"}],
        "participants": [{"start": 9, "end": 18, "type": "liquid"}],
    }
    (tmp_path / "mentions.jsonl").write_text(json.dumps(mapped))
    (tmp_path / "plain.txt").write_text("I sat down.", encoding="utf-16")
    (tmp_path / "steps.csv").write_text(TEA, encoding="utf-8")
    found = read_narratives([tmp_path])
    assert [one.id for one in found] == ["mapped", "plain", "making tea/1", "making tea/2"]
    assert (found[0].events[0].type, found[0].events[0].object.type) == ("boil_water", "liquid")
    assert [event.verb for event in found[3].events] == ["boil", "put", "pour", "drink"]


def test_a_broken_line_is_named(tmp_path):
    (tmp_path / "stories.jsonl").write_text('{"id": "1", "text": "I sat."}\n{"id": "2"')
    with pytest.raises(Refusal, match=r"stories\.jsonl, line 2"):
        read_narratives([tmp_path])

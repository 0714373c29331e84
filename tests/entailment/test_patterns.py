import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from loomcore.messages.refusal import Refusal
from tests.entailment import garden
from textmapping.entailment.annotator import Annotator
from textmapping.entailment.evidence import Entailment
from textmapping.entailment.patterns import read_steps
from textmapping.stories.mentions import MentionKind, ParticipantMention

pytestmark = pytest.mark.english


def labels_of(annotator, story):
    return Entailment.from_json(annotator.annotate(story).events[0].entailment)


def test_steps_fold_by_head_verb(annotator):
    found = [(one.key, one.outline, one.support) for one in annotator.patterns("dig")]
    assert found == [("dig", "dig HOLE (with SHOVEL)", 2), ("use", "use SHOVEL", 1)]


def test_steps_are_read_as_people_write_them():
    steps = {
        "order food": ["order"],
        "2. Pre-heat oven!": ["preheat"],
        "ICE CAKE": ["ice"],
        "Bus stops": ["stop"],
        "Getting off the bus": ["get off"],
        "When it is done, remove from oven": ["remove"],
        "Find a seat and sit down": ["find", "sit down"],
        "Let the cake cool": ["let", "cool"],
        "Grease the cake pan": ["grease"],
        "cake pans": [],
        "...": [],
        "": [],
    }
    frames = read_steps(steps)
    assert {text: [frame.predicate for frame in frames[text]] for text in steps} == steps


def test_the_closest_pattern_comes_first(annotator):
    story = garden.story("I [used] a shovel.", "dig")
    ranked = annotator.ranked(story, story.events[0])
    assert [one.pattern for one in ranked] == ["use", "dig"]
    assert ranked[0] == labels_of(annotator, story)


def test_another_pattern_can_be_picked(annotator):
    story = garden.story("I [used] a shovel.", "dig")
    picked = annotator.label(story, story.events[0], "dig")
    assert [pair.label for pair in picked.words] == ["inference", "identity", "missing"]
    with pytest.raises(Refusal, match=r'no pattern "bury"\. Choose from: dig, use'):
        annotator.label(story, story.events[0], "bury")


def test_a_stored_pattern_is_found_after_realignment(annotator):
    story = garden.story("I [dug] a hole.", "dig")
    stored = labels_of(annotator, story)
    realigned = Annotator(garden.script({"dig": ["Make a hole", "make a hole", "dig up", "dig"]}))
    assert realigned.label(story, story.events[0], stored.pattern).verb.label == "identity"


def test_a_result_repeats_no_step():
    annotator = Annotator(garden.script({"dig": ["Dig a hole with Grandma's mattock"]}))
    stored = json.dumps(labels_of(annotator, garden.story("I [dug].", "dig")).to_json()).lower()
    assert "hole" in stored
    assert "mattock" not in stored
    assert "grandma" not in stored


def test_an_event_without_verbs_matches_nothing():
    annotator = Annotator(garden.script({"list": ["the gloves"]}))
    found = labels_of(annotator, garden.story("I [took] gloves.", "list"))
    assert (found.pattern, found.clause) == (None, "non_entailment")


@pytest.mark.parametrize("event", [None, "an event of another script"])
def test_other_mentions_get_no_labels(annotator, event):
    assert annotator.annotate(garden.story("I [dug].", event)).events[0].entailment is None


def test_confirmed_labels_stay_until_the_mention_is_retyped(annotator):
    story = garden.story("I [dug] a hole.", "dig")
    corrected = labels_of(annotator, story).with_label(0, "inference")
    mention = replace(story.events[0], entailment=corrected.to_json())
    assert labels_of(annotator, replace(story, events=(mention,))) == corrected
    retyped = replace(story, events=(replace(mention, type="place"),))
    assert labels_of(annotator, retyped).pattern == "put"


def test_a_mended_chain_decides_what_a_pronoun_means(annotator):
    story = garden.story("I took a birch and a shovel. I [watered] it.", "water")

    def meaning(noun):
        start, it = story.story.text.index(noun), story.story.text.index("it.")
        spans = (start, start + len(noun)), (it, it + 2)
        chain = tuple(ParticipantMention(*span, chain=0) for span in spans)
        return labels_of(annotator, replace(story, participants=chain)).participants[0].word

    assert [meaning("birch"), meaning("shovel")] == ["birch", "shovel"]


def test_a_confirmed_participant_type_aligns_the_noun(annotator):
    story = garden.story("I [bought] a newspaper.", "buy")
    typed = ParticipantMention(9, 20, "tree", MentionKind.SCRIPT, confirmed=True)
    (noun,) = labels_of(annotator, replace(story, participants=(typed,))).participants
    assert (noun.participant, noun.label) == ("tree", "inference")


def test_labels_depend_on_no_other_story_or_thread(annotator):
    nouns = ["oak", "pine", "elm", "maple", "shrub", "rose", "fern", "cactus", "hedge", "lawn"]
    stories = [garden.story(f"I [soaked] the {noun}.", "water") for noun in nouns]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(Annotator(garden.script()).annotate, stories[::-1]))
    assert together[::-1] == [annotator.annotate(story) for story in stories]

from dataclasses import replace
from itertools import chain, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alignment.script.structure import Event
from benchmarks.mapping_fitting import fit_parameters, run_trials
from loomcore.messages.refusal import Refusal
from textmapping.mapping.labels import encode_labelled
from textmapping.mapping.mapper import Mapper
from textmapping.mapping.parameters import shipped_parameters
from textmapping.mapping.routing import Router
from textmapping.mapping.story_encoder import StoryEncoder
from textmapping.stories.mentions import EventMention, MappedStory, MentionKind, ParticipantMention
from textmapping.stories.story import StoryRecord

pytestmark = pytest.mark.english

MORNING = StoryRecord(
    "morning",
    "I love mornings ☕. I boiled some water and grabbed a mug. I poured the water into it. "
    "My cat was asleep. Finally I drank my tea.",
)
RIDE = StoryRecord("ride", "I waited for the bus. I got on the bus, paid the driver and got off.")
WORDS = "I she it boiled poured water mug up and the hair-cutting tea/milk 's . 🍵 \u200b \n"


def typed(mapped, mentions):
    return [(mapped.text_of(one), one.type) for one in mentions if one.type]


def labelled(text, events, participants=()):
    def mentions(kind, types):
        spans = ((text.index(word), word, name) for word, name in dict(types).items())
        return tuple(
            kind(start, start + len(word), name, MentionKind.SCRIPT, confirmed=True)
            for start, word, name in spans
        )

    found = mentions(EventMention, events), mentions(ParticipantMention, participants)
    return MappedStory(StoryRecord(text, text), None, *found)


def test_script_events_are_typed_and_every_other_verb_is_listed(mapper):
    mapped = mapper.map(MORNING)
    assert typed(mapped, mapped.events) == [
        ("boiled", "boil"),
        ("grabbed", "get_cup"),
        ("poured", "pour"),
        ("drank", "drink"),
    ]
    others = [one for one in mapped.events if not one.type]
    assert [mapped.text_of(one) for one in others] == ["love", "was"]
    assert all(one.candidates and one.kind == MentionKind.UNRELATED for one in others)


def test_typed_events_carry_entailment(mapper):
    boiled = next(one for one in mapper.map(MORNING).events if one.type == "boil")
    assert boiled.entailment["verb"] == "identity"


def test_a_pronoun_gets_the_participant_of_its_chain(mapper):
    mapped = mapper.map(MORNING)
    found = dict(typed(mapped, mapped.participants))
    assert (found["a mug"], found["it"], found["I"]) == ("cup", "cup", "protagonist")
    assert "cat" not in found


def test_an_unsaid_event_is_implied_in_its_place(mapper):
    (implied,) = mapper.map(MORNING).implied
    assert implied.type == "add_milk"
    assert MORNING.text.index("into it") < implied.offset <= MORNING.text.index("Finally")
    assert 0.9 < implied.probability < 1


def test_the_order_tells_apart_two_events_with_the_same_words(tea, encoder):
    def washing(name, position):
        steps = (
            replace(one, position=position, text="rinse the cup") for one in first.descriptions
        )
        return Event(name, "rinse the cup", tuple(steps))

    first = tea.events[0]
    script = replace(tea, events=(washing("early", 0), *tea.events, washing("late", 9)))
    text = "I rinsed the cup. I boiled water and poured it. I drank the tea. I rinsed the cup."
    events = Mapper(script, encoder, entailment=False).map(StoryRecord("a", text)).events
    assert [events[0].candidates[0].type, events[-1].candidates[0].type] == ["early", "late"]


def test_a_result_does_not_depend_on_the_other_stories(mapper, tea, encoder):
    together = list(Mapper(tea, encoder).map_all([RIDE, MORNING]))
    assert together[1] == mapper.map(MORNING)


@given(st.lists(st.sampled_from(WORDS.split(" ")), max_size=14).map(" ".join))
def test_spans_keep_to_the_format_for_any_text(mapper, text):
    mapped = mapper.map(StoryRecord("a", text))
    assert all(1 <= len(mapped.text_of(one).split()) <= 5 for one in mapped.events)
    assert all(one.end <= other.start for one, other in pairwise(mapped.events))
    for one, other in pairwise(mapped.participants):
        assert one.end <= other.end - len(mapped.text_of(other).split()[-1])
    assert all(0 <= one.confidence <= 1 for one in (*mapped.events, *mapped.participants))


def test_labelled_stories_teach_new_types(tea, encoder):
    lesson = [
        labelled(
            f"I boiled water. I {verb} a lemon into the tea. I drank it.",
            {"boiled": "boil", verb: "flavour", "drank": "drink"},
            {"I": "maker", "lemon": "fruit"},
        )
        for verb in ("squeezed", "sliced", "pressed")
    ]
    story = StoryRecord("a", "I boiled the water and squeezed a lemon into my tea.")
    mapped = Mapper(tea, encoder, lesson).map(story)
    assert typed(mapped, mapped.events) == [("boiled", "boil"), ("squeezed", "flavour")]
    assert ("a lemon", "fruit") in typed(mapped, mapped.participants)


def test_stories_that_name_the_events_anew_give_all_the_types(tea, encoder):
    names = {"boiled": "HEAT", "poured": "FILL", "drank": "SIP"}
    lesson = [labelled("I boiled water. I poured it. I drank tea.", names)]
    mapped = Mapper(tea, encoder, lesson).map(MORNING)
    assert {one.type for event in mapped.events for one in event.candidates} == set(names.values())


def test_one_correction_is_learnt_and_the_script_is_not_forgotten(mapper, tea, encoder):
    seen = mapper.map(StoryRecord("seen", "I boiled water and scalded the teapot. My phone rang."))

    def corrected(mentions, text, name):
        changes = {"type": name, "kind": MentionKind.SCRIPT, "confirmed": True}
        return tuple(replace(m, **changes) if seen.text_of(m) == text else m for m in mentions)

    events = corrected(seen.events, "scalded", "warm")
    participants = corrected(seen.participants, "the teapot", "pot")
    taught = Mapper(tea, encoder, [replace(seen, events=events, participants=participants)])
    mapped = taught.map(
        StoryRecord("a", "I boiled water and scalded the teapot. I got a mug and drank.")
    )
    assert [one.type for one in mapped.events] == ["boil", "warm", "get_cup", "drink"]
    things = [one.type for one in mapped.participants if one.type != "protagonist"]
    assert things == ["water", "pot", "cup"]


def test_unconfirmed_mentions_teach_nothing(mapper, tea, encoder):
    assert Mapper(tea, encoder, [mapper.map(RIDE)]).map(MORNING) == mapper.map(MORNING)


def test_each_story_gets_the_script_that_fits_or_none(tea, bus, encoder):
    dentist = StoryRecord("dentist", "The dentist drilled my tooth and put in a filling.")
    named = replace(RIDE, scenario="Making Tea")
    mapped = Router([tea, bus], encoder, entailment=False).map_all([MORNING, RIDE, dentist, named])
    assert [one.scenario for one in mapped] == ["making tea", "taking the bus", None, "making tea"]


def test_a_story_over_the_limit_is_refused(mapper):
    with pytest.raises(Refusal, match='"long" is over 20,000'):
        mapper.map(StoryRecord("long", "I drank tea. " * 2_000))


def test_a_script_without_events_is_refused(tea, encoder):
    with pytest.raises(Refusal, match="has no event"):
        Mapper(replace(tea, events=(), edges=()), encoder)


def test_two_scripts_of_one_scenario_are_refused(tea, encoder):
    with pytest.raises(Refusal, match="2 scripts are of the scenario"):
        Router([tea, tea], encoder)


def test_refitting_gives_weights_to_the_same_features_as_the_shipped_file(tea, encoder):
    """A feature that is added without a refit would otherwise be ignored."""
    text = "I boiled water. I love tea, and I baked scones. I made tea."
    story = labelled(text, {"boiled": "boil"}, {"water": "water"})
    kinds = {"baked": MentionKind.RELATED, "made": MentionKind.EVOKING}
    others = [
        EventMention(text.index(word), text.index(word) + len(word), None, kind, confirmed=True)
        for word, kind in kinds.items()
    ]
    encoder = StoryEncoder(encoder)
    stories = encode_labelled([replace(story, events=(*story.events, *others))] * 8, encoder)
    fitted = fit_parameters([run_trials(tea, stories, encoder) for _ in range(2)])

    def names(parameters):
        stages = (*parameters.with_script, *parameters.with_stories)
        return [set(part.names) for part in (*chain(*stages), parameters.participants)]

    assert names(fitted) == names(shipped_parameters())

"""Small model-written stories, and short ways to store and correct them."""

import json

from acquisition.services.erasure.traces import find_imported_work
from alignment.services.versions import release_version
from tests.support.data import store
from textmapping.corrections.stored_form import pack_mentions
from textmapping.models import Mapping, UnaidedMapping
from textmapping.services.stories import derive, load_story
from textmapping.stories.mentions import (
    EventMention,
    ImpliedEvent,
    MappedStory,
    MentionKind,
    ParticipantMention,
    TypeScore,
)

TEXT = (
    "😀 I filled the kettle and boiled the wa\u0301ter. I fed <b>the cat</b>. Then I drank it up."
)
TEA_STORIES = {
    "rain": "😀😀 It rained, so I made tea. I filled the kettle and heated the water. I fetched a "
    "mug and poured the water into it. I fed the cat. Then I drank the tea.",
    "morning": "I boiled some water for tea. I poured the water over the tea bag. I fed the cat "
    "and drank my tea.",
}
INSCRIPT = """\
<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<!DOCTYPE story SYSTEM "../InScript.dtd">
<story id="007" scenario="cake"><text><content>I baked a pound cake . I ate it .</content>
<sentences>
<sentence id="1"><token content="I" id="1-1"><pos type="PRP"/><dep head="1-2" type="nsubj"/></token>
<token content="baked" id="1-2"><pos type="VBD"/><lemma type="bake"/></token>
<token content="a" id="1-3"/><token content="pound" id="1-4"/><token content="cake" id="1-5"/>
<token content="." id="1-6"/></sentence>
<sentence id="2"><token content="I" id="2-1"/><token content="ate" id="2-2"/>
<token content="it" id="2-3"/><token content="." id="2-4"/></sentence></sentences></text>
<annotations><participants>
<label from="1-1" id="0" name="ScrPart_cook" text="I" type="participant"/>
<label from="1-4" to="1-5" id="1" name="ScrPart_cake" text="pound cake" type="participant"/>
<label from="1-5" id="2" name="ScrPart_cake" text="cake" type="participant"/>
<label from="2-1" id="3" name="ScrPart_cook" text="I" type="participant"/>
<label from="2-3" id="4" name="No_label" text="it" type="participant"/></participants><events>
<label from="1-2" id="5" name="Evoking" text="baked" type="event"/>
<label from="2-2" id="6" name="ScrEv_eat" text="ate" type="event"/></events>
<chains><chain elements="3 0" name="cook"/><chain elements="1 2 4"/></chains></annotations></story>
"""


def span(words, text=TEXT, nth=0):
    start = -1
    for _ in range(nth + 1):
        start = text.index(words, start + 1)
    return start, start + len(words)


def lines(stories, **more):
    return "".join(json.dumps({"id": id, "text": x} | more) + "\n" for id, x in stories.items())


def store_stories(stories, scenario="making tea"):
    store(lines(stories), "stories.jsonl", scenario=scenario)
    return [find_imported_work(file_id).stories.latest("id") for file_id in stories]


def event(words, type=None, confidence=0.9):
    kind, candidates = (
        MentionKind.SCRIPT if type else MentionKind.UNRELATED,
        [("e1", 0.6), ("e2", 0.3)],
    )
    ranked = tuple(map(TypeScore._make, candidates))
    return EventMention(*span(words), type, kind, confidence, ranked)


def participant(words, type=None, chain=None, nth=0):
    kind = MentionKind.SCRIPT if type else MentionKind.UNRELATED
    return ParticipantMention(*span(words, nth=nth), type, kind, 0.8, chain=chain)


EVENTS = (
    event("filled", "e1"),
    event("boiled", "e1", 0.4),
    event("fed"),
    event("drank", "e5", 0.7),
)
PARTICIPANTS = (
    participant("the kettle", "p2", 0),
    participant("the wa\u0301ter", "p1", 1),
    participant("the cat", None, 2),
    participant("it", None, 2),
)


def put_mapping(story, events=EVENTS, participants=PARTICIPANTS):
    """As a mapping job would store it, but with no parse, so that no test waits for the parser."""
    implied = (ImpliedEvent("e4", span("Then")[0], 0.9),)
    mentions = pack_mentions(MappedStory(None, None, events, participants, implied))
    version = release_version(story.scenario)
    for model in (Mapping, UnaidedMapping):
        model.objects.update_or_create({"version": version, "mentions": mentions}, story=story)
    derive(stored := load_story(story.pk), None)
    stored.mapping.save()
    return story


def labels(story, layer="events"):
    """By its words, each mention's type or else class, with "!" where it is confirmed."""
    mapped = load_story(story.pk).mapped
    return {
        mapped.text_of(one): (one.type or one.kind.value) + "!" * one.confirmed
        for one in getattr(mapped, layer)
    }


def chains(story):
    mapped = load_story(story.pk).mapped
    return sorted([mapped.text_of(one) for one in chain] for chain in mapped.chains() if chain[1:])

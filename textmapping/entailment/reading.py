"""What a story's mentions say of its phrases: their referents, their types, the protagonist."""

from collections.abc import Sequence

from loomcore.messages.refusal import Refusal
from textmapping.entailment.frames import Frame, FrameReader
from textmapping.stories.coreference import Chain, find_chains, referents
from textmapping.stories.mentions import EventMention, MappedStory
from textmapping.stories.parsing import parse_story
from textmapping.stories.people import is_person
from textmapping.stories.phrases import find_phrases, phrase_at
from textmapping.stories.story import ParsedStory

NARRATORS = frozenset(("i", "we"))


def frame_reader(mapped: MappedStory) -> FrameReader:
    """It follows the story's own chains, which a person may have mended, where it has any."""
    story = mapped.parse or parse_story(mapped.story)
    heads = {
        mention: tokens[-1]
        for mention in mapped.participants
        if (tokens := story.tokens_in(mention.start, mention.end))
    }
    given = ({heads[one] for one in chain if one in heads} for chain in mapped.chains())
    chains = [
        tuple(phrase_at(story, head) for head in sorted(chain, key=lambda head: head.number))
        for chain in given
        if chain
    ] or find_chains(story, find_phrases(story))
    types = {head.number: one.type for one, head in heads.items() if one.confirmed and one.type}
    return FrameReader(story, referents(chains), _protagonist(story, chains), types)


def frame_of(reading: FrameReader, mention: EventMention) -> Frame:
    tokens = reading.story.tokens_in(mention.start, mention.end)
    if not tokens:
        raise Refusal(
            f'In the story "{reading.story.story.id}", the mention from {mention.start} to '
            f"{mention.end} holds no word. Move it onto its verb."
        )
    return reading.frame(next((one for one in tokens if one.tag.startswith("VB")), tokens[0]))


def _protagonist(story: ParsedStory, chains: Sequence[Chain]) -> frozenset[int]:
    """The narrator, or else the person who is most often a subject."""

    def is_someone(chain: Chain) -> bool:
        first = chain[0].head
        return first.word in ("he", "she", *NARRATORS) or is_person(story, first)

    def deeds(chain: Chain) -> int:
        return sum(phrase.head.dep == "nsubj" for phrase in chain)

    narrated = [chain for chain in chains if any(one.head.word in NARRATORS for one in chain)]
    leads = narrated or sorted(filter(is_someone, filter(deeds, chains)), key=deeds)[-1:]
    return frozenset(phrase.head.number for chain in leads for phrase in chain)

"""InScript's labels as confirmed mentions."""

from textmapping.formats.inscript import InScriptLabel, InScriptStory
from textmapping.stories.mentions import EventMention, MappedStory, MentionKind, ParticipantMention
from textmapping.stories.story import StoryRecord

EVENT_PREFIX = "ScrEv_"
PARTICIPANT_PREFIX = "ScrPart_"
KINDS = {
    "Evoking": MentionKind.EVOKING,
    "RelNScrEv": MentionKind.RELATED,
    f"{EVENT_PREFIX}other": MentionKind.RELATED,
    f"{PARTICIPANT_PREFIX}other": MentionKind.RELATED,
}


def labelled_story(story: InScriptStory) -> MappedStory:
    """One mention for each label, in the file's order.

    InScript labels both "chocolate cake" and its "cake", so two mentions may share a head.
    """
    spans = story.token_spans()
    chains = {name: number for number, chain in enumerate(story.chains) for name in chain.labels}

    def span(label: InScriptLabel) -> tuple[int, int]:
        return spans[label.first][0], spans[label.last or label.first][1]

    events = (
        EventMention(*span(one), *_meaning(one, EVENT_PREFIX), confirmed=True)
        for one in story.events
    )
    participants = (
        ParticipantMention(
            *span(one), *_meaning(one, PARTICIPANT_PREFIX), confirmed=True, chain=chains.get(one.id)
        )
        for one in story.participants
    )
    plain = StoryRecord(story.name, story.text, story.scenario)
    return MappedStory(plain, story.scenario, tuple(events), tuple(participants))


def _meaning(label: InScriptLabel, prefix: str) -> tuple[str | None, MentionKind]:
    if label.name.startswith(prefix) and label.name not in KINDS:
        return label.name.removeprefix(prefix), MentionKind.SCRIPT
    return None, KINDS.get(label.name, MentionKind.UNRELATED)

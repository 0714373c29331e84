"""The task in which contributors say which event of the script a story's verb tells of."""

from collections.abc import Iterator

from acquisition.campaigns.choice_task import ChoiceTask, Option, Prompt
from acquisition.campaigns.tasks import Proposal
from acquisition.models import Item, Scenario, Wording
from textmapping.corrections.statements import Labelled
from textmapping.crowd.story_task import StoryChoiceTask, passage
from textmapping.services.crowd_labels import (
    KIND_PREFIX,
    KNOWN_ITEMS,
    TYPING,
    statement_of,
    stories_to_ask_about,
)
from textmapping.services.stories import StoredStory
from textmapping.stories.mentions import EventMention, MentionKind

EVENTS_OFFERED = 5
CLASSES = (MentionKind.EVOKING, MentionKind.RELATED, MentionKind.UNRELATED)


class TypingTask(StoryChoiceTask):
    name = TYPING
    action = "retype"
    title = "Type a mention"
    summary = "People say which event a verb in a story tells of. This corrects the mapping."
    minutes = 0.25
    defaults = {
        **ChoiceTask.defaults,
        "instructions": "You see a few lines of a story, with one action highlighted. Choose the "
        "step of the activity that this action is, even if the story uses other words.",
        "example": "In a story about wrapping a present, “I snipped off a sheet” is the step "
        "“cut the paper”.\n“I wrapped a present” is the activity as a whole.\n"
        "“The phone rang” has nothing to do with it.",
    }
    phrases = {
        "question": "Read part of a story about {scenario}",
        "story": "From the story",
        "which": "Which step is the highlighted action?",
        MentionKind.EVOKING.value: "It is the activity as a whole",
        MentionKind.RELATED.value: "It is part of the activity, but none of these steps",
        MentionKind.UNRELATED.value: "It isn't a step of the activity",
    }

    def propose(self, scenario: Scenario, count: int) -> Iterator[Proposal]:
        doubts, known = [], []
        for stored in stories_to_ask_about(scenario):
            by_crowd = {tuple(statement["span"]) for statement in stored.mapping.crowd}
            for mention in stored.mapped.events:
                if not mention.confirmed:
                    doubts.append((mention.confidence, _proposal(stored, mention)))
                elif (mention.start, mention.end) not in by_crowd and _is_event(stored, mention):
                    known.append(_proposal(stored, mention, str(mention.type)))
        yield from (proposal for _, proposal in sorted(doubts, key=lambda x: x[0])[: 2 * count])
        yield from known[:: len(known) // KNOWN_ITEMS + 1]

    def prompt(self, item: Item, wording: Wording) -> Prompt | None:
        if not (stored := self.material(item)):
            return None
        labels = stored.types.labels["events"]
        offered = {stored.types.present(event): event for event in item.content["events"]}
        # They stand in the script's order, which doesn't give the mapper's guess away.
        options = [Option(offered[id], label) for id, label in labels.items() if id in offered]
        options += [Option(KIND_PREFIX + kind, wording.say(kind), minor=True) for kind in CLASSES]
        shown = passage(wording.say("story"), stored, item.content["span"], before=2)
        return Prompt([shown], wording.say("which"), options)

    def holds(self, stored: StoredStory, item: Item, label: str) -> bool:
        said = statement_of(item, label)
        assert isinstance(said, Labelled)
        wanted = (*said.span, said.type and stored.types.present(said.type), said.kind)
        confirmed = (one for one in stored.mapped.events if one.confirmed)
        return wanted in ((one.start, one.end, one.type, one.kind) for one in confirmed)


def _is_event(stored: StoredStory, mention: EventMention) -> bool:
    return mention.type in stored.types.labels["events"]


def _proposal(stored: StoredStory, mention: EventMention, known_answer: str = "") -> Proposal:
    ranked = [
        mention.type,
        *(one.type for one in mention.candidates),
        *stored.types.labels["events"],
    ]
    events = list(dict.fromkeys(filter(None, ranked)))[:EVENTS_OFFERED]
    content = {"story": stored.row.pk, "span": [mention.start, mention.end], "events": events}
    content |= {"version": stored.types.number}
    return Proposal(f"{stored.row.pk}:{mention.start}", content, known_answer)

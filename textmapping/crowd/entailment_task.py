"""How does a story's word relate to the script's word? The clause's label follows from these."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from acquisition.campaigns.choice_task import ChoiceTask, Option, Passage, Prompt
from acquisition.campaigns.tasks import Proposal
from acquisition.models import Item, Scenario, Wording
from textmapping.crowd import ENTAILING
from textmapping.crowd.story_task import StoryChoiceTask
from textmapping.entailment.labels import ALIGNED_LABELS, VERB_LABELS, WordLabel

if TYPE_CHECKING:
    from textmapping.corrections.statements import Compared
    from textmapping.entailment.evidence import WordPair
    from textmapping.services.stories import StoredStory

MIN_CONFIDENCE = 0.5
# No dictionary stands behind these labels, so people are asked about them first.
GUESSES = (WordLabel.INFERENCE, WordLabel.NO_MATCH)


class EntailmentTask(StoryChoiceTask):
    name = ENTAILING
    action = "word"
    title = "Label an entailment"
    summary = "People say how a word in a story relates to the script's word for the same thing."
    minutes = 0.3
    defaults = {
        **ChoiceTask.defaults,
        "instructions": "You see a sentence of a story with one word highlighted, and the usual "
        "word for that part of the activity. Say how the two relate in this sentence.",
        "example": "“Snip” is more specific than “cut”.\n“Gift” means the same as “present”.\n"
        "“Lid” names a part of “box”.",
    }
    phrases = {
        "question": "Compare two words about {scenario}",
        "story": "From the story",
        "usual": "The usual word, in the step “{step}”",
        "relation": "The highlighted word…",
        "identity": "is the same word, maybe in another form",
        "synonymy": "means the same",
        "hyponymy": "is more specific",
        "hypernymy": "is more general",
        "incorporation": "holds a thing that the other needs a noun for (“to tape”, “add tape”)",
        "diathesis": "tells the same from the other side (“get”, “give”)",
        "phrasal_verb": "is the same verb, with or without a small word (“wrap up”, “wrap”)",
        "meronymy": "names a part of it",
        "holonymy": "names the whole that it is part of",
        "co_hyponymy": "is another thing of the same kind",
        "instance": "is the name or number of one of them",
        "inference": "says something else, but you can tell from it that the same is meant",
        "no_match": "has nothing to do with it",
    }

    def propose(self, scenario: Scenario, count: int) -> Iterator[Proposal]:
        from textmapping.crowd.material import KNOWN_ITEMS, stories_to_ask_about

        doubts, known = [], []
        for stored in stories_to_ask_about(scenario):
            for content, pair in _pairs(stored):
                key = f"{stored.row.pk}:{content['span'][0]}:{content['word']}"
                if pair.label == WordLabel.IDENTITY:
                    is_plain = _written(stored, pair) == pair.pattern_word
                    is_plain |= content["word"] == "verb"
                    known += [Proposal(key, content, pair.label.value)] if is_plain else []
                elif not pair.confirmed:
                    doubts.append((pair.label not in GUESSES, Proposal(key, content)))
        yield from (proposal for _, proposal in sorted(doubts, key=lambda x: x[0])[: 2 * count])
        yield from known[:: len(known) // KNOWN_ITEMS + 1]

    def prompt(self, item: Item, wording: Wording) -> Prompt | None:
        from textmapping.crowd.material import passage

        stored = self.material(item)
        pair = stored and _pair_of(stored, item)
        if not (stored and pair and pair.span):
            return None
        step = stored.types.labels["events"][item.content["type"]]
        passages = [
            passage(wording.say("story"), stored, list(pair.span)),
            Passage(wording.say("usual", step=step), str(pair.pattern_word)),
        ]
        labels = VERB_LABELS if item.content["word"] == "verb" else ALIGNED_LABELS
        options = [Option(label.value, wording.say(label)) for label in labels]
        return Prompt(passages, wording.say("relation"), options)

    def statement(self, item: Item, label: str) -> "Compared":
        from textmapping.corrections.statements import Compared

        compared = {key: item.content[key] for key in ("span", "type", "pattern")}
        return Compared(**compared, labels={item.content["word"]: label})

    def holds(self, stored: "StoredStory", item: Item, label: str) -> bool:
        pair = _pair_of(stored, item)
        return bool(pair and pair.confirmed and pair.label == label)


def _pair_of(stored: "StoredStory", item: Item) -> "WordPair | None":
    return next((pair for content, pair in _pairs(stored) if content == item.content), None)


def _pairs(stored: "StoredStory") -> Iterator[tuple[dict[str, Any], "WordPair"]]:
    """Those with a word on both sides, of the mentions whose event is likely to be right."""
    from textmapping.corrections.entailments import word_key
    from textmapping.entailment.evidence import Entailment

    for mention in stored.mapped.events:
        if mention.entailment and mention.confidence >= MIN_CONFIDENCE:
            found = Entailment.from_json(mention.entailment)
            content = {"story": stored.row.pk, "span": [mention.start, mention.end]}
            content |= {"type": found.event, "pattern": found.pattern}
            for index, pair in enumerate(found.words):
                if pair.span and pair.pattern_word:
                    yield content | {"word": word_key(found, index)}, pair


def _written(stored: "StoredStory", pair: "WordPair") -> str:
    start, end = pair.span or (0, 0)
    return stored.row.text[start:end]

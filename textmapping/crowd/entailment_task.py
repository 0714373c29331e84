"""The task in which contributors say how a story's word relates to the script's word for it."""

from collections.abc import Iterator
from typing import Any

from acquisition.campaigns.choice_task import ChoiceTask, Option, Passage, Prompt
from acquisition.campaigns.tasks import Proposal
from acquisition.models import Item, Scenario, Wording
from textmapping.corrections.entailments import paired_words, word_key
from textmapping.crowd.story_task import StoryChoiceTask, passage
from textmapping.entailment.evidence import Entailment, WordPair
from textmapping.entailment.labels import ALIGNED_LABELS, VERB_LABELS, WordLabel
from textmapping.services.crowd_labels import ENTAILING, KNOWN_ITEMS, stories_to_ask_about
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
        stored = self.material(item)
        pair = stored and _pair_of(stored, item)
        if not (stored and pair and pair.span):
            return None
        step = stored.types.labels["events"][item.content["type"]]
        passages = [
            passage(wording.say("story"), stored, pair.span),
            Passage(wording.say("usual", step=step), str(pair.pattern_word)),
        ]
        labels = VERB_LABELS if item.content["word"] == "verb" else ALIGNED_LABELS
        options = [Option(label.value, wording.say(label)) for label in labels]
        return Prompt(passages, wording.say("relation"), options)

    def holds(self, stored: StoredStory, item: Item, label: str) -> bool:
        pair = _pair_of(stored, item)
        return bool(pair and pair.confirmed and pair.label == label)


def _pair_of(stored: StoredStory, item: Item) -> WordPair | None:
    """Finds the pair of words that the item asks about, unless either word has changed."""
    asked, word = item.content, item.content["word"]
    for content, pair in _pairs(stored):
        if all(content[key] == asked[key] for key in ("span", "type", "pattern", "word")):
            now = content["words"]
            return pair if tuple(asked.get("words", now).get(word, ())) == now[word] else None
    return None


def _pairs(stored: StoredStory) -> Iterator[tuple[dict[str, Any], WordPair]]:
    """Gives the pairs with a word on both sides, where the mention's event is likely right."""
    for mention in stored.mapped.events:
        if mention.entailment and mention.confidence >= MIN_CONFIDENCE:
            found = Entailment.from_json(mention.entailment)
            content = {"story": stored.row.pk, "span": [mention.start, mention.end]}
            content |= {"type": found.event, "pattern": found.pattern, "words": paired_words(found)}
            for index, pair in enumerate(found.words):
                if pair.span and pair.pattern_word:
                    yield content | {"word": word_key(found, index)}, pair


def _written(stored: StoredStory, pair: WordPair) -> str:
    start, end = pair.span or (0, 0)
    return stored.row.text[start:end]

"""Labelled stories as the mapper learns from them: labels on their clauses and phrases."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from alignment.script.structure import Script
from textmapping.mapping.story_encoder import EncodedStory, Labelled, StoryEncoder
from textmapping.stories.english import english_only
from textmapping.stories.mentions import MappedStory, Mention, MentionKind, first_word, last_word
from textmapping.stories.story import StoryRecord, Token

MIN_TYPES_OF_OWN_INVENTORY = 3
NO_MENTION = Mention(0, 0)


@dataclass(frozen=True)
class LabelledStories:
    """Parsed and encoded stories, once with their clauses' labels and once with their phrases'."""

    clauses: Sequence[Labelled] = ()
    phrases: Sequence[Labelled] = ()

    def only(self, numbers: Sequence[int]) -> "LabelledStories":
        return LabelledStories(
            [self.clauses[n] for n in numbers], [self.phrases[n] for n in numbers]
        )


def encode_labelled(labelled: Sequence[MappedStory], encoder: StoryEncoder) -> LabelledStories:
    useful = english_only("Learning from labels", (one for one in labelled if one.is_labelled))
    pairs = list(zip(encoder.encode_stories(one.story for one in useful), useful, strict=True))
    return LabelledStories(
        [(story, clause_labels(story, one)) for story, one in pairs],
        [(story, phrase_labels(story, one)) for story, one in pairs],
    )


def clause_labels(story: EncodedStory, labelled: MappedStory) -> dict[int, Mention]:
    spans = [(first_word(labelled.story.text, one), one) for one in labelled.events]
    return _labels(story, [clause.verb for clause in story.clauses], spans)


def phrase_labels(story: EncodedStory, labelled: MappedStory) -> dict[int, Mention]:
    spans = [(last_word(labelled.story.text, one), one) for one in labelled.participants]
    return _labels(story, [phrase.head for phrase in story.phrases], spans)


def types_used(labelled: Sequence[Labelled]) -> list[str]:
    """The type of each label that has one, with repeats."""
    return [one.type for _, labels in labelled for one in labels.values() if one.type]


def has_own_names(labelled: Sequence[Labelled], known: Collection[str]) -> bool:
    """Whether the stories follow another inventory of types, as InScript's do."""
    used = types_used(labelled)
    foreign = [name for name in used if name not in known]
    return len(set(foreign)) >= MIN_TYPES_OF_OWN_INVENTORY and 2 * len(foreign) > len(used)


def with_guesses(
    labelled: Sequence[Labelled],
    heads: Callable[[EncodedStory], Sequence[object]],
    guess: Callable[[EncodedStory], Sequence[Mention]],
) -> list[Labelled]:
    """Gives the guess to each unlabelled head of a story that has some labels.

    People confirm what is odd or wrong first. Learnt alone, that would crowd out the script.
    """
    return [
        (story, dict(enumerate(guess(story))) | dict(labels))
        if 0 < len(labels) < len(heads(story))
        else (story, labels)
        for story, labels in labelled
    ]


def noun_examples(script: Script, encoder: StoryEncoder) -> list[Labelled]:
    """A sentence for each of the script's nouns, so that no participant is forgotten."""
    nouns = [(noun, one.id) for one in script.participants for noun in one.nouns]
    stories = encoder.encode_steps(StoryRecord("", f"I see the {noun}.") for noun, _ in nouns)
    return [
        (story, {len(story.phrases) - 1: Mention(0, 0, name, MentionKind.SCRIPT)})
        for story, (_, name) in zip(stories, nouns, strict=True)
        if len(story.phrases) > 1
    ]


def _labels(
    story: EncodedStory, heads: Sequence[Token], spans: Sequence[tuple[tuple[int, int], Mention]]
) -> dict[int, Mention]:
    """The labels by head's index. Where all mentions are confirmed, other heads are unrelated."""
    indices = {head.number: index for index, head in enumerate(heads)}
    is_complete = bool(spans) and all(mention.confirmed for _, mention in spans)
    labels = dict.fromkeys(range(len(heads)), NO_MENTION) if is_complete else {}
    for span, mention in sorted(spans, key=lambda pair: pair[1].type is not None):
        numbers = [word.number for word in story.parse.tokens_in(*span) if word.number in indices]
        if numbers and mention.confirmed:
            labels[indices[numbers[-1]]] = mention
    return labels

"""The paper's analysis: how often each label occurs, given the stories' own event types."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any, NamedTuple

from loomcore.messages.refusal import Refusal
from textmapping.entailment.annotator import Annotator
from textmapping.entailment.evidence import Entailment
from textmapping.entailment.frames import frame_reader
from textmapping.entailment.labels import (
    ALIGNED_LABELS,
    PARTICIPANT_LABELS,
    VERB_LABELS,
    ClauseLabel,
    WordLabel,
)
from textmapping.stories.mentions import EventMention, MappedStory
from textmapping.stories.parsing import parse_stories

Shares = dict[str, float]


class LabelledMention(NamedTuple):
    story: MappedStory
    mention: EventMention
    entailment: Entailment
    identity_with_one_step: float
    """The chance that its verb is identical to that of a random step of its event."""


@dataclass(frozen=True)
class Analysis:
    labelled: Sequence[LabelledMention]
    skipped: int
    """How many mentions have a type that is no event of the script."""

    @property
    def verb(self) -> Shares:
        return _shares((one.entailment.verb.label for one in self.labelled), VERB_LABELS)

    @property
    def participant(self) -> Shares:
        """The shares among the aligned participants alone, as in the paper's Table 1."""
        return _shares(self._participant_labels(), ALIGNED_LABELS)

    @property
    def participant_with_unaligned(self) -> Shares:
        return _shares(self._participant_labels(), PARTICIPANT_LABELS)

    @property
    def clause(self) -> Shares:
        return _shares((one.entailment.clause for one in self.labelled), tuple(ClauseLabel))

    @property
    def verb_identity_one_description(self) -> float:
        """The share of identical verbs against one step. The paper drew one; this is the mean."""
        return fmean(one.identity_with_one_step for one in self.labelled)

    def to_json(self) -> dict[str, Any]:
        return {
            "verb": self.verb,
            "participant": self.participant,
            "clause": self.clause,
            "verb_identity_one_description": self.verb_identity_one_description,
            "participant_with_unaligned": self.participant_with_unaligned,
            "mentions": len(self.labelled),
            "skipped_mentions": self.skipped,
        }

    def _participant_labels(self) -> Iterator[WordLabel]:
        return (pair.label for one in self.labelled for pair in one.entailment.participants)


def analyse(annotator: Annotator, stories: Sequence[MappedStory]) -> Analysis:
    types = [one.type for story in stories for one in story.events if one.type]
    if not types:
        raise Refusal(
            "The stories have no typed event mentions. Give InScript files, or JSON Lines with "
            "mentions."
        )
    if annotator.events.isdisjoint(types):
        raise Refusal(
            f"The stories' event types, such as \"{types[0]}\", are not the script's. "
            "Give the script that they were labelled with."
        )
    labelled = [one for story in with_parses(stories) for one in _labelled(annotator, story)]
    return Analysis(labelled, len(types) - len(labelled))


def with_parses(stories: Sequence[MappedStory]) -> list[MappedStory]:
    parses = parse_stories(one.story for one in stories if one.parse is None)
    return [one if one.parse else replace(one, parse=next(parses)) for one in stories]


def _labelled(annotator: Annotator, story: MappedStory) -> Iterator[LabelledMention]:
    reader = frame_reader(story)
    for mention in annotator.annotate(story).events:
        if mention.entailment and mention.type in annotator.events:
            chance = annotator.identity_with_one_step(reader, mention)
            yield LabelledMention(story, mention, Entailment.from_json(mention.entailment), chance)


def _shares(labels: Iterable[str], shown: Sequence[str]) -> Shares:
    counts = Counter(label for label in labels if label in shown)
    return {str(label): counts[label] / max(counts.total(), 1) for label in shown}

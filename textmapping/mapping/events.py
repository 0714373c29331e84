"""A story's event mentions."""

from itertools import starmap, zip_longest

from loomcore.language.arrays import Floats
from textmapping.mapping.candidates import Candidates, best_types
from textmapping.mapping.examples import KINDS
from textmapping.mapping.knowledge import Knowledge
from textmapping.mapping.stages import Stages, in_context
from textmapping.mapping.triggers import event_span
from textmapping.mapping.views import ViewedStory
from textmapping.stories.mentions import EventMention, MentionKind

# F1 is highest when every type is kept whose probability is over half of that F1.
MIN_PROBABILITY = 0.37


def event_mentions(
    story: ViewedStory, knowledge: Knowledge, stages: "Stages"
) -> tuple[EventMention, ...]:
    if not story.clauses:
        return ()
    evidence = knowledge.evidence(story)
    first = stages.first.guess(evidence, story.cues)
    guess = stages.second.guess(in_context(story, evidence, first, knowledge.order), story.cues)
    spans = starmap(event_span, zip_longest(story.clauses, story.clauses[1:]))
    return tuple(map(_mention, spans, best_types(guess.types, knowledge.types), guess.kinds))


def _mention(span: tuple[int, int], candidates: Candidates, kinds: Floats) -> EventMention:
    others = dict(zip(KINDS, kinds.tolist(), strict=True))
    relevance, best = others.pop(MentionKind.SCRIPT), candidates[0]
    if (probability := relevance * best.score) >= MIN_PROBABILITY:
        return EventMention(*span, best.type, MentionKind.SCRIPT, round(probability, 3), candidates)
    kind = max(others, key=others.__getitem__)
    return EventMention(*span, None, kind, round(1 - relevance, 3), candidates)

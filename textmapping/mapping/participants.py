"""A story's participant mentions, typed by the script's nouns or by labelled stories."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.special import expit

from alignment.script.structure import Script
from loomcore.language.arrays import Floats, floats, shares
from textmapping.mapping.ranker import Candidates, FeatureRanker, best_types, stacked
from textmapping.mapping.roles import RoleKnowledge
from textmapping.mapping.story_encoder import EncodedStory, Labelled, StoryEncoder
from textmapping.stories.coreference import PRONOUN_GROUPS, Chain
from textmapping.stories.mentions import PROTAGONIST, MentionKind, ParticipantMention
from textmapping.stories.phrases import Phrase

NARRATORS = ("i", "we")
EVEN_ODDS_LIKENESS = 0.66
LIKENESS_SCALE = 0.07
CHOICE_SCALE = 0.05
SURE = 0.95
REMEMBERED_NOUNS = 10_000


class NounMatcher:
    """Gives each chain the participant with the noun most like its own."""

    def __init__(self, script: Script, encoder: StoryEncoder) -> None:
        self._encoder = encoder
        self.choices = [*dict.fromkeys([*(p.id for p in script.participants), PROTAGONIST]), None]
        nouns = [(noun.lower(), one.id) for one in script.participants for noun in one.nouns]
        self._nouns = {noun for noun, _ in nouns}
        self._row = lru_cache(REMEMBERED_NOUNS)(self._compare)
        self._vectors = encoder.encode([noun for noun, _ in nouns])
        self._owners = floats([[name == owner for name in self.choices[:-1]] for _, owner in nouns])

    def probabilities(self, story: EncodedStory) -> Floats:
        names = [self._name(story, chain) for chain in story.chains]
        self._encoder.encode(names)  # At once, so that every core is used.
        return floats([self._row(name) for name in names])[story.chain_numbers]

    def _name(self, story: EncodedStory, chain: Chain) -> str:
        """A chain's first noun, as a compound if the script has that, or the narrator's pronoun."""
        for head in (phrase.head for phrase in chain if phrase.head.tag.startswith("NN")):
            compound = f"{story.parse.tokens[head.number - 1].word} {head.word}"
            return next((one for one in (compound, head.word) if one in self._nouns), head.lemma)
        group = PRONOUN_GROUPS.get(chain[0].head.word, "")
        return group if group in NARRATORS else ""

    def _compare(self, name: str) -> Floats:
        if name in NARRATORS or not name or not len(self._vectors):
            row = np.zeros(len(self.choices), np.float32)
            row[self.choices.index(PROTAGONIST if name in NARRATORS else None)] = SURE
            return row
        likeness = self._vectors @ self._encoder.encode([name])[0]
        nearest = (likeness[:, None] * self._owners).max(axis=0)
        belongs = SURE * expit((nearest.max() - EVEN_ODDS_LIKENESS) / LIKENESS_SCALE)
        return floats([*belongs * shares(np.exp(nearest / CHOICE_SCALE)), 1 - belongs])


class RoleRanker:
    """Gives each phrase one of the types that labelled stories use."""

    def __init__(
        self, labelled: Sequence[Labelled], encoder: StoryEncoder, ranker: FeatureRanker
    ) -> None:
        self._knowledge, self._ranker = RoleKnowledge(labelled, encoder), ranker
        self.choices = self._knowledge.choices

    def probabilities(self, story: EncodedStory) -> Floats:
        table = stacked(self._knowledge.features(story), self._ranker.names)
        return self._ranker.network.probabilities(table)


Typer = NounMatcher | RoleRanker


def participant_mentions(story: EncodedStory, typer: Typer) -> tuple[ParticipantMention, ...]:
    if not story.phrases:
        return ()
    rows = typer.probabilities(story)
    names = [typer.choices[best] for best in rows.argmax(axis=1)]
    confidences = [round(one, 3) for one in rows.max(axis=1).tolist()]
    candidates = best_types(shares(rows[:, :-1]), typer.choices)
    return tuple(map(_mention, story.phrases, names, confidences, candidates, story.chain_numbers))


def _mention(
    phrase: Phrase, name: str | None, confidence: float, candidates: Candidates, chain: int
) -> ParticipantMention:
    span, kind = (
        (phrase.first.start, phrase.head.end),
        MentionKind.SCRIPT if name else MentionKind.UNRELATED,
    )
    return ParticipantMention(*span, name, kind, confidence, candidates, chain=chain)

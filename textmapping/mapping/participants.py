"""A story's participant mentions, typed by the script's nouns or by labelled stories."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
from scipy.special import expit

from alignment.script.structure import Script
from loomcore.language.arrays import Floats, floats, shares, unit
from textmapping.mapping.labels import types_used
from textmapping.mapping.ranker import FeatureRanker, Features, best_types, with_shortfall
from textmapping.mapping.resemblance import KernelClassifier, joined
from textmapping.mapping.story_encoder import EncodedStory, Labelled, StoryEncoder
from textmapping.stories.coreference import PRONOUN_GROUPS, Chain
from textmapping.stories.mentions import PROTAGONIST, MentionKind, ParticipantMention
from textmapping.stories.story import ParsedStory, Token

WEIGHTS = {"head": 1.0, "lemma": 0.5, "governor": 0.35, "modifiers": 0.6}
RIDGE = 0.3
MAX_LIKE_EXAMPLES = 80
MAX_EXAMPLES = 6_000
GROUPS = sorted(set(PRONOUN_GROUPS.values()))
FADINGS = (0.5, 0.85)

NARRATORS = ("i", "we")
EVEN_ODDS_LIKENESS = 0.66
LIKENESS_SCALE = 0.07
CHOICE_SCALE = 0.05
SURE = 0.95
REMEMBERED_NOUNS = 10_000


class RoleKnowledge:
    """Gives a story's phrases their features. The choices are the participant types, then None."""

    def __init__(self, labelled: Sequence[Labelled], encoder: StoryEncoder) -> None:
        self._encoder = encoder
        self.choices: list[str | None] = [*sorted(set(types_used(labelled))), None]
        self._uses = defaultdict[str, Floats](lambda: np.zeros(len(self.choices), np.float32))
        vectors, kept = [], []
        for story, labels in reversed(labelled):
            for row, vector in enumerate(self._vectors(story)):
                if row in labels and self._count(story.phrases[row].head, labels[row].type):
                    vectors.append(vector)
                    kept.append(self.choices.index(labels[row].type))
        examples = floats(vectors[:MAX_EXAMPLES]), np.array(kept[:MAX_EXAMPLES])
        self._classifier = KernelClassifier(*examples, len(self.choices), RIDGE)
        self._totals = floats(sum(self._uses.values()))

    def features(self, story: EncodedStory) -> Features:
        scores = self._classifier.scores(self._vectors(story))
        heads = [phrase.head for phrase in story.phrases]
        uses = floats([self._uses.get(head.word, 0 * self._totals) for head in heads])
        seen = uses.sum(axis=1, keepdims=True)
        groups = np.array([PRONOUN_GROUPS.get(head.word, "") for head in heads])[:, None]
        return {
            **with_shortfall("kernel", scores),
            "log kernel": np.log(scores.clip(min=0) + 0.03),
            "share of word": uses / (seen + 1),
            "log uses for type": np.log1p(uses),
            "log uses": np.log1p(seen),
            "log share of type": np.log(shares(self._totals + 1)),
            "amount": np.log(self._totals.sum()),
            "is no type": np.array([choice is None for choice in self.choices]),
            **{f"pronoun {group}": groups == group for group in GROUPS},
            "is noun": np.array([[head.tag.startswith("NN")] for head in heads]),
            "is name": np.array([[head.tag == "NNP"] for head in heads]),
            **_from_other_phrases(story, scores.clip(min=0)),
        }

    def _count(self, head: Token, name: str | None) -> bool:
        """Counts a use, and tells whether to keep it as an example: the thousandth "I" is not."""
        uses, choice = self._uses[head.word], self.choices.index(name)
        uses[choice] += 1
        return bool(uses[choice] <= MAX_LIKE_EXAMPLES)

    def _vectors(self, story: EncodedStory) -> Floats:
        if not story.phrases:
            return floats([])
        parse, words = story.parse, unit(story.words)
        heads = [phrase.head for phrase in story.phrases]
        views: Mapping[str, Floats] = {
            "head": words[[head.number for head in heads]],
            "lemma": self._encoder.encode([head.lemma for head in heads]),
            "governor": words[[parse.governor(head).number for head in heads]],
            "modifiers": unit([words[_with_modifiers(parse, head)].sum(axis=0) for head in heads]),
        }
        return joined(views, WEIGHTS)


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
        return self._ranker.probabilities(self._knowledge.features(story))


Typer = NounMatcher | RoleRanker


def participant_mentions(story: EncodedStory, typer: Typer) -> tuple[ParticipantMention, ...]:
    if not story.phrases:
        return ()
    rows = typer.probabilities(story)
    candidates, chains = best_types(shares(rows[:, :-1]), typer.choices), story.chain_numbers
    mentions = []
    for phrase, row, likeliest, chain in zip(story.phrases, rows, candidates, chains, strict=True):
        span, name = (phrase.first.start, phrase.head.end), typer.choices[row.argmax()]
        kind = MentionKind.SCRIPT if name else MentionKind.UNRELATED
        confidence = round(float(row.max()), 3)
        mentions.append(ParticipantMention(*span, name, kind, confidence, likeliest, chain=chain))
    return tuple(mentions)


def _with_modifiers(story: ParsedStory, head: Token) -> list[int]:
    objects = (noun for one in story.children(head, "prep") for noun in story.children(one))
    return [word.number for word in (head, *story.children(head), *objects)]


def _from_other_phrases(story: EncodedStory, scores: Floats) -> Features:
    """The mean scores of each phrase's chain, of the nouns near it, and of the whole story."""
    chains = story.chain_numbers
    heads = [phrase.head for phrase in story.phrases]
    is_noun = floats([head.tag.startswith("NN") for head in heads])
    is_plural = np.array([PRONOUN_GROUPS.get(h.word) == "they" or h.tag[-1] == "S" for h in heads])
    is_core = floats([head.dep in ("nsubj", "nsubjpass", "dobj") for head in heads])
    others = 1 - np.eye(len(heads), dtype=np.float32)
    gaps = np.subtract.outer(*[np.cumsum(is_noun)] * 2)
    earlier = np.tril(others) * is_noun * np.equal.outer(is_plural, is_plural) * (1 + is_core)
    same_chain = np.equal.outer(chains, chains) * others
    weightings = {
        "chain": same_chain,
        "chain's nouns": same_chain * is_noun,
        "story's nouns": others * is_noun,
        **{f"earlier nouns {fading}": earlier * fading ** abs(gaps) for fading in FADINGS},
        "later nouns": np.triu(others) * is_noun * FADINGS[0] ** abs(gaps),
    }
    return {
        name: weights @ scores / (weights.sum(axis=1, keepdims=True) + 0.3)
        for name, weights in weightings.items()
    }

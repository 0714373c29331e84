"""What labelled stories tell about each noun phrase's participant type."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from loomcore.language.arrays import Floats, floats, shares, unit
from textmapping.mapping.ranker import Features, with_shortfall
from textmapping.mapping.resemblance import KernelClassifier, joined
from textmapping.mapping.story_encoder import EncodedStory, Labelled, StoryEncoder
from textmapping.stories.coreference import PRONOUN_GROUPS
from textmapping.stories.story import ParsedStory, Token

WEIGHTS = {"head": 1.0, "lemma": 0.5, "governor": 0.35, "modifiers": 0.6}
SHARPNESS = 2.0
RIDGE = 0.3
MAX_LIKE_EXAMPLES = 80
MAX_EXAMPLES = 6_000
GROUPS = sorted(set(PRONOUN_GROUPS.values()))
FADINGS = (0.5, 0.85)


class RoleKnowledge:
    """Gives a story's phrases their features. The choices are the participant types, then None."""

    def __init__(self, labelled: Sequence[Labelled], encoder: StoryEncoder) -> None:
        self._encoder = encoder
        named = {one.type for _, labels in labelled for one in labels.values() if one.type}
        self.choices: list[str | None] = [*sorted(named), None]
        self._uses = defaultdict[str, Floats](lambda: np.zeros(len(self.choices), np.float32))
        vectors, kept = [], []
        for story, labels in reversed(labelled):
            for row, vector in enumerate(self._vectors(story)):
                if row in labels and self._count(story.phrases[row].head, labels[row].type):
                    vectors.append(vector)
                    kept.append(self.choices.index(labels[row].type))
        examples = floats(vectors[:MAX_EXAMPLES]), np.array(kept[:MAX_EXAMPLES])
        self._classifier = KernelClassifier(*examples, len(self.choices), SHARPNESS, RIDGE)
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
        governors = [parse.head(head).head if head.dep == "pobj" else head.head for head in heads]
        views: Mapping[str, Floats] = {
            "head": words[[head.number for head in heads]],
            "lemma": self._encoder.encode([head.lemma for head in heads]),
            "governor": words[governors],
            "modifiers": unit([words[_with_modifiers(parse, head)].sum(axis=0) for head in heads]),
        }
        return joined(views, WEIGHTS)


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

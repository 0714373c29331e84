"""Choosing one sense for each noun in a scenario (Gale et al. 1992), by the words of its gloss."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING

from loomcore.language.words import FUNCTION_WORDS, word_set
from textmapping.entailment.lexicon import WordLikeness, senses

if TYPE_CHECKING:
    from nltk.corpus.reader.wordnet import Synset

IsKin = Callable[["Synset"], bool]

MAX_SENSES = 8
GLOSS_WORDS = 14
MAX_LEAD = 0.7
WEIGHT_OF_LIKENESS = 2.5
WEIGHT_OF_SHARED_WORD = 0.3
WEIGHT_OF_TANGIBLE = 0.45
WEIGHT_OF_KINSHIP = 0.55
# The participants of everyday activities are mostly things, people, places and times.
TANGIBLE = frozenset(
    f"noun.{name}"
    for name in word_set("artifact food plant substance object possession person location time")
)


class SenseChooser:
    def __init__(self, scenario: str, common_words: Iterable[str], likeness: WordLikeness) -> None:
        self._scenario = scenario
        self._vocabulary = _stems([scenario, *common_words])
        self._likeness = likeness

    def choose(self, noun: str, is_kin: IsKin) -> "Synset | None":
        """The commonest sense, unless the scenario's words or its other nouns speak for another."""
        return _best(self._scores(noun, is_kin))

    def choose_closely(self, noun: str, is_kin: IsKin) -> "Synset | None":
        """Chooses by the glosses' vectors too, which is too slow for every noun of a story."""
        scores = self._scores(noun, is_kin)
        least = max(scores.values(), default=0.0) - MAX_LEAD
        close = {sense: score for sense, score in scores.items() if score > least}
        if len(close) > 1:
            for sense in close:
                gloss = " ".join(sense.definition().split()[:GLOSS_WORDS])
                close[sense] += WEIGHT_OF_LIKENESS * self._likeness(gloss, self._scenario)
        return _best(close)

    def _scores(self, noun: str, is_kin: IsKin) -> dict["Synset", float]:
        telling = self._vocabulary - _stems([noun])
        return {
            sense: 1 / rank
            + WEIGHT_OF_SHARED_WORD * len(_gloss_words(sense) & telling)
            + WEIGHT_OF_TANGIBLE * (sense.lexname() in TANGIBLE)
            + WEIGHT_OF_KINSHIP * is_kin(sense)
            for rank, sense in enumerate(senses(noun, "n")[:MAX_SENSES], start=1)
        }


def _best(scores: Mapping["Synset", float]) -> "Synset | None":
    return max(scores, key=scores.__getitem__, default=None)


def _stems(texts: Iterable[str]) -> frozenset[str]:
    # Only English letters, as these are compared with WordNet's glosses.
    words = re.findall(r"[a-z]+", " ".join(texts).lower())
    return frozenset(
        re.sub(r"(?<=...)(?:ing|ed|es|e|s)$", "", word)
        for word in words
        if word not in FUNCTION_WORDS
    )


@cache
def _gloss_words(sense: "Synset") -> frozenset[str]:
    return _stems([sense.definition(), *sense.lemma_names()])

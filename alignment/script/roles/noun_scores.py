"""Telling a scenario's nouns from its other words, in any language that the encoder reads."""

import numpy as np

from alignment.script.grammar import ARTICLES
from alignment.script.noun_use import NounUse
from alignment.script.roles.samples import NOUNS, OTHERS
from alignment.script.roles.usage import Usage
from loomcore.language.arrays import Floats, floats, unit
from loomcore.language.encoder import Encoder
from loomcore.language.languages import ENGLISH
from loomcore.language.words import is_unspaced

LANGUAGES_WITH_SIGNS = {*ARTICLES, ENGLISH, "ar", "ja"}
"""In these, a word that never has the sign of a noun is seldom one."""
WEIGHT_OF_SIGN, USUAL_SHARE_WITH_SIGN = 1.4, 0.5
WEIGHT_OF_PREPOSITION, COST_OF_PLACE_OF_VERB, COST_OF_ONE_CHARACTER = 0.6, 1.5, 0.25
WEIGHT_OF_END, USUAL_SHARE_AT_END = 0.3, 0.4
WEIGHT_OF_WRITERS = 0.6
"""What many write at the end of a phrase takes part, even if it sounds like an action: a "stop"."""
MAX_SCORE_OF_PREPOSITION, MAX_LETTERS_OF_PREPOSITION = -0.4, 3


def noun_scores(usage: Usage, meanings: Floats, encoder: Encoder) -> Floats:
    """Above 0, a word likelier names a thing, a place or a person than anything else."""
    by_meaning = _by_samples(meanings, encoder)
    words = [word for *_, word in usage.nouns]
    prepositions = {
        word
        for word, score in zip(words, by_meaning.tolist(), strict=True)
        if score < MAX_SCORE_OF_PREPOSITION
        and len(word) <= (1 if is_unspaced(word) else MAX_LETTERS_OF_PREPOSITION)
    }

    def by_grammar(use: NounUse) -> float:
        if use.language in LANGUAGES_WITH_SIGNS:
            return WEIGHT_OF_SIGN * (use.has_article - USUAL_SHARE_WITH_SIGN)
        is_governed = use.preposition in prepositions
        return WEIGHT_OF_PREPOSITION * is_governed - COST_OF_PLACE_OF_VERB * use.in_place_of_verb

    is_short = np.array([len(word) == 1 for word in words])
    endings = usage.means([use.ends_phrase and not use.in_place_of_verb for use in usage.uses])
    endings = (endings / USUAL_SHARE_AT_END).clip(max=1)
    grammar = usage.means(list(map(by_grammar, usage.uses)))
    grammar += WEIGHT_OF_END * (2 * endings - 1)
    grammar += WEIGHT_OF_WRITERS * endings * np.sqrt(usage.writer_counts / usage.sequence_count)
    return floats(by_meaning + grammar - COST_OF_ONE_CHARACTER * is_short)


def _by_samples(meanings: Floats, encoder: Encoder) -> Floats:
    """A ridge regression on this encoder's vectors, giving the sample nouns 1 and others -1."""
    samples = encoder.encode([*NOUNS, *OTHERS])
    centre, kinds = samples.mean(axis=0), np.repeat([1, -1], [len(NOUNS), len(OTHERS)])
    samples = unit(samples - centre)
    weights = np.linalg.solve(samples @ samples.T + np.eye(len(samples)), kinds) @ samples
    return floats(unit(meanings - centre) @ weights)

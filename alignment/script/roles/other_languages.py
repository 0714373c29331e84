"""The roles of nouns in a language that has neither a dictionary nor fitted networks."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from os.path import commonprefix
from unicodedata import normalize

import numpy as np

from alignment.script.grammar import ARTICLES, VERB_LAST, by_use
from alignment.script.participation import MIN_SEQUENCES
from alignment.script.roles.linkage import link
from alignment.script.roles.noun_scores import noun_scores
from alignment.script.roles.usage import Usage, numbered
from alignment.script.structure import Script
from loomcore.language.arrays import Floats, Indices, cosines, floats, unit
from loomcore.language.encoder import Encoder
from loomcore.language.languages import ENGLISH
from loomcore.language.words import is_unspaced

MIN_SHARE_OF_SEQUENCES, MAX_WORDS = 0.015, 400
MAY_JOIN, MAKES_A_ROLE = 0.35, 0.6
"""A noun needs the first score, and one in each role the second."""
MAY_BE_A_FORM = 0.0
"""This is enough for another form of a sure noun."""
MIN_SHARE_FOR_ROLE = 0.06
SAME_ROLE = 3.8
"""In standard deviations of the likeness of the scenario's words, as are these weights."""
WEIGHT_OF_EVENTS, WEIGHT_OF_STEM, COST_OF_MEETING = 2.5, 4.0, 8.0
MIN_SPREAD = 0.05
MIN_STEM, MAX_PLURAL_ENDING, MAX_ENDING, MAX_STACKED_ENDINGS = 3, 2, 3, 6
"""The languages that put the verb last mostly stack endings, as Turkish does."""


def other_usage(script: Script) -> Usage:
    return Usage(script, MIN_SHARE_OF_SEQUENCES, MAX_WORDS)


def other_roles(usage: Usage, encoder: Encoder) -> list[list[int]]:
    """Like meaning, one stem and the same events speak for one role, and meeting against it."""
    meanings = encoder.encode([names[0] for names in usage.names])
    scores = noun_scores(usage, meanings, encoder)
    languages = _languages(usage)
    same_stem = _same_stem([names[0] for names in usage.names], languages)
    is_form_of_noun = (same_stem @ (scores >= MAKES_A_ROLE) > 0) & (scores >= MAY_BE_A_FORM)
    rows = np.flatnonzero((scores >= MAY_JOIN) | is_form_of_noun)
    if not len(rows):
        return []
    among = np.ix_(rows, rows)
    met = usage.meetings.sum(axis=0) / np.minimum.outer(usage.use_counts, usage.use_counts)
    evidence = (
        _likeness(meanings, languages, rows)
        + WEIGHT_OF_STEM * same_stem[among]
        + WEIGHT_OF_EVENTS * cosines(np.sqrt(usage.event_counts[rows, :-1]))
        - COST_OF_MEETING * np.sqrt(met[among])
    )
    needed = max(MIN_SEQUENCES, MIN_SHARE_FOR_ROLE * usage.sequence_count)
    roles = (rows[role] for role in link(evidence, np.sqrt(usage.writer_counts[rows]), SAME_ROLE))
    return [
        role.tolist()
        for role in roles
        if scores[role].max() >= MAKES_A_ROLE and usage.written_by[role].any(axis=0).sum() >= needed
    ]


def with_label_first(rows: list[int], usage: Usage) -> list[int]:
    """Of a role's nouns, commonest first: the barest form of the first in the main language."""
    uses = Counter(zip(usage.owners.tolist(), (use.language for use in usage.uses), strict=True))
    languages = by_use(usage.script.languages)
    first, language = next((row, one) for one in languages for row in rows if uses[row, one])
    word = {row: usage.names[row][0] for row in rows}
    forms = (row for row in rows if _are_forms(word[row], word[first], language))
    label = min(forms, key=lambda row: len(word[row]), default=first)
    return [label, *(row for row in rows if row != label)]


def _languages(usage: Usage) -> list[str]:
    """The language of each word's first use."""
    return [usage.uses[use].language for use in np.unique(usage.owners, return_index=True)[1]]


def _likeness(meanings: Floats, languages: Sequence[str], rows: Indices) -> Floats:
    """How far each two of these stand out among all pairs of the scenario's words.

    One encoder puts unrelated words at a cosine of 0.1, and another at 0.8. What all the words of a
    language share is left out.
    """
    same = floats(np.equal.outer(*2 * [numbered(languages)]))
    centre = meanings.sum(axis=0) / (len(meanings) + 1)
    centred = unit(meanings - (same @ meanings + centre) / (same.sum(axis=1, keepdims=True) + 1))
    likeness = centred @ centred.T
    pairs = likeness[np.triu_indices(len(meanings), 1)] if len(meanings) > 1 else likeness
    return floats((likeness[np.ix_(rows, rows)] - pairs.mean()) / max(pairs.std(), MIN_SPREAD))


def _same_stem(words: Sequence[str], languages: Sequence[str]) -> Floats:
    same = np.zeros((len(words), len(words)), np.float32)
    for one, other in combinations(range(len(words)), 2):
        if words[one][0] == words[other][0]:
            are_forms = _are_forms(words[one], words[other], languages[one])
            same[one, other] = same[other, one] = are_forms
    return same


def _are_forms(one: str, other: str, language: str) -> bool:
    """Whether two words differ only by endings that are short beside their stem."""
    if is_unspaced(one):
        return one == other
    # A Korean syllable is two or three letters.
    words = [normalize("NFD", word) if "가" <= word[0] <= "힣" else word for word in (one, other)]
    stem, (shorter, longer) = len(commonprefix(words)), sorted(map(len, words))  # noqa: RUF071
    if language in ARTICLES or language == ENGLISH:  # They have few endings, and many compounds.
        return stem == shorter and longer - stem <= MAX_PLURAL_ENDING
    most = MAX_STACKED_ENDINGS if language in VERB_LAST else MAX_ENDING
    return stem >= MIN_STEM and longer - stem <= min(stem - 1, most)

"""The table of how alike each two steps are, and the paper's WordNet measure for it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from alignment.induction.grouping import Problem
from loomcore.language.arrays import Floats
from loomcore.language.languages import is_english, language_name
from loomcore.language.parser import load_parser
from loomcore.language.wordnet import load_wordnet
from loomcore.messages.refusal import Refusal

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

MAX_STEPS = 5000
MAX_CHARACTERS = 200
"""Only this much of a step is compared."""
PREDICATE_WEIGHT, SUBJECT_WEIGHT, OBJECT_WEIGHT = 0.5, 0.1, 0.4
SYNONYM, HYPERNYM, SIBLING = 0.8, 0.5, 0.2
"""The same word scores 1, and words with none of these relations 0."""
COMMON_SENSES = 3
NOUN_TAGS = ("NOUN", "PROPN")

Measure = Callable[[Sequence[str]], Floats]
"""A measure gives each two texts a similarity from 0 to 1."""


class StepParts(NamedTuple):
    """A step's predicate, subject and objects, as lemmas."""

    predicate: tuple[str, ...]
    """The verb, and again with its particle if it has one: "turn" and "turn_off"."""
    subject: tuple[str, ...]
    objects: tuple[str, ...]


def check_english(problem: Problem) -> None:
    """`semantic_similarity` rests on the English parser and WordNet."""
    if not is_english(problem.language):
        raise Refusal(
            f'The scenario "{problem.sequences[0].scenario}" is in '
            f"{language_name(problem.language)}. This method looks words up in WordNet, which is "
            "English. Use the default method, which reads any language."
        )


def compare_steps(problem: Problem, measure: Measure) -> Floats:
    """The similarity of every two steps. Time and memory are quadratic, hence the limit."""
    if len(problem.texts) > MAX_STEPS:
        raise Refusal(
            f'The scenario "{problem.sequences[0].scenario}" has {len(problem.texts):,} steps. '
            f"This method compares every pair of steps, and takes {MAX_STEPS:,} at most. "
            "Use the default method, or fewer sequences."
        )
    problem.report(0.0, "Comparing steps")
    texts = [" ".join(text.lower().split())[:MAX_CHARACTERS].rstrip(".!") for text in problem.texts]
    rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
    # Rounded, so that ties fall the same way on every machine.
    table = measure(list(rows)).round(3)
    np.fill_diagonal(table, 1)
    index = [rows[text] for text in texts]
    return table[np.ix_(index, index)]


def semantic_similarity(texts: Sequence[str]) -> Floats:
    """A weighted sum of WordNet scores for the steps' predicates, subjects and objects.

    A part that both steps lack gives its weight to the other parts.
    """
    predicates, subjects, objects = zip(*parse_steps(texts), strict=True)
    total, weights = np.zeros((2, len(texts), len(texts)), np.float32)
    for weight, parts, word_class in (
        (PREDICATE_WEIGHT, predicates, "v"),
        (SUBJECT_WEIGHT, subjects, "n"),
        (OBJECT_WEIGHT, objects, "n"),
    ):
        present = np.array([bool(part) for part in parts])
        total += weight * _part_similarity(parts, word_class)
        weights[np.logical_or.outer(present, present)] += weight
    np.divide(total, weights, out=total, where=weights > 0)
    similarity: Floats = total
    return similarity


def _part_similarity(parts: Sequence[tuple[str, ...]], word_class: str) -> Floats:
    """The mean score of each word with its best match on the other side, both ways round."""
    words = sorted({word for part in parts for word in part})
    index = {word: i for i, word in enumerate(words)}
    scores = _word_similarity(words, word_class)
    best, shares = np.zeros((2, len(parts), len(words)), np.float32)
    for row, part in enumerate(parts):
        if columns := list({index[word] for word in part}):
            best[row] = scores[columns].max(axis=0)
            shares[row, columns] = 1 / len(columns)
    one_way = shares @ best.T
    return np.asarray((one_way + one_way.T) / 2, np.float32)


def _word_similarity(words: Sequence[str], word_class: str) -> Floats:
    wordnet = load_wordnet()
    members, children = defaultdict(list), defaultdict(list)
    for i, word in enumerate(words):
        for sense in wordnet.synsets(word, word_class)[:COMMON_SENSES]:
            members[sense].append(i)
            for parent in sense.hypernyms():
                children[parent].append(i)
    scores = np.eye(len(words), dtype=np.float32)
    for score, lefts, rights in (
        (SYNONYM, members, members),
        (HYPERNYM, members, children),
        (SIBLING, children, children),
    ):
        for sense in lefts.keys() & rights.keys():
            block = np.ix_(lefts[sense], rights[sense])
            scores[block] = np.maximum(scores[block], score)
    return np.maximum(scores, scores.T)


def parse_steps(texts: Sequence[str]) -> list[StepParts]:
    """Takes each step's first verb, the nouns before it and the nouns after it."""
    # The parser reads a bare "order food" as a compound noun, unless a subject comes first.
    return [_step_parts(parsed) for parsed in load_parser().pipe(f"I {text}" for text in texts)]


def _step_parts(parsed: "Doc") -> StepParts:
    words = [token for token in parsed[1:] if token.is_alpha]
    if not words:
        return StepParts((), (), ())
    verb = next((token for token in words if token.pos_ == "VERB"), words[0])
    nouns = [token for token in words if token != verb and _is_noun(token)]
    particles = (f"{_lemma(verb)}_{child.lower_}" for child in verb.children if child.dep_ == "prt")
    return StepParts(
        (_lemma(verb), *particles),
        tuple(_lemma(noun) for noun in nouns if noun.i < verb.i),
        tuple(_lemma(noun) for noun in nouns if noun.i > verb.i),
    )


def _is_noun(token: "Token") -> bool:
    if token.pos_ in NOUN_TAGS or token.is_stop:
        return token.pos_ in NOUN_TAGS
    # Without articles the tagger misses nouns ("preheat oven") that can be nothing else.
    return {sense.pos() for sense in load_wordnet().synsets(token.lower_)} == {"n"}


def _lemma(token: "Token") -> str:
    return token.lemma_.lower()

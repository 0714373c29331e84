"""Grammatical cues, which tell what is narrated from what is wished, planned or described."""

import zlib
from collections.abc import Iterable, Iterator

import numpy as np
from scipy.sparse import csr_array

from textmapping.stories.clauses import ArgumentRole, Clause
from textmapping.stories.story import ParsedStory, Token

SLOTS = 2**14
PARTS_OF_STORY = 8
EDGE_SENTENCES = 3


def hashed(rows: Iterable[Iterable[str]]) -> csr_array:
    """Hashes each set of cues into a row of ones, so that the shipped weights hold no words."""
    slots = [sorted({zlib.crc32(cue.encode()) % SLOTS for cue in row}) for row in rows]
    columns = np.array([slot for row in slots for slot in row], np.int32)
    ends = np.cumsum([0, *map(len, slots)], dtype=np.int32)
    return csr_array((np.ones(len(columns), np.float32), columns, ends), (len(slots), SLOTS))


def clause_cues(story: ParsedStory, clause: Clause) -> Iterator[str]:
    verb = clause.verb
    yield from _word_cues(story, verb)
    yield f"predicate {clause.predicate}"
    yield f"negated {clause.negated}"
    yield f"passive {clause.passive}"
    subject = next(iter(clause.heads(ArgumentRole.SUBJECT)), None)
    yield f"subject {subject and (subject.word if subject.tag == 'PRP' else subject.tag)}"
    for child in story.children(verb):
        yield f"{verb.lemma} has {child.dep}"
        if child.dep in ("aux", "mark", "prep", "advmod", "prt"):
            yield f"with {child.lemma}"
    for governor in story.ancestors(verb):
        yield from (f"under {one.lemma}" for one in story.children(governor, "aux", "mark", "neg"))
    yield f"from start {min(verb.sentence, EDGE_SENTENCES)}"
    yield f"from end {min(len(story.sentences) - 1 - verb.sentence, EDGE_SENTENCES)}"
    yield f"part {PARTS_OF_STORY * verb.number // len(story.tokens)}"


def _word_cues(story: ParsedStory, word: Token) -> Iterator[str]:
    head, following = story.head(word), story.tokens[min(word.number + 1, len(story.tokens) - 1)]
    yield from (f"lemma {word.lemma}", f"tag {word.tag}", f"is {word.dep}")
    yield from (f"{word.tag} is {word.dep}", f"{word.dep} of {head.dep}")
    yield f"{word.dep} of lemma {head.lemma if head is not word else ''}"
    yield f"after {story.tokens[word.number - 1].lemma if word.number else ''}"
    yield from (f"before {following.tag}", f"{word.lemma} before {following.tag}")
    yield from (f"has {child.dep}" for child in story.children(word))

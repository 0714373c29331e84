"""The words that may mention an event, and their grammatical cues.

Every verb may, and so may words that the tagger has misread. The cues tell what is narrated from
what is wished, planned or described.
"""

import zlib
from collections.abc import Iterable, Iterator

import numpy as np
from scipy.sparse import csr_array

from textmapping.stories.clauses import ArgumentRole, Clause, clause_at, is_main_verb
from textmapping.stories.mentions import MAX_WORDS_OF_EVENT
from textmapping.stories.story import ParsedStory, Token

NOUN_MARKS = ("det", "poss", "nummod", "amod")
VERB_DEPS = frozenset(("ROOT", "ccomp", "xcomp", "advcl", "pcomp", "dep"))

SLOTS = 2**14
PARTS_OF_STORY = 8
EDGE_SENTENCES = 3


def find_triggers(story: ParsedStory) -> list[Clause]:
    tokens = (one for one in story.tokens if is_main_verb(one) or _may_be_verb(story, one))
    return [clause_at(story, token) for token in tokens]


def event_span(clause: Clause, following: Clause | None) -> tuple[int, int]:
    """The span of the verb and its particle, unless that is far off or beyond the next trigger."""
    verb, particle = clause.verb, clause.particle
    limit = min(verb.number + MAX_WORDS_OF_EVENT, following.verb.number if following else 2**62)
    is_near = particle is not None and verb.number < particle.number < limit
    return verb.start, particle.end if particle and is_near else verb.end


def _may_be_verb(story: ParsedStory, token: Token) -> bool:
    """Whether a noun or adjective may be a verb: "went shopping", "let it cool", "and water it"."""
    if token.pos not in ("NOUN", "ADJ") or not token.text.isalpha():
        return False
    if token.word.endswith("ed") and token.pos == "ADJ":
        return token.dep != "amod"
    if token.word.endswith("ing") and not token.word.endswith("thing"):
        return token.dep not in ("compound", "amod") and not story.children(token, "det", "poss")
    if story.children(token, *NOUN_MARKS):
        return False
    is_verb_partner = token.dep == "conj" and is_main_verb(story.head(token))
    return token.dep in VERB_DEPS or is_verb_partner or _precedes_object(story, token)


def _precedes_object(story: ParsedStory, token: Token) -> bool:
    if not 0 < token.number < len(story.tokens) - 1:
        return False
    before, after = story.tokens[token.number - 1], story.tokens[token.number + 1]
    return before.word in ("and", "to", "then", "i") and after.tag in ("DT", "PRP$", "PRP", "RP")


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

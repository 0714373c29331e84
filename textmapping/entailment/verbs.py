"""Labelling a clause's verb against a pattern's."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from loomcore.language.words import word_set
from textmapping.entailment import lexicon
from textmapping.entailment.evidence import WordPair
from textmapping.entailment.frames import Frame
from textmapping.entailment.labels import WordLabel
from textmapping.entailment.lexicon import Relation, WordLikeness
from textmapping.entailment.nouns import NounLink
from textmapping.entailment.patterns import Pattern
from textmapping.stories.clauses import ArgumentRole

if TYPE_CHECKING:
    from nltk.corpus.reader.wordnet import Synset

# Common verbs have dozens of senses, and the rare ones link nearly any two of them.
MAX_REMOTENESS = 8
SURE_REMOTENESS = 3
MIN_LIKENESS = 0.4
OPPOSITE_PARTICLES = ({"on", "off"}, {"in", "out"}, {"up", "down"})
INCORPORATED = (ArgumentRole.OBJECT.value, "with")
MOVING = word_set("go come")
MOVED = word_set("put place set add pour insert take remove pull move bring")


def same_verb(frame: Frame, pattern: Pattern) -> bool:
    return (frame.predicate, frame.negated) == (pattern.predicate, pattern.negated)


def verb_relation(
    frame: Frame, pattern: Pattern, links: Sequence[NounLink], likeness: WordLikeness
) -> Relation:
    return (
        _contradiction(frame, pattern)
        or _shared_verb(frame, pattern, links)
        or _by_wordnet(frame.predicate, pattern.predicate, likeness)
        or _other_perspective(frame, pattern, links)
        or _incorporation(frame, pattern, links)
        or _inference(frame, pattern, links, likeness)
    )


def is_incorporated(pair: WordPair, frame: Frame, pattern: Pattern) -> bool:
    """Whether the other side's verb holds this noun, so that it is not additional or missing."""
    if pair.label == WordLabel.ADDITIONAL:
        return pattern.verb in lexicon.verbs_of(pair.word)
    return pair.label == WordLabel.MISSING and frame.verb in lexicon.verbs_of(pair.pattern_word)


def _contradiction(frame: Frame, pattern: Pattern) -> Relation | None:
    if frame.negated != pattern.negated:
        return Relation(WordLabel.NO_MATCH, reason="only one is negated")
    if frame.verb == pattern.verb and {frame.particle, pattern.particle} in OPPOSITE_PARTICLES:
        return Relation(WordLabel.NO_MATCH, reason="opposite particles")
    return None


def _shared_verb(frame: Frame, pattern: Pattern, links: Sequence[NounLink]) -> Relation | None:
    if frame.verb != pattern.verb:
        return None
    if frame.particle != pattern.particle:
        if frame.particle and pattern.particle:
            return None
        return Relation(WordLabel.PHRASAL_VERB, reason="only the particle differs")
    if frame.passive != pattern.passive:
        return Relation(WordLabel.DIATHESIS, reason="active and passive")
    if _object_is_subject(frame, links):
        return Relation(WordLabel.DIATHESIS, reason="the pattern's object is the subject")
    return Relation(WordLabel.IDENTITY)


def _object_is_subject(frame: Frame, links: Sequence[NounLink]) -> bool:
    return not any(filler.role == ArgumentRole.OBJECT for filler in frame.fillers) and any(
        link.filler.role == ArgumentRole.SUBJECT
        and ArgumentRole.OBJECT in link.slot.positions
        and ArgumentRole.SUBJECT not in link.slot.positions
        for link in links
    )


def _by_wordnet(predicate: str, other: str, likeness: WordLikeness) -> Relation | None:
    if predicate.split()[0] in ("be", "do") or other.split()[0] in ("be", "do"):
        return None
    for remoteness, relation in _relations(predicate, other):
        if remoteness <= SURE_REMOTENESS or likeness(predicate, other) >= MIN_LIKENESS:
            is_phrasal = relation.label == WordLabel.SYNONYMY and " " in predicate + other
            return relation._replace(label=WordLabel.PHRASAL_VERB) if is_phrasal else relation
    return None


@lru_cache(lexicon.WORDS_REMEMBERED)
def _relations(predicate: str, other: str) -> list[tuple[int, Relation]]:
    """The WordNet relations between two verbs, synonyms first and then the least remote.

    Remoteness is the product of both senses' ranks and the steps between them.
    """
    found = [
        (rank * other_rank * max(len(relation.path) - 1, 1), relation)
        for rank, sense in enumerate(_senses(predicate)[:MAX_REMOTENESS], start=1)
        for other_rank, other_sense in enumerate(_senses(other)[: MAX_REMOTENESS // rank], 1)
        if (relation := lexicon.kind_relation(sense, other_sense))
    ]
    near = (one for one in found if one[0] <= MAX_REMOTENESS)
    return sorted(near, key=lambda one: (one[1].label != WordLabel.SYNONYMY, one[0]))


def _senses(predicate: str) -> tuple["Synset", ...]:
    return lexicon.senses(predicate, "v") or lexicon.senses(predicate.split()[0], "v")


def _other_perspective(
    frame: Frame, pattern: Pattern, links: Sequence[NounLink]
) -> Relation | None:
    """Finds the diathesis of "the cake went in the oven" against "put CAKE in OVEN"."""
    if frame.verb in MOVING and pattern.verb in MOVED and _object_is_subject(frame, links):
        return Relation(WordLabel.DIATHESIS, reason="the pattern's object moves by itself")
    return None


def _incorporation(frame: Frame, pattern: Pattern, links: Sequence[NounLink]) -> Relation | None:
    """Finds a verb that says the other side's object or means: "flour" against "add flour"."""
    ours = [
        (pattern.verb, filler.noun)
        for filler in frame.fillers
        if filler.noun and filler.position in INCORPORATED
    ]
    theirs = [
        (frame.verb, noun)
        for slot in pattern.slots
        for noun in slot.nouns
        if slot.positions[0] in INCORPORATED and all(link.slot != slot for link in links)
    ]
    for verb, noun in ours + theirs:
        if verb in lexicon.verbs_of(noun):
            return Relation(WordLabel.INCORPORATION, reason=f'"{verb}" holds "{noun}"')
    return None


def _inference(
    frame: Frame, pattern: Pattern, links: Sequence[NounLink], likeness: WordLikeness
) -> Relation:
    if shared := [link for link in links if link.relation.label != WordLabel.NO_MATCH]:
        return Relation(WordLabel.INFERENCE, reason=f'both are about "{shared[0].noun}"')
    alike = likeness(frame.predicate, pattern.predicate)
    label = WordLabel.INFERENCE if alike >= MIN_LIKENESS else WordLabel.NO_MATCH
    return Relation(label, reason=f"no shared participant, likeness {alike:.2f}")

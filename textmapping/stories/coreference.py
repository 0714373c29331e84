"""Coreference chains by rule: nouns by their head, pronouns by salience (Lappin and Leass 1994)."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from loomcore.language.words import word_set
from textmapping.stories.phrases import Phrase, is_person
from textmapping.stories.story import ParsedStory, Token

Chain = tuple[Phrase, ...]

PRONOUN_GROUPS = {
    word: words.split()[0]
    for words in (
        "i me my mine myself",
        "we us our ours ourselves",
        "you your yours yourself",
        "he him his himself",
        "she her hers herself",
        "it its itself",
        "they them their theirs themselves",
    )
    for word in words.split()
}
SPEAKERS = frozenset(("i", "we", "you"))
# Nouns that name no one thing twice, or none that "it" would stand for.
ABSTRACT = word_set(
    """afternoon anything back bit couple cup day degree end evening foot front half hour inch kind
    lot minute month morning night nothing one second side something thing time today tomorrow
    top type way week weekend while year yesterday"""
)
SETTING_VERBS = frozenset(("be", "take", "seem", "rain", "snow"))

MAX_SENTENCES_BACK = 4
SALIENCE_OF_ROLE = {"nsubj": 1.0, "nsubjpass": 1.0, "dobj": 1.0, "attr": 0.3, "poss": 0.5}
SALIENCE_OF_FREQUENCY = 0.7
LOSS_BY_DISTANCE = 1.5


@dataclass(eq=False)
class Entity:
    phrases: list[Phrase] = field(default_factory=list)
    pronoun: str | None = None
    """The group of pronouns that has stood for it."""


def find_chains(story: ParsedStory, phrases: Sequence[Phrase]) -> list[Chain]:
    """Puts every phrase in one chain, if need be alone. Chains are in order of first mention."""
    entities: list[Entity] = []
    named: dict[str, Entity] = {}
    for phrase in phrases:
        group = PRONOUN_GROUPS.get(phrase.head.word)
        if group and group not in SPEAKERS:
            entity = _antecedent(story, phrase.head, group, entities) or Entity()
            entity.pronoun = group
        elif group or _names_a_thing(phrase.head):
            entity = named.setdefault(group or phrase.head.lemma, Entity(pronoun=group))
        else:
            entity = Entity()
        if not entity.phrases:
            entities.append(entity)
        entity.phrases.append(phrase)
    return [tuple(entity.phrases) for entity in entities]


def referents(chains: Iterable[Chain]) -> dict[int, Token]:
    """For the number of each pronoun that stands for a noun, the last such noun before it."""
    found = {}
    for chain in chains:
        noun = None
        for phrase in chain:
            if not phrase.is_pronoun:
                noun = phrase.head
            elif noun:
                found[phrase.head.number] = noun
    return found


def _names_a_thing(head: Token) -> bool:
    return head.tag.startswith("NN") and head.lemma not in ABSTRACT


def _antecedent(
    story: ParsedStory, pronoun: Token, group: str, entities: Sequence[Entity]
) -> Entity | None:
    if group == "it" and _is_empty_subject(story, pronoun):
        return None
    reach = math.inf if group in ("he", "she") else MAX_SENTENCES_BACK
    fitting = [
        entity
        for entity in entities
        if pronoun.sentence - entity.phrases[-1].head.sentence <= reach
        and _agrees(story, group, entity)
        and not _is_other_argument(story, pronoun, entity.phrases[-1].head)
    ]
    return max(fitting, key=lambda entity: _salience(entity, pronoun), default=None)


def _is_empty_subject(story: ParsedStory, pronoun: Token) -> bool:
    """Whether "it" stands for nothing, as in "it was time to go" and "it took an hour"."""
    verb = story.head(pronoun)
    if pronoun.dep != "nsubj" or verb.lemma not in SETTING_VERBS:
        return False
    complement = story.child(verb, "attr", "dobj")
    is_about_time = complement is not None and complement.lemma in ABSTRACT
    return is_about_time or story.child(verb, "xcomp", "ccomp") is not None


def _agrees(story: ParsedStory, group: str, entity: Entity) -> bool:
    if entity.pronoun:
        return entity.pronoun == group
    head = entity.phrases[-1].head
    if not _names_a_thing(head):
        return False
    if group == "they":
        return head.tag.endswith("S")
    return not head.tag.endswith("S") and is_person(story, head) == (group != "it")


def _is_other_argument(story: ParsedStory, pronoun: Token, other: Token) -> bool:
    """Whether both depend on one verb: in "she poured water on it", "it" is not the water."""
    if pronoun.tag == "PRP$" or pronoun.word.endswith(("self", "selves")):
        return False
    return story.governor(pronoun) is story.governor(other)


def _salience(entity: Entity, pronoun: Token) -> float:
    last = entity.phrases[-1].head
    return (
        SALIENCE_OF_ROLE.get(last.dep, 0.0)
        + SALIENCE_OF_FREQUENCY * math.log(len(entity.phrases))
        - LOSS_BY_DISTANCE * math.log(pronoun.number - last.number + 3)
    )

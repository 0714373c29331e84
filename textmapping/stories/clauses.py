"""Clauses: each verb with its particle, negation and arguments."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from textmapping.stories.story import ParsedStory, Token

AUXILIARIES = ("aux", "auxpass")
RELATIVE_PRONOUNS = frozenset(("that", "which", "who", "whom"))


class ArgumentRole(StrEnum):
    SUBJECT = "subject"
    OBJECT = "object"
    INDIRECT = "indirect"
    PREPOSITIONAL = "prepositional"


@dataclass(frozen=True, slots=True)
class ClauseArgument:
    role: ArgumentRole
    """The role as in the active voice, so "the cake was baked" has an object."""
    head: Token
    preposition: str = ""


@dataclass(frozen=True, slots=True)
class Clause:
    verb: Token
    particle: Token | None
    negated: bool
    passive: bool
    arguments: tuple[ClauseArgument, ...]
    """The arguments of the verb. Each member of "eggs and milk" is one."""

    @property
    def predicate(self) -> str:
        """The lemma with its particle: "take out"."""
        return f"{self.verb.lemma} {self.particle.word}" if self.particle else self.verb.lemma

    def heads(self, role: ArgumentRole) -> list[Token]:
        return [argument.head for argument in self.arguments if argument.role == role]


def is_main_verb(token: Token) -> bool:
    return token.tag.startswith("VB") and token.dep not in AUXILIARIES


def find_clauses(story: ParsedStory) -> list[Clause]:
    """A clause for every verb but the auxiliaries, in reading order."""
    return [clause_at(story, token) for token in story.tokens if is_main_verb(token)]


def clause_at(story: ParsedStory, verb: Token) -> Clause:
    """The clause that this token heads, whatever its tag."""
    passive = story.child(verb, "auxpass", "nsubjpass") is not None
    arguments = list(_own_arguments(story, verb))
    roles = {argument.role for argument in arguments}
    if ArgumentRole.SUBJECT not in roles and not passive:
        arguments[:0] = _shared_subjects(story, verb)
    if ArgumentRole.OBJECT not in roles:
        arguments += _shared_objects(story, verb)
    negated = story.child(verb, "neg") is not None
    return Clause(verb, story.child(verb, "prt"), negated, passive, tuple(arguments))


def with_conjuncts(story: ParsedStory, token: Token) -> list[Token]:
    members = [token]
    for member in members:
        members += [other for other in story.children(member, "conj") if not is_main_verb(other)]
    return members


def _own_arguments(story: ParsedStory, verb: Token) -> Iterator[ClauseArgument]:
    for child in story.children(verb):
        if child.dep in ("nsubj", "nsubjpass", "dobj"):
            role = ArgumentRole.SUBJECT if child.dep == "nsubj" else ArgumentRole.OBJECT
            yield from _arguments(story, role, _antecedent(story, child, verb))
        elif child.dep == "dative" and child.pos != "ADP":
            yield from _arguments(story, ArgumentRole.INDIRECT, child)
        elif child.dep in ("prep", "dative", "agent", "advmod"):
            yield from _prepositional(story, child)


def _prepositional(story: ParsedStory, opener: Token) -> Iterator[ClauseArgument]:
    """The nouns of a preposition, which may have two words: "out of the oven"."""
    for word in (opener, *story.children(opener, "prep")):
        preposition = word.word if word is opener else f"{opener.word} {word.word}"
        for noun in story.children(word, "pobj"):
            if opener.dep == "agent":
                yield from _arguments(story, ArgumentRole.SUBJECT, noun)
            else:
                yield from _arguments(story, ArgumentRole.PREPOSITIONAL, noun, preposition)


def _arguments(
    story: ParsedStory, role: ArgumentRole, head: Token, opener: str = ""
) -> list[ClauseArgument]:
    return [ClauseArgument(role, member, opener) for member in with_conjuncts(story, head)]


def _antecedent(story: ParsedStory, word: Token, verb: Token) -> Token:
    is_relative = verb.dep == "relcl" and word.word in RELATIVE_PRONOUNS
    return story.head(verb) if is_relative else word


def _shared_subjects(story: ParsedStory, verb: Token) -> list[ClauseArgument]:
    """The subject that stands with another verb, as "I" does for "sat" in "I got on and sat"."""
    for governor in story.ancestors(verb):
        if verb.dep == "acl":
            role = ArgumentRole.OBJECT if verb.tag == "VBN" else ArgumentRole.SUBJECT
            return [ClauseArgument(role, governor)]
        # In "she told me to sit" it is the object who sits.
        controller = story.child(governor, "dobj") if verb.dep == "xcomp" else None
        if subject := controller or story.child(governor, "nsubj", "nsubjpass"):
            return _arguments(story, ArgumentRole.SUBJECT, _antecedent(story, subject, governor))
        verb = governor
    return []


def _shared_objects(story: ParsedStory, verb: Token) -> list[ClauseArgument]:
    """The object that stands elsewhere, as in "the cake I baked" and "wash and dry it"."""
    head = story.head(verb)
    has_gap = verb.dep == "relcl" and not story.children(verb, "advmod", "mark")
    subject = story.child(verb, "nsubj")
    if verb.dep == "amod" or (has_gap and subject and subject.word not in RELATIVE_PRONOUNS):
        return [ClauseArgument(ArgumentRole.OBJECT, head)]
    partner = story.child(verb, "conj")
    if partner and partner.number - verb.number <= 2 and (found := story.child(partner, "dobj")):
        return [ClauseArgument(ArgumentRole.OBJECT, found)]
    return []

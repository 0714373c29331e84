"""Frames: clauses cut down to what is compared, their verbs and their participants' nouns."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from loomcore.language.words import word_set
from loomcore.messages.refusal import Refusal
from textmapping.entailment.lexicon import base_form, senses
from textmapping.stories.clauses import (
    ArgumentRole,
    Clause,
    ClauseArgument,
    clause_at,
    with_conjuncts,
)
from textmapping.stories.coreference import Chain, find_chains, referents
from textmapping.stories.mentions import EventMention, MappedStory
from textmapping.stories.parsing import parse_story
from textmapping.stories.phrases import find_phrases, is_person, phrase_at
from textmapping.stories.story import ParsedStory, Token

SPEAKERS = word_set("i me myself we us ourselves you yourself yourselves")
NARRATORS = frozenset(("i", "we"))
PEOPLE = word_set("he she him her someone somebody everyone everybody nobody other others people")
THINGS = word_set(
    "it them they this that these those one ones everything something anything thing things"
)
# "Two cups of flour" and "the bottom of the pan" mention the flour and the pan.
PORTIONS = word_set(
    """amount back bag bit bottle bottom box bucket bunch can carton center centre container content
    contents couple cup dash edge end front gallon half handful inch inside jar kind layer lot
    middle ounce pack package pair part piece pile pinch plenty portion pound remainder rest side
    slice sort stick tablespoon teaspoon top type variety"""
)
IDIOMS = word_set("addition bit care case course example fact instance lot order return turn way")
ADVERBS_OF_PLACE = word_set("up down on in")
SAME_PREPOSITION = {"into": "in", "inside": "in", "onto": "on", "of": "from", "off": "from"}
PREFIXED = re.compile(r"\b(pre|re|un)-(\w+)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Filler:
    """A noun or pronoun that fills one role of a verb."""

    noun: str | None
    """The head's lemma. None for a pronoun that stands for no known noun."""
    role: ArgumentRole
    preposition: str
    token: Token
    is_name: bool = False
    is_person: bool = False
    is_pronoun: bool = False
    participant: str | None = None
    """The participant type that a person gave it."""

    @property
    def position(self) -> str:
        return self.preposition or self.role.value


@dataclass(frozen=True, slots=True)
class Frame:
    token: Token
    verb: str
    particle: str
    negated: bool
    passive: bool
    fillers: tuple[Filler, ...]

    @property
    def predicate(self) -> str:
        return f"{self.verb} {self.particle}".strip()


@dataclass(frozen=True)
class FrameReader:
    """Reads a story's frames. It knows each phrase by the number of its head."""

    story: ParsedStory
    referents: Mapping[int, Token] = field(default_factory=dict)
    protagonist: Collection[int] = ()
    types: Mapping[int, str] = field(default_factory=dict)

    def frame(self, verb: Token) -> Frame:
        clause = clause_at(self.story, verb)
        particle = self._particle(clause)
        found = (self._filler(argument, particle) for argument in self._arguments(clause))
        fillers = {filler.token.number: filler for filler in found if filler}
        in_order = tuple(fillers[number] for number in sorted(fillers))
        lemma = self._verb_lemma(verb)
        return Frame(verb, lemma, particle, clause.negated, clause.passive, in_order)

    def _particle(self, clause: Clause) -> str:
        """The verb's particle, which the parser may call an adverb or preposition: "get off"."""
        if clause.particle:
            return clause.particle.word
        for word in self.story.children(clause.verb, "prep", "advmod"):
            is_adverb = word.dep == "advmod" and word.word in ADVERBS_OF_PLACE
            if word.word in ("out", "off") or (is_adverb and not self.story.children(word)):
                return word.word
            if clause.verb.lemma in ("get", "turn", "switch") and word.word in ("on", "onto"):
                return "on"
        return ""

    def _arguments(self, clause: Clause) -> Iterator[ClauseArgument]:
        story = self.story
        yield from clause.arguments
        # The parser often hangs a verb's phrase on its object or on its particle.
        for host in story.children(clause.verb, "dobj", "prt"):
            for opener in story.children(host, "prep"):
                if opener.word != "of" or host.dep == "prt":
                    for noun in story.children(opener, "pobj"):
                        for member in with_conjuncts(story, noun):
                            yield ClauseArgument(ArgumentRole.PREPOSITIONAL, member, opener.word)
        # "Let the cake cool" and "wait for the bus to come" are about the cake and the bus.
        for inner in story.children(clause.verb, "ccomp", "advcl"):
            subject, mark = story.child(inner, "nsubj", "nsubjpass"), story.child(inner, "mark")
            if not subject or subject.number < clause.verb.number:
                continue
            if mark and mark.word == "for":
                yield ClauseArgument(ArgumentRole.PREPOSITIONAL, subject, "for")
            elif inner.dep == "ccomp" and not clause.heads(ArgumentRole.OBJECT):
                yield ClauseArgument(ArgumentRole.OBJECT, subject)

    def _filler(self, argument: ClauseArgument, particle: str) -> Filler | None:
        token = self._whole(argument.head)
        if token.word in SPEAKERS or token.number in self.protagonist:
            return None
        noun = self._whole(self.referents.get(token.number, token))
        last = argument.preposition.rpartition(" ")[2]
        place = argument.role, SAME_PREPOSITION.get(last, last), token
        if particle and last.removesuffix("to") == particle:
            place = ArgumentRole.OBJECT, "", token
        if noun.word in THINGS or noun.word in PEOPLE:
            return Filler(None, *place, is_person=noun.word in PEOPLE, is_pronoun=True)
        is_idiom = noun.lemma in IDIOMS or (noun.word == "time" and last in ("on", "in"))
        if is_idiom or not noun.tag.startswith(("NN", "CD", "VBG")):
            return None
        return Filler(
            _noun_lemma(noun),
            *place,
            is_name=self._is_name(noun),
            is_person=is_person(self.story, noun),
            is_pronoun=noun is not token,
            participant=self.types.get(token.number),
        )

    def _is_name(self, noun: Token) -> bool:
        if noun.word in ("number", "route", "line") and self.story.child(noun, "nummod"):
            return True
        return noun.tag == "CD" or (noun.tag.startswith("NNP") and not noun.text.islower())

    def _whole(self, token: Token) -> Token:
        while token.lemma in PORTIONS or token.word == "care" or not token.tag.startswith("NN"):
            of = next((one for one in self.story.children(token, "prep") if one.word == "of"), None)
            if of is None or (whole := self.story.child(of, "pobj")) is None:
                break
            token = whole
        return token

    def _verb_lemma(self, verb: Token) -> str:
        """The verb's lemma, mended where the parser split "pre-heat" or mistook the word."""
        near = PREFIXED.finditer(self.story.story.text, max(verb.start - 4, 0), verb.end + 20)
        if whole := next((one for one in near if one.start() <= verb.start < one.end()), None):
            return whole[1].lower() + (base_form(whole[2].lower(), "v") or whole[2].lower())
        if verb.tag.startswith("VB") and verb.lemma != verb.word and senses(verb.lemma, "v"):
            return verb.lemma
        return base_form(verb.word, "v") or verb.lemma


def frame_reader(mapped: MappedStory) -> FrameReader:
    """A reader that follows the story's own chains if it has any, as a person may mend them."""
    story = mapped.parse or parse_story(mapped.story)
    heads = {
        mention: tokens[-1]
        for mention in mapped.participants
        if (tokens := story.tokens_in(mention.start, mention.end))
    }
    given = ({heads[one] for one in chain if one in heads} for chain in mapped.chains())
    chains = [
        tuple(phrase_at(story, head) for head in sorted(chain, key=lambda head: head.number))
        for chain in given
        if chain
    ] or find_chains(story, find_phrases(story))
    types = {head.number: one.type for one, head in heads.items() if one.confirmed and one.type}
    return FrameReader(story, referents(chains), _protagonist(story, chains), types)


def frame_of(reader: FrameReader, mention: EventMention) -> Frame:
    tokens = reader.story.tokens_in(mention.start, mention.end)
    if not tokens:
        raise Refusal(
            f'In the story "{reader.story.story.id}", the mention from {mention.start} to '
            f"{mention.end} holds no word. Move it onto its verb."
        )
    return reader.frame(next((one for one in tokens if one.tag.startswith("VB")), tokens[0]))


def _protagonist(story: ParsedStory, chains: Sequence[Chain]) -> frozenset[int]:
    """The narrator, or else the person who is most often a subject."""

    def is_someone(chain: Chain) -> bool:
        first = chain[0].head
        return first.word in ("he", "she", *NARRATORS) or is_person(story, first)

    def deeds(chain: Chain) -> int:
        return sum(phrase.head.dep == "nsubj" for phrase in chain)

    narrated = [chain for chain in chains if any(one.head.word in NARRATORS for one in chain)]
    leads = narrated or sorted(filter(is_someone, filter(deeds, chains)), key=deeds)[-1:]
    return frozenset(phrase.head.number for chain in leads for phrase in chain)


def _noun_lemma(noun: Token) -> str:
    """The noun's lemma, mended where the parser took it for a verb ("frosting") or a name."""
    if noun.word.endswith("ing"):
        return noun.word
    return base_form(noun.word, "n") or noun.lemma if noun.tag.startswith("NNP") else noun.lemma

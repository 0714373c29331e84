"""The noun phrases and pronouns that may mention a participant, and which of them name a person."""

from dataclasses import dataclass

from loomcore.language.words import word_set
from textmapping.stories.story import ParsedStory, Token

NOUN_TAGS = frozenset(("NN", "NNS", "NNP", "NNPS"))
PRONOUN_TAGS = frozenset(("PRP", "PRP$"))
ARGUMENT_DEPS = frozenset(("nsubj", "nsubjpass", "dobj", "pobj", "dative", "attr"))
PLACE_ADVERBS = frozenset(("home", "there"))
MODIFIER_DEPS = frozenset(("det", "predet", "amod", "compound", "nummod", "nmod"))
# A list does nearly as well as WordNet, which is slow to load.
PEOPLE = word_set(
    """adult agent assistant attendant aunt baby baker barber boss boy boyfriend brother buddy
    butcher captain cashier chef child clerk client coach colleague conductor cook cousin
    coworker customer dad daddy daughter doctor driver employee engineer everybody everyone
    father fiance friend gardener girl girlfriend granddaughter grandfather grandma grandmother
    grandpa grandson guard guest guide guy hairdresser host hostess human husband instructor kid
    lady lawyer man manager mechanic mom mommy mother mum neighbor neighbour nephew niece nurse
    officer owner parent partner passenger patient person pilot player plumber professor
    roommate seller shopper sister somebody someone son stewardess stranger student teacher
    teenager teller toddler uncle vet waiter waitress wife woman worker"""
)
PERSON_ENDINGS = ("man", "person", "ician", "arian", "ylist", "onist", "ntist", "ogist", "acist")
PLACE_PREPOSITIONS = frozenset(("in", "at", "on", "into"))


@dataclass(frozen=True, slots=True)
class Phrase:
    first: Token
    head: Token
    """The phrase's last word."""

    @property
    def is_pronoun(self) -> bool:
        return self.head.tag in PRONOUN_TAGS


def find_phrases(story: ParsedStory) -> list[Phrase]:
    """Finds the phrases, in the order of their heads. A possessive is a phrase of its own."""
    phrases: list[Phrase] = []
    for head in (token for token in story.tokens if _heads_phrase(story, token)):
        # In "hair-cutting" two heads make one written word, which can't end two phrases.
        is_joined = phrases and _are_one_word(story, phrases[-1].head, head)
        phrases.append(Phrase(head, head) if is_joined else phrase_at(story, head))
    return phrases


def phrase_at(story: ParsedStory, head: Token) -> Phrase:
    first = head
    while first.number and _modifies(story, story.tokens[first.number - 1], head):
        first = story.tokens[first.number - 1]
    return Phrase(first, head)


def is_person(story: ParsedStory, noun: Token) -> bool:
    if noun.tag == "NNP" and not story.child(noun, "det"):
        return story.head(noun).word not in PLACE_PREPOSITIONS
    return noun.lemma in PEOPLE or noun.lemma.endswith(PERSON_ENDINGS)


def _are_one_word(story: ParsedStory, first: Token, last: Token) -> bool:
    return len(story.story.text[first.start : last.end].split(maxsplit=1)) == 1


def _heads_phrase(story: ParsedStory, token: Token) -> bool:
    if token.tag in NOUN_TAGS:
        # "Grocery shopping" mentions the groceries.
        return token.dep != "compound" or story.head(token).word.endswith("ing")
    if token.tag == "VBG" and _is_misread_noun(story, token):
        return True
    is_stand_in = token.dep in ARGUMENT_DEPS or token.word in PLACE_ADVERBS
    return token.tag in PRONOUN_TAGS or (is_stand_in and token.dep != "expl")


def _is_misread_noun(story: ParsedStory, token: Token) -> bool:
    """Whether the tagger took a noun for a verb, as in "the white frosting"."""
    if token.dep in ("amod", "compound") or story.children(token, "dobj", "aux"):
        return False
    return token.number > 0 and story.tokens[token.number - 1].pos in ("DET", "ADJ", "NOUN")


def _modifies(story: ParsedStory, word: Token, head: Token) -> bool:
    if word.head == head.number:
        return word.dep in MODIFIER_DEPS or word.tag == "HYPH"
    is_inside = word.number < word.head < head.number and word.dep != "poss"
    return is_inside and _modifies(story, story.head(word), head)

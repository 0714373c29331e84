"""Finding who and what a story is about, by the rules of coreference and one more for "they"."""

from collections.abc import Iterable

from textmapping.stories.coreference import ABSTRACT, Chain, find_chains
from textmapping.stories.phrases import Phrase, find_phrases, is_person
from textmapping.stories.story import ParsedStory, Token

# Things do these too: "they have seeds", "they need water".
VERBS_OF_STATE = frozenset(("have", "need", "contain", "require", "cost"))


def find_entities(story: ParsedStory) -> list[Chain]:
    """Find the coreference chains, with a chain of its own for a "they" that stands for people.

    In "She got the drinks. They took their seats", it is not the drinks that sit down.
    """
    chains = find_chains(story, find_phrases(story))
    things = (x for chain in chains if not is_person(story, chain[0].head) for x in chain)
    people = _unnamed_people(story, [x for x in things if x.head.word in ("they", "their")])
    moved = {phrase.head.number for phrase in people}
    kept = (tuple(x for x in chain if x.head.number not in moved) for chain in chains)
    return [chain for chain in (*kept, tuple(people)) if chain]


def _unnamed_people(story: ParsedStory, pronouns: Iterable[Phrase]) -> list[Phrase]:
    """Find each "they" that acts on something, or soon follows one and isn't described."""
    found: list[Phrase] = []
    for phrase in sorted(pronouns, key=lambda one: one.head.number):
        word = phrase.head
        follows = found and word.sentence - found[-1].head.sentence <= 1
        if _acts(story, word) or (follows and not _is_described(story, word)):
            found.append(phrase)
    return found


def _acts(story: ParsedStory, word: Token) -> bool:
    verb = story.head(word)
    acted_on = story.child(verb, "dobj")
    is_deed = acted_on and acted_on.lemma not in ABSTRACT and verb.lemma not in VERBS_OF_STATE
    return word.dep == "nsubj" and bool(is_deed)


def _is_described(story: ParsedStory, word: Token) -> bool:
    """Tell whether the word is described, as in "they were soft" and "they were sold"."""
    return story.child(story.head(word), "acomp", "attr", "auxpass") is not None

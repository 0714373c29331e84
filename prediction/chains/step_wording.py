"""Wording terse steps as sentences, since the parser knows only those."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence

from loomcore.language.words import CONJUNCTIONS, DETERMINERS, PREPOSITIONS, split_words, word_set

# A step that starts with one of these has a subject of its own, or comes to it later.
OPENERS = word_set("i we you he she it they the a an my your when once if after before while")
ARTICLES = word_set("the a an my your some")
AFTER_A_NOUN = (PREPOSITIONS | CONJUNCTIONS) - {"up"}  # "Box up" and "tape up" are verbs.
ODDS_OF_A_THING = 3

Thing = tuple[str, ...]


def things_in(steps: Iterable[str]) -> set[Thing]:
    """Find the words and word pairs that follow an article far more often than they open a step."""
    lead: Counter[Thing] = Counter()
    for step in steps:
        words = split_words(step.lower())
        lead.subtract(dict.fromkeys(_phrases_at(words, 0), ODDS_OF_A_THING))
        for place, word in enumerate(words, start=1):
            lead.update(_phrases_at(words, place) if word in ARTICLES else ())
    return {phrase for phrase, times in lead.items() if times > 0}


def step_as_sentence(step: str, things: Container[Thing] = ()) -> str:
    """Word a step as a sentence, since the parser reads "order food" as a noun.

    With "I" in front it would take `things` for verbs, as in "I mug out" and "I go to post office",
    so they get back their article.
    """
    words = _with_articles(step.lower().rstrip(".! ").split(), things)
    if not words or words[0] not in OPENERS:
        words.insert(0, "i")
    text = " ".join("I" if word == "i" else word for word in words)
    return f"{text[0].upper()}{text[1:]}."


def _phrases_at(words: Sequence[str], place: int) -> set[Thing]:
    return {tuple(words[place : place + length]) for length in (1, 2)}


def _with_articles(words: Sequence[str], things: Container[Thing]) -> list[str]:
    worded: list[str] = []
    for place, word in enumerate(words):
        follows_verb = len(worded) == 1 and worded[0] not in OPENERS | DETERMINERS
        if word not in DETERMINERS and (not worded or follows_verb or worded[-1] in PREPOSITIONS):
            phrase = tuple(words[place : place + 2])
            if (phrase[:1] if phrase[-1] in AFTER_A_NOUN else phrase) in things:
                worded.append("the")
        worded.append(word)
    return worded

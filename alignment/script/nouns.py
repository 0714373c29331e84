"""Finding the nouns of a scenario's steps, each with its place in the step."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from itertools import pairwise
from typing import NamedTuple

from alignment.script.english.lexicon import Lexicon
from alignment.script.english.runs import ARTICLES, Run, is_content, split_runs
from loomcore.language.words import (
    CONJUNCTIONS,
    FUNCTION_WORDS,
    PREPOSITIONS,
    word_set,
)

# Unlike `split_words`, this keeps marks and apostrophes, which show where a phrase ends.
TOKEN = re.compile(r"\bl'|\w+(?:[-']\w+)*|[^\w\s]")
ONLY_ENGLISH = frozenset(("the", "and", "to", "of", "your", "with", "for", "up", "out", "get"))
MIN_SHARE_OF_ENGLISH_STEPS = 0.1
MIN_SHARE_AFTER_ARTICLE = 0.25
MIN_NAME_USES = 10
SUBJECT = "(subject)"

LIGHT_VERBS = word_set("get have do")
GIVING = word_set("give hand show pay tell")
FOREIGN_ARTICLES = word_set(
    """der die das den dem ein eine einen einem einer im zum zur ins beim vom
    le la les l' un une du des au aux  el los las una unos unas al del
    il lo gli uno nel nella sul sulla alla della  o os um uma do da na  de het een"""
)
"""The articles of German, French, Spanish, Italian, Portuguese and Dutch."""


class NounUse(NamedTuple):
    words: tuple[str, ...]
    """The noun after its modifiers: "post office". It is singular if the steps have that form."""
    form: str
    """The noun as it is written."""
    listed: bool = False
    """Whether "and", "or" or a comma joins it to the noun before."""
    verb: str = ""
    """The last verb before it, or SUBJECT."""
    preposition: str = ""
    has_article: bool = True


def is_english(texts: Collection[str]) -> bool:
    english = sum(not ONLY_ENGLISH.isdisjoint(text.lower().split()) for text in texts)
    return english >= MIN_SHARE_OF_ENGLISH_STEPS * len(texts)


def find_nouns(texts: Collection[str]) -> dict[str, list[NounUse]]:
    """Finds the nouns of each text. A language without articles gives none."""
    tokens = {text: TOKEN.findall(text.lower().replace("\u2019", "'")) for text in texts}
    return _english_nouns(tokens) if is_english(texts) else _nouns_after_articles(tokens)


def _english_nouns(tokens: Mapping[str, list[str]]) -> dict[str, list[NounUse]]:
    # "John pays": no verb starts most of a scenario's steps, so such a word is the actor's name.
    starts = Counter(words[0] for words in tokens.values() if words)
    names = {word for word, count in starts.items() if count > max(len(tokens) / 2, MIN_NAME_USES)}
    if actors := names - FUNCTION_WORDS:
        tokens = {t: ["she" if w in actors else w for w in words] for t, words in tokens.items()}
    content = set(filter(is_content, set[str]().union(*tokens.values())))
    runs = {text: split_runs(words, content) for text, words in tokens.items()}
    lexicon = Lexicon([run for some in runs.values() for run in some])
    return {text: _uses(some, lexicon) for text, some in runs.items()}


def _uses(runs: list[Run], lexicon: Lexicon) -> list[NounUse]:
    uses, verb, listed = [], "", False
    for run in runs:
        opener, before, words, after = run
        has_article = before in ARTICLES
        leading = opener if has_article else before
        preposition = leading if leading in PREPOSITIONS else ""
        if leading in LIGHT_VERBS or (preposition and opener in LIGHT_VERBS):
            verb = opener if opener in LIGHT_VERBS else before
        if (at := lexicon.place_of_verb(run)) is not None:
            if at and (subject := lexicon.phrase(words[:at])):
                uses.append(NounUse(*subject, False, SUBJECT, preposition, has_article))
            verb, words = words[at], words[at + 1 :]
            preposition, listed, has_article = "", False, False
        if verb in GIVING and words[1:] and lexicon.is_receiver(*words[:2]):
            if receiver := lexicon.phrase(words[:1]):
                uses.append(NounUse(*receiver, False, verb, "to", has_article))
            words = words[1:]
        if phrase := lexicon.phrase(words):
            uses.append(NounUse(*phrase, listed, verb, preposition, has_article))
        listed = phrase is not None and after in CONJUNCTIONS
    return uses


def _nouns_after_articles(tokens: Mapping[str, list[str]]) -> dict[str, list[NounUse]]:
    uses = Counter(word for words in tokens.values() for word in words)
    marked = Counter(
        word
        for words in tokens.values()
        for article, word in pairwise(words)
        if article in FOREIGN_ARTICLES and word not in FOREIGN_ARTICLES and word[0].isalpha()
    )
    nouns = {word for word in marked if marked[word] >= MIN_SHARE_AFTER_ARTICLE * uses[word]}
    return {
        text: [NounUse((word,), word) for word in words if word in nouns]
        for text, words in tokens.items()
    }

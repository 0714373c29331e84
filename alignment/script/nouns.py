"""Finding the nouns of a scenario's steps, each with its place in the step."""

import re
from collections import Counter
from collections.abc import Collection, Mapping

from alignment.script.english.lexicon import Lexicon
from alignment.script.english.runs import ARTICLES, Run, is_content, split_runs
from alignment.script.noun_use import NounUse
from alignment.script.other_nouns import possible_nouns
from loomcore.language.languages import ENGLISH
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
MIN_NAME_USES = 10
SUBJECT = "(subject)"

LIGHT_VERBS = word_set("get have do")
GIVING = word_set("give hand show pay tell")


def find_nouns(texts: Collection[str], language: str = ENGLISH) -> dict[str, list[NounUse]]:
    """Finds the nouns of each text, or beyond English the words that may be nouns."""
    if language != ENGLISH:
        return possible_nouns(texts, language)
    # "English" is also what steps count as when nothing tells their language.
    english = sum(not ONLY_ENGLISH.isdisjoint(text.lower().split()) for text in texts)
    if english < MIN_SHARE_OF_ENGLISH_STEPS * len(texts):
        return {text: [] for text in texts}
    return _english_nouns({x: TOKEN.findall(x.lower().replace("\u2019", "'")) for x in texts})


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

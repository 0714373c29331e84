"""Finding the nouns of a scenario's steps without a tagger.

One step can't tell "water the tree" from "tree water", but a scenario's steps together can: some
writer puts an article before most nouns, and starts a step with most verbs.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from loomcore.language.words import (
    CONJUNCTIONS,
    DETERMINERS,
    FUNCTION_WORDS,
    VERB_OPENERS,
    word_set,
)

# Unlike `split_words`, this keeps marks and apostrophes, which show where a phrase ends.
TOKEN = re.compile(r"\bl'|\w+(?:[-']\w+)*|[^\w\s]")
CLAUSE_MARKS = frozenset(("", ".", ";", ":", "!", "?", "(", ")", "-"))
NOUNLESS_ENDING = re.compile(r".{3,}(?:ly|ed|ing|ful|able)")
ONLY_ENGLISH = frozenset(("the", "and", "to", "of", "your", "with", "for", "up", "out", "get"))
MIN_SHARE_OF_ENGLISH_STEPS = 0.1
MIN_SHARE_AFTER_ARTICLE = 0.25
MAX_VERB_USES_FOR_EACH_NOUN_USE = 15
MIN_NAME_USES = 10
CLAUSE_OPENERS = word_set(
    "let lets letting have make watch sure until till when once if while after before as so that"
) | {"", ".", ",", "and", "then"}
"""A subject and its verb may follow these words."""
NO_PARTICIPANTS = word_set(
    """second minute min hour day week time moment bit lot little couple amount number kind type
    sort way thing stuff piece part rest side top bottom front middle end edge size degree turn
    process need look try good best new old hot cold warm cool dry wet clean dirty full empty
    ready sure necessary possible available free open shut tight smooth high low correct proper
    wrong appropriate small medium large big deep wide flat soft hard dark black white silent safe
    still asleep online upstairs downstairs longer done"""
)
"""These are measures, placeholders and states, which stand where nouns do."""
FOREIGN_ARTICLES = word_set(
    """der die das den dem ein eine einen einem einer im zum zur ins beim vom
    le la les l' un une du des au aux  el los las una unos unas al del
    il lo gli uno nel nella sul sulla alla della  o os um uma do da na  de het een"""
)
"""The articles of German, French, Spanish, Italian, Portuguese and Dutch."""


class NounUse(NamedTuple):
    noun: str
    """The word in the singular, where the scenario's steps have that form."""
    word: str
    modifier: str
    """The word before it in its phrase: "post" for "the post office"."""
    listed: bool
    """Whether "and", "or" or a comma joins it to the noun before."""


class Run(NamedTuple):
    """Content words in a row, between two function words or marks."""

    opener: str
    """The token that precedes `before`."""
    before: str
    words: tuple[str, ...]
    after: str


def find_nouns(texts: Collection[str]) -> dict[str, list[NounUse]]:
    """Finds the nouns of each text. A language without articles gives none."""
    tokens = {text: TOKEN.findall(text.lower().replace("\u2019", "'")) for text in texts}
    english = sum(not ONLY_ENGLISH.isdisjoint(words) for words in tokens.values())
    if english >= MIN_SHARE_OF_ENGLISH_STEPS * len(tokens):
        return _english_nouns(tokens)
    return _nouns_after_articles(tokens)


def _english_nouns(tokens: Mapping[str, list[str]]) -> dict[str, list[NounUse]]:
    # "John pays": no verb starts most of a scenario's steps, so such a word is the actor's name.
    starts = Counter(words[0] for words in tokens.values() if words)
    names = {word for word, count in starts.items() if count > max(len(tokens) / 2, MIN_NAME_USES)}
    actors = dict.fromkeys(names - FUNCTION_WORDS, "she")
    runs = {text: list(_runs([actors.get(w, w) for w in words])) for text, words in tokens.items()}
    lexicon = Lexicon([run for some in runs.values() for run in some])
    return {text: list(lexicon.nouns(some)) for text, some in runs.items()}


def _runs(tokens: list[str]) -> Iterator[Run]:
    padded = ["", "", *tokens, ""]
    start = 2
    for end, token in enumerate(padded[2:], 2):
        if token[:1].isalpha() and token not in FUNCTION_WORDS and "'" not in token:
            continue
        if end > start:
            opener, before = padded[start - 2 : start]
            possessive = before.endswith("'s") and before[:-2] not in FUNCTION_WORDS
            yield Run(opener, "the" if possessive else before, tuple(padded[start:end]), token)
        start = end + 1


class Lexicon:
    """What a scenario's steps show about each word's class."""

    def __init__(self, runs: list[Run]) -> None:
        vocabulary = {word for run in runs for word in run.words}
        singular = self._singular = {word: _singular(word, vocabulary) for word in vocabulary}
        self._as_verb = Counter(word for run in runs for word in _sure_verbs(run))
        self._as_noun = Counter(singular[word] for run in runs for word in _sure_nouns(run))
        self._nouns = {
            word
            for word in vocabulary
            if self._as_noun[singular[word]] * MAX_VERB_USES_FOR_EACH_NOUN_USE > self._as_verb[word]
        }

    def nouns(self, runs: list[Run]) -> Iterator[NounUse]:
        follows_a_noun = False
        for run in runs:
            phrase = self._noun_phrase(run)
            found = bool(phrase) and self._singular[phrase[-1]] not in NO_PARTICIPANTS
            if found:
                modifier, word = ("", *phrase)[-2:]
                yield NounUse(self._singular[word], word, modifier, follows_a_noun)
            follows_a_noun = found and run.after in CONJUNCTIONS

    def _noun_phrase(self, run: Run) -> tuple[str, ...]:
        words = run.words[1:] if self._starts_with_verb(run) else run.words
        for end in range(len(words), 0, -1):
            if words[end - 1] in self._nouns:
                return words[:end]
        return words if words and self._is_bare_object(run) else ()

    def _starts_with_verb(self, run: Run) -> bool:
        first = run.words[0]
        if run.before in CLAUSE_MARKS or run.before in VERB_OPENERS:
            return True
        if run.before in CONJUNCTIONS or run.before == "to":
            mostly_verb = self._as_verb[first] > 2 * self._as_noun[self._singular[first]]
            return mostly_verb or run.after in DETERMINERS
        return False

    def _is_bare_object(self, run: Run) -> bool:
        """Whether the run ends with a noun that never has an article, as "add milk" does."""
        last = run.words[-1]
        if len(run.words) < 2 or run.words[0] in self._nouns:
            return False
        return not self._as_verb[last] and not NOUNLESS_ENDING.fullmatch(last)


def _sure_verbs(run: Run) -> Iterator[str]:
    if run.before == "" or run.before in VERB_OPENERS:
        yield run.words[0]
    elif run.after in DETERMINERS and run.before not in DETERMINERS:
        yield run.words[-1]


def _sure_nouns(run: Run) -> Iterator[str]:
    last, alone = run.words[-1], len(run.words) == 1
    if run.before in DETERMINERS and alone:
        yield last
    elif NOUNLESS_ENDING.fullmatch(last) or run.after in DETERMINERS:
        return
    elif run.before in DETERMINERS:
        # In "let the water boil" the run ends with a verb.
        if run.opener not in CLAUSE_OPENERS:
            yield last
    elif run.before in ("of", "with") or (alone and run.before == "," and run.after == ","):
        yield last


def _singular(word: str, vocabulary: Collection[str]) -> str:
    for plural, singular in (("ies", "y"), ("s", ""), ("es", "")):
        stem = word.removesuffix(plural) + singular
        if word.endswith(plural) and (stem in vocabulary or stem in NO_PARTICIPANTS):
            return stem
    return word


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
        text: [NounUse(word, word, "", listed=False) for word in words if word in nouns]
        for text, words in tokens.items()
    }

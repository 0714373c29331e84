"""Finding the nouns of a scenario's steps without a tagger.

One step can't tell "water the tree" from "tree water", but a scenario's steps together can: some
writer puts an article before most nouns, and starts a step with most verbs. The dictionary decides
where they say little.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from alignment.script.dictionary import WordClasses, load_dictionary
from loomcore.language.words import (
    CONJUNCTIONS,
    DETERMINERS,
    FUNCTION_WORDS,
    PREPOSITIONS,
    VERB_OPENERS,
    word_set,
)

# Unlike `split_words`, this keeps marks and apostrophes, which show where a phrase ends.
TOKEN = re.compile(r"\bl'|\w+(?:[-']\w+)*|[^\w\s]")
NOUNLESS_ENDING = re.compile(r".{3,}(?:ly|ed|ing|ful|able)")
ONLY_ENGLISH = frozenset(("the", "and", "to", "of", "your", "with", "for", "up", "out", "get"))
MIN_SHARE_OF_ENGLISH_STEPS = 0.1
MIN_SHARE_AFTER_ARTICLE = 0.25
MIN_NAME_USES = 10
MAX_MODIFIERS = 2
SUBJECT = "(subject)"

CLAUSE_MARKS = frozenset(("", ".", ";", ":", "!", "?", "(", ")", "-"))
BEFORE_A_VERB = CLAUSE_MARKS | VERB_OPENERS
CLAUSE_OPENERS = word_set(
    "let lets letting have make watch sure until till when once if while after before as so that"
) | {"", ".", ",", "and", "then"}
"""A subject and its verb may follow these words."""
ARTICLES = DETERMINERS | word_set("this these those")
BEFORE_A_NOUN = word_set("of with in into on from for at")
LIGHT_VERBS = word_set("get have do")
CLOSED_WORDS = FUNCTION_WORDS - {"home"} | {"let's"}
CONTENT_WORDS_TOO = word_set("back can fast")
NO_PARTICIPANTS = word_set(
    """second minute min hour day week moment bit lot little couple kind sort way turn process
    need use look try good best new old hot cold warm cool dry wet clean dirty full empty
    ready sure necessary possible available free open shut tight smooth high low correct proper
    wrong appropriate small medium large big deep wide soft hard dark black white silent safe
    still asleep online upstairs downstairs longer done"""
)
"""These are measures, placeholders and states, which stand where nouns do."""
NO_MODIFIERS = NO_PARTICIPANTS | word_set(
    "size favorite favourite excess extra remaining matching missing particular"
)
"""These say which one is meant, and make no new noun."""
FOREIGN_ARTICLES = word_set(
    """der die das den dem ein eine einen einem einer im zum zur ins beim vom
    le la les l' un une du des au aux  el los las una unos unas al del
    il lo gli uno nel nella sul sulla alla della  o os um uma do da na  de het een"""
)
"""The articles of German, French, Spanish, Italian, Portuguese and Dutch."""

# A word's class in a scenario is a vote, in which a use that can only be a noun counts once.
VOTES_OF_DICTIONARY, VOTES_OF_VERB_USE = 2.0, 0.3
UNKNOWN_WORD, UNKNOWN_INFLECTION = WordClasses(0.8, 0.1), WordClasses(0.0, 0.5)
MIN_SHARE_AS_NOUN, MIN_SHARE_AFTER_NOUN, MIN_SHARE_AS_MODIFIER = 0.12, 0.25, 0.3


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


class Run(NamedTuple):
    """Content words in a row, between two function words or marks."""

    opener: str
    """The token that precedes `before`."""
    before: str
    words: tuple[str, ...]
    after: str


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
    content = set(filter(_is_content, set[str]().union(*tokens.values())))
    runs = {text: _runs(words, content) for text, words in tokens.items()}
    lexicon = Lexicon([run for some in runs.values() for run in some])
    return {text: lexicon.nouns(some) for text, some in runs.items()}


def _is_content(token: str) -> bool:
    word = token.removesuffix("'s")
    return token[0].isalpha() and "'" not in word and CLOSED_WORDS.isdisjoint((word, token))


def _runs(tokens: list[str], content: set[str]) -> list[Run]:
    padded, runs, start = ["", "", *tokens, ""], [], 2
    for end, token in enumerate(padded[2:], 2):
        if token in content or (token in CONTENT_WORDS_TOO and _is_in_phrase(padded, end)):
            continue
        if end > start:
            runs.append(Run(padded[start - 2], padded[start - 1], tuple(padded[start:end]), token))
        start = end + 1
    return runs


def _is_in_phrase(tokens: list[str], at: int) -> bool:
    """Whether a function word is used as in "the back", "trash can" or "fast food"."""
    before, word, after = tokens[at - 1 : at + 2]
    if before in DETERMINERS:
        return before != "her"
    pair = (before, word) if word == "can" else (word, after)
    return word != "back" and load_dictionary().has_compound(*pair)


class Lexicon:
    """What the dictionary and a scenario's steps show about each word's class."""

    def __init__(self, runs: list[Run]) -> None:
        vocabulary = {word for run in runs for word in run.words}
        self._has_compound = load_dictionary().has_compound
        self._usual = {word: usual_classes(word) for word in vocabulary}
        self._singular = {word: _singular(word, vocabulary) for word in vocabulary}
        as_verb = Counter(map(_sure_verb, runs))
        as_noun = Counter(map(self._singular.get, map(_sure_noun, runs)))
        self._noun, self._verb = dict[str, float](), dict[str, float]()
        for word, usual in self._usual.items():
            # "The usual" doesn't make a noun of a word that the dictionary has as none.
            nouns = as_noun[self._singular[word]] * min(1, 0.05 + 5 * usual.noun)
            verbs = as_verb[word] * VOTES_OF_VERB_USE
            votes = nouns + verbs + VOTES_OF_DICTIONARY
            self._noun[word] = (nouns + VOTES_OF_DICTIONARY * usual.noun) / votes
            self._verb[word] = (verbs + VOTES_OF_DICTIONARY * usual.verb) / votes
        self._phrases: dict[tuple[str, ...], tuple[tuple[str, ...], str] | None] = {}

    def nouns(self, runs: list[Run]) -> list[NounUse]:
        uses, verb, listed = [], "", False
        for run in runs:
            opener, before, words, after = run
            has_article = before in ARTICLES
            leading = opener if has_article else before
            preposition = leading if leading in PREPOSITIONS else ""
            if leading in LIGHT_VERBS or (preposition and opener in LIGHT_VERBS):
                verb = opener if opener in LIGHT_VERBS else before
            if (at := self._place_of_verb(run)) is not None:
                if at and (subject := self._phrase(words[:at])):
                    uses.append(NounUse(*subject, False, SUBJECT, preposition, has_article))
                verb, words = words[at], words[at + 1 :]
                preposition, listed, has_article = "", False, False
            if phrase := self._phrase(words):
                uses.append(NounUse(*phrase, listed, verb, preposition, has_article))
            listed = phrase is not None and after in CONJUNCTIONS
        return uses

    def _place_of_verb(self, run: Run) -> int | None:
        opener, before, words, _ = run
        if self._starts_with_verb(run):
            return 0
        if before in BEFORE_A_VERB or (opener if before in ARTICLES else before) in CLAUSE_OPENERS:
            for at in range(1, len(words)):
                is_verb = self._verb[words[at]] > 0.5 and not words[at].endswith("ing")
                if is_verb and self._noun[words[at - 1]] > 0.5:
                    return at
        return None

    def _starts_with_verb(self, run: Run) -> bool:
        first, *others = run.words
        if run.before in BEFORE_A_VERB:
            usual = self._usual[first]
            return usual.verb > 0 or usual.noun <= 0.5
        if run.before not in CONJUNCTIONS and run.before != "to":
            return False
        if not others:
            return run.after in ARTICLES or self._verb[first] > 0.5
        is_modifier = first.endswith("ing") or self._has_compound(first, others[0])
        return self._verb[first] > 0.5 and not is_modifier

    def _phrase(self, words: tuple[str, ...]) -> tuple[tuple[str, ...], str] | None:
        """The last noun among these words: its `words` and `form`."""
        if words not in self._phrases:
            self._phrases[words] = self._find_phrase(words)
        return self._phrases[words]

    def _find_phrase(self, words: tuple[str, ...]) -> tuple[tuple[str, ...], str] | None:
        head = next((at for at in reversed(range(len(words))) if self._is_head(words, at)), None)
        if head is None or (noun := self._singular[words[head]]) in NO_PARTICIPANTS:
            return None
        start = head
        while start > max(0, head - MAX_MODIFIERS) and self._modifies(
            *words[start - 1 : start + 1]
        ):
            start -= 1
        return (*words[start:head], noun), words[head]

    def _is_head(self, words: tuple[str, ...], at: int) -> bool:
        word, before = words[at], words[at - 1] if at else ""
        if len(word) < 2 or word.endswith("'s"):
            return False
        if not before or self._noun[before] < 0.5:
            return self._noun[word] >= MIN_SHARE_AS_NOUN or self._has_compound(before, word)
        # In "lay the shirt flat" the noun has ended.
        is_state = word in NO_PARTICIPANTS or self._noun[word] < MIN_SHARE_AFTER_NOUN
        return not is_state or self._has_compound(before, word)

    def _modifies(self, word: str, following: str) -> bool:
        if self._has_compound(word, following):
            return True
        is_noun = self._usual[word].noun >= MIN_SHARE_AS_MODIFIER or self._noun[word] > 0.5
        return (is_noun or word.endswith(("ing", "'s"))) and word not in NO_MODIFIERS


def usual_classes(word: str) -> WordClasses:
    if classes := load_dictionary().classes(word):
        return classes
    return UNKNOWN_INFLECTION if NOUNLESS_ENDING.fullmatch(word) else UNKNOWN_WORD


def _sure_verb(run: Run) -> str:
    if run.before == "" or run.before in VERB_OPENERS:
        return run.words[0]
    return run.words[-1] if run.after in DETERMINERS and run.before not in DETERMINERS else ""


def _sure_noun(run: Run) -> str:
    opener, before, words, after = run
    if before in DETERMINERS:
        if len(words) == 1:
            return words[0]
        # In "let the water boil" the run ends with a verb.
        is_sure = opener not in CLAUSE_OPENERS
    else:
        is_sure = before in BEFORE_A_NOUN or (before == after == "," and len(words) == 1)
    is_sure = is_sure and after not in DETERMINERS and not NOUNLESS_ENDING.fullmatch(words[-1])
    return words[-1] if is_sure else ""


def _singular(word: str, vocabulary: Collection[str]) -> str:
    for stem in _stems(word) if word.endswith("s") else ():
        is_known = stem in vocabulary or stem in NO_PARTICIPANTS
        if is_known and load_dictionary().is_plural_of(word, stem):
            return stem
    return word


def _stems(word: str) -> Iterator[str]:
    for plural, singular in (("ies", "y"), ("s", ""), ("es", "")):
        if word.endswith(plural):
            yield word.removesuffix(plural) + singular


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

"""The class of each word in a scenario, and the verb and noun phrase of a run.

One step can't tell "water the tree" from "tree water", but a scenario's steps together can: some
writer puts an article before most nouns, and starts a step with most verbs. The dictionary decides
where they say little.
"""

from collections import Counter
from collections.abc import Collection
from itertools import pairwise

from alignment.script.english.dictionary import WordClasses, load_dictionary, singulars
from alignment.script.english.runs import (
    ARTICLES,
    BEFORE_A_VERB,
    CLAUSE_OPENERS,
    NOUNLESS_ENDING,
    Run,
    sure_noun,
    sure_verb,
)
from loomcore.language.words import CONJUNCTIONS, DETERMINERS, word_set

MAX_MODIFIERS = 2
BEFORE_A_GERUND = word_set("while before after by when without until start begin finish keep stop")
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

# A word's class in a scenario is a vote, in which a use that can only be a noun counts once.
VOTES_OF_DICTIONARY, VOTES_OF_VERB_USE = 2.0, 0.3
UNKNOWN_WORD, UNKNOWN_INFLECTION = WordClasses(0.8, 0.1), WordClasses(0.0, 0.5)
MIN_SHARE_AS_NOUN, MIN_SHARE_AFTER_NOUN, MIN_SHARE_AS_MODIFIER = 0.12, 0.25, 0.3
MOSTLY_VERB, MIN_VERB_USES = 0.65, 2


class Lexicon:
    """What the dictionary and a scenario's steps show about each word's class."""

    def __init__(self, runs: list[Run]) -> None:
        vocabulary = {word for run in runs for word in run.words}
        self._has_compound = load_dictionary().has_compound
        self._usual = {word: usual_classes(word) for word in vocabulary}
        self._singular = {word: _singular(word, vocabulary) for word in vocabulary}
        as_verb = self._as_verb = Counter(map(sure_verb, runs))
        self._after_articles = {
            pair for run in runs if run.before in DETERMINERS for pair in pairwise(run.words)
        }
        as_noun = Counter(map(self._singular.get, map(sure_noun, runs)))
        self._noun, self._verb = dict[str, float](), dict[str, float]()
        for word, usual in self._usual.items():
            # "The usual" doesn't make a noun of a word that the dictionary has as none.
            nouns = as_noun[self._singular[word]] * min(1, 0.05 + 5 * usual.noun)
            verbs = as_verb[word] * VOTES_OF_VERB_USE
            votes = nouns + verbs + VOTES_OF_DICTIONARY
            self._noun[word] = (nouns + VOTES_OF_DICTIONARY * usual.noun) / votes
            self._verb[word] = (verbs + VOTES_OF_DICTIONARY * usual.verb) / votes
        self._phrases: dict[tuple[str, ...], tuple[tuple[str, ...], str] | None] = {}

    def place_of_verb(self, run: Run) -> int | None:
        opener, before, words, after = run
        if self._starts_with_verb(run):
            return 1 if words[0] in BEFORE_A_GERUND and _is_gerund(words[1:2]) else 0
        if before in BEFORE_A_VERB or (opener if before in ARTICLES else before) in CLAUSE_OPENERS:
            for at in range(1, len(words)):
                has_object = at + 1 < len(words) or after in ARTICLES
                may_be_subject = self._noun[words[at - 1]] >= MIN_SHARE_AS_MODIFIER
                if may_be_subject and self._follows_subject(words[at], has_object):
                    return at
        return None

    def is_receiver(self, word: str, following: str) -> bool:
        """As in "hand cashier coupons"."""
        is_person = load_dictionary().is_person(word) and not word.endswith("'s")
        return is_person and not self._has_compound(word, following)

    def _follows_subject(self, word: str, has_object: bool) -> bool:
        if has_object and word.endswith("s"):
            return self._usual[word].verb > 0 and not word.endswith("ss")
        is_verb = self._verb[word] > 0.5 or self._usual[word].verb > MOSTLY_VERB
        return is_verb and not word.endswith("ing")

    def _starts_with_verb(self, run: Run) -> bool:
        first, *others = run.words
        if run.before in BEFORE_A_VERB:
            usual = self._usual[first]
            return (usual.verb > 0 or usual.noun <= 0.5) and not self._opens_with_person(run)
        if run.before in BEFORE_A_GERUND and _is_gerund(run.words[:1]):
            return True
        if run.before not in CONJUNCTIONS and run.before != "to":
            return False
        if not others:
            return run.after in ARTICLES or self._verb[first] > 0.5
        # "Pump" is mostly a noun, but nobody writes "the pump gas".
        is_verb = self._verb[first] > 0.5 or self._as_verb[first] >= MIN_VERB_USES
        return is_verb and not self._are_one_phrase(first, others[0])

    def _opens_with_person(self, run: Run) -> bool:
        """As "nurse takes a sample" does, and "cook eggs" doesn't."""
        first, second = (*run.words, "")[:2]
        is_verb = second.endswith("s") and self._usual[second].verb > MOSTLY_VERB
        return is_verb and load_dictionary().is_person(first)

    def _are_one_phrase(self, word: str, following: str) -> bool:
        return (word, following) in self._after_articles or self._has_compound(word, following)

    def phrase(self, words: tuple[str, ...]) -> tuple[tuple[str, ...], str] | None:
        """The last noun among these words: its `words` and `form`."""
        if words not in self._phrases:
            self._phrases[words] = self._find_phrase(words)
        return self._phrases[words]

    def _find_phrase(self, words: tuple[str, ...]) -> tuple[tuple[str, ...], str] | None:
        head = next((at for at in reversed(range(len(words))) if self._is_head(words, at)), None)
        if head is None or (noun := self._singular[words[head]]) in NO_PARTICIPANTS:
            return None
        start, earliest = head, max(0, head - MAX_MODIFIERS)
        while start > earliest and self._modifies(words[start - 1], words[start]):
            start -= 1
        return (*words[start:head], noun), words[head]

    def _is_head(self, words: tuple[str, ...], at: int) -> bool:
        word, before = words[at], words[at - 1] if at else ""
        if len(word) < 2 or word.endswith("'s"):
            return False
        if not before or self._noun[before] < 0.5:
            return self._noun[word] >= MIN_SHARE_AS_NOUN or self._has_compound(before, word)
        # In "lay the shirt flat" the noun has ended.
        is_adjective = word in NO_PARTICIPANTS or sum(self._usual[word]) < MIN_SHARE_AFTER_NOUN
        is_state = is_adjective or self._noun[word] < MIN_SHARE_AFTER_NOUN
        return not is_state or self._has_compound(before, word)

    def _modifies(self, word: str, following: str) -> bool:
        if self._has_compound(word, following):
            return True
        if word in NO_MODIFIERS or self._singular[word] != word:
            return False
        if word.endswith("ing"):
            return self._usual[word].noun > 0 or self._are_one_phrase(word, following)
        is_noun = self._usual[word].noun >= MIN_SHARE_AS_MODIFIER or self._noun[word] > 0.5
        return (is_noun and self._verb[word] < MOSTLY_VERB) or word.endswith("'s")


def usual_classes(word: str) -> WordClasses:
    if classes := load_dictionary().classes(word):
        return classes
    return UNKNOWN_INFLECTION if NOUNLESS_ENDING.fullmatch(word) else UNKNOWN_WORD


def _is_gerund(words: tuple[str, ...]) -> bool:
    return bool(words) and words[0].endswith("ing")


def _singular(word: str, vocabulary: Collection[str]) -> str:
    for stem in singulars(word):
        is_known = stem in vocabulary or stem in NO_PARTICIPANTS
        if is_known and load_dictionary().is_plural_of(word, stem):
            return stem
    return word

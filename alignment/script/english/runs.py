"""Cutting a step into runs of content words, and what a run's place shows about its words."""

import re
from typing import NamedTuple

from alignment.script.english.dictionary import load_dictionary
from loomcore.language.words import DETERMINERS, FUNCTION_WORDS, VERB_OPENERS, word_set

NOUNLESS_ENDING = re.compile(r".{3,}(?:ly|ed|ing|ful|able)")
CLAUSE_MARKS = frozenset(("", ".", ";", ":", "!", "?", "(", ")", "-"))
BEFORE_A_VERB = CLAUSE_MARKS | VERB_OPENERS
CLAUSE_OPENERS = word_set(
    "let lets letting have make watch sure until till when once if while after before as so that"
) | {"", ".", ",", "and", "then"}
"""A subject and its verb may follow these words."""
ARTICLES = DETERMINERS | word_set("this these those")
BEFORE_A_NOUN = word_set("of with in into on from for at")
CLOSED_WORDS = FUNCTION_WORDS | {"let's"}
CONTENT_WORDS_TOO = word_set("back can fast home")


class Run(NamedTuple):
    """Content words in a row, between two function words or marks."""

    opener: str
    """The token that precedes `before`."""
    before: str
    words: tuple[str, ...]
    after: str


def is_content(token: str) -> bool:
    word = token.removesuffix("'s")
    return token[0].isalpha() and "'" not in word and CLOSED_WORDS.isdisjoint((word, token))


def split_runs(tokens: list[str], content: set[str]) -> list[Run]:
    padded, runs, start = ["", "", *tokens, ""], [], 2
    for end, token in enumerate(padded[2:], 2):
        if token in content or (token in CONTENT_WORDS_TOO and _is_in_phrase(padded, end, start)):
            continue
        if end > start:
            runs.append(Run(padded[start - 2], padded[start - 1], tuple(padded[start:end]), token))
        start = end + 1
    return runs


def _is_in_phrase(tokens: list[str], at: int, start: int) -> bool:
    """Whether a function word is used as in "the back", "trash can", "fast food" or "go home"."""
    before, word, after = tokens[at - 1 : at + 2]
    if before in DETERMINERS:
        return before != "her"
    if word == "home" and (at == start or (at == start + 1 and tokens[at - 2] in BEFORE_A_VERB)):
        return True
    pair = (word, after) if word == "fast" else (before, word)
    return word != "back" and load_dictionary().has_compound(*pair)


def sure_verb(run: Run) -> str:
    if run.before == "" or run.before in VERB_OPENERS:
        return run.words[0]
    return run.words[-1] if run.after in DETERMINERS and run.before not in DETERMINERS else ""


def sure_noun(run: Run) -> str:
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

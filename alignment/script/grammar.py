"""A little grammar of languages other than English, and telling who wrote in which."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from loomcore.language.languages import ENGLISH, SEVERAL, base_of, language_of
from loomcore.language.words import (
    HAN,
    HIRAGANA,
    characters,
    folded_words,
    is_unspaced,
    letter_runs,
    word_set,
)

VERB_LAST = word_set(
    "am az bn eu fa gu hi ja ka kk kn ko ky ml mn mr my ne pa ps si ta te tr ur uz"
)
VERB_FIRST_OR_LAST = word_set("af de lb nl")
"""An order opens with its verb, and an infinitive closes with it."""
ARTICLES = {
    "ca": word_set("el la els les l un una al del"),
    "de": word_set("der die das den dem ein eine einen einem einer im zum zur ins beim vom am"),
    "el": word_set("ο η το οι τα τον την τη τους τις του της ένα μια στο στη στην στον στα"),  # noqa: RUF001
    "es": word_set("el la los las un una unos unas al del tu su"),
    "fr": word_set("le la les l un une du des au aux son sa ses votre vos"),
    "hu": word_set("a az egy"),
    "it": word_set("il lo la l i gli le un uno una al allo alla nel nella sul sulla del della dal"),
    "nl": word_set("de het een"),
    "pt": word_set("o a os as um uma do da na no ao à"),
}


def languages_of(steps: Iterable[tuple[str, str]], language: str) -> dict[str, str]:
    """The language of each sequence, given each step's sequence and text, and that of them all.

    In a mix, a sequence too short to tell goes with those that share most of its words.
    """
    if language != SEVERAL:
        return dict.fromkeys((sequence for sequence, _ in steps), base_of(language))
    parts = defaultdict(list)
    for sequence, text in sorted(steps):
        parts[sequence].append(text)
    texts = {sequence: " ".join(some) for sequence, some in parts.items()}
    known = {one: base_of(found) for one, text in texts.items() if (found := language_of(text))}
    vocabularies = {one: set[str]() for one in by_use(known) or [ENGLISH]}
    for sequence, one in known.items():
        vocabularies[one].update(folded_words(texts[sequence]))

    def likeliest(text: str) -> str:
        words = set(folded_words(text))
        return max(vocabularies, key=lambda one: len(words & vocabularies[one]))

    return {sequence: known.get(sequence) or likeliest(text) for sequence, text in texts.items()}


def by_use(languages: Mapping[str, str]) -> list[str]:
    """The languages of some sequences, that of the most first. English wins a tie."""
    counts = Counter(languages.values())
    return sorted(counts, key=lambda one: (-counts[one], one != ENGLISH, one))


def single_words(text: str) -> list[str]:
    """Its `folded_words` without the pairs of Chinese and Japanese, so that they are as many."""
    if not re.search(f"[{HAN}{HIRAGANA}]", text):
        return folded_words(text)
    runs = letter_runs(text.casefold())
    return [word for run in runs for word in (characters(run) if is_unspaced(run) else [run])]


def content_words(text: str, language: str) -> list[str]:
    """Its `single_words` without articles and Japanese endings, from the end that has its verb."""
    articles = ARTICLES.get(language, ())
    words = [w for w in single_words(text) if w not in articles and not _is_hiragana(w[0])]
    return words[::-1] if language in VERB_LAST else words


def _is_hiragana(letter: str) -> bool:
    return HIRAGANA[0] <= letter <= HIRAGANA[-1]

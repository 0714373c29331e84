"""Splitting a text into words, and the closed word classes of English."""

import re
from functools import cache, lru_cache
from itertools import pairwise
from unicodedata import category, east_asian_width

WORD = re.compile(r"\w+")
LETTERS = re.compile(r"[^\W\d_]+")

HAN = "\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
HIRAGANA = "\u3041-\u3096\u309d\u309e"
KATAKANA = "\u30a1-\u30fa\u30fc-\u30fe\u31f0-\u31ff\uff66-\uff9f"
SOUTHEAST_ASIAN = "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ecd\u1000-\u103f\u1780-\u17d3"
"""The letters of Thai, Lao, Burmese and Khmer."""
UNSPACED = HAN + HIRAGANA + KATAKANA + SOUTHEAST_ASIAN
"""The letters of the scripts that put no spaces between words, as ranges for a pattern."""
WORDS_PER_LETTER = {HAN: 0.65, HIRAGANA: 0.4, KATAKANA: 0.3, SOUTHEAST_ASIAN: 0.23}
"""About how many words of an English translation each letter stands for."""
_BEYOND_LATIN = re.compile("[^\0-\u02ff\u2010-\u2030]")


def split_words(text: str) -> list[str]:
    """The runs of letters, digits and underscores in a text, in any script.

    Exported names and shipped weights depend on this rule, so a change needs their migration.
    """
    return WORD.findall(text)


def folded_words(text: str) -> list[str]:
    """A text's words with their case folded, for comparing texts. Each is a part of the text.

    Where no spaces part the words, the characters and each two in a row stand for them.
    """
    if not _BEYOND_LATIN.search(text := text.casefold()):
        return split_words(text)
    return [word for run in letter_runs(text) for word in _words_of_run(run)]


def count_words(text: str) -> int:
    """How long a text is. A script without spaces counts about as its English translation."""
    if not is_unspaced(text):
        return len(text.split())
    spaced = sum(not is_unspaced(run) for run in letter_runs(text))
    rest = (share * len(re.findall(f"[{some}]", text)) for some, share in WORDS_PER_LETTER.items())
    return max(round(spaced + sum(rest)), 1)


def columns(text: str) -> int:
    """How wide a text is, in Latin letters. A Chinese character or an emoji is as wide as two."""
    if text.isascii():
        return len(text)
    return sum(1 + (east_asian_width(c) in "WF") for c in text if category(c) not in ("Mn", "Cf"))


def is_unspaced(text: str) -> bool:
    """Whether some of the text is in a script that puts no spaces between words."""
    return bool(_BEYOND_LATIN.search(text) and re.search(f"[{UNSPACED}]", text))


def has_words(text: str, words: str, ending: str = "") -> bool:
    """Whether they stand in the text, in any case, and not within others where spaces can tell.

    `ending` is a pattern for what may follow them.
    """
    whole, anywhere = _word_patterns(words, ending)
    return bool(whole.search(text) or (is_unspaced(text) and anywhere.search(text)))


@lru_cache(1024)
def _word_patterns(words: str, ending: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    pattern = r"\s+".join(map(re.escape, words.split()))
    whole = rf"(?<!\w){pattern}{ending}(?!\w)"
    anywhere = pattern if is_unspaced(words) else rf"(?<![a-z]){pattern}(?![a-z])"
    return re.compile(whole, re.IGNORECASE), re.compile(anywhere, re.IGNORECASE)


def letter_runs(text: str) -> list[str]:
    """The words with their combining marks, and each stretch of a script without spaces."""
    return _run_pattern().findall(text)


def characters(run: str) -> list[str]:
    """The pieces of an unspaced stretch within which no word ends.

    Katakana spell whole loan words, and Thai and Lao write some vowels beside their consonant.
    """
    return _character_pattern().findall(run)


def _words_of_run(run: str) -> list[str]:
    if not is_unspaced(run) or len(pieces := characters(run)) == 1:
        return [run]
    pairs = list(map("".join, pairwise(pieces)))
    if re.match(f"[{SOUTHEAST_ASIAN}]", run):  # A letter of an alphabet means nothing by itself.
        return pairs
    return [word for both in zip(pieces, pairs, strict=False) for word in both] + pieces[-1:]


@cache
def _run_pattern() -> re.Pattern[str]:
    """Made on first use, as English needs none of these and compiling takes a while."""
    return re.compile(rf"(?:[{UNSPACED}]{combining_mark()}*)+|{spaced_word()}")


@cache
def _character_pattern() -> re.Pattern[str]:
    before, after = "\u0e40-\u0e44\u0ec0-\u0ec4", "\u0e30\u0e32\u0e33\u0e45\u0eb0\u0eb2\u0eb3"
    loan_word = rf"(?:[{KATAKANA}]{combining_mark()}*)+"
    return re.compile(rf"{loan_word}|[{before}]?.(?:{combining_mark()}|[{after}])*")


def spaced_word() -> str:
    """A pattern for a word of a script with spaces."""
    return rf"(?:[^\W{UNSPACED}]{combining_mark()}*)+"


@cache
def combining_mark() -> str:
    """A pattern for a combining mark or a joiner, which `\\w` leaves out."""
    marks = (c for c in map(chr, range(0x300, 0xAC00)) if category(c).startswith("M"))
    return f"[{''.join(marks)}\u200c\u200d]"


def plain(text: str) -> str:
    """The text without capitals and full stops, which tell writers apart and not events."""
    return " ".join(text.lower().split()).rstrip(" .!。") or text


def letter_words(text: str) -> list[str]:
    """The runs of letters alone, so that "2cups" gives "cups"."""
    return LETTERS.findall(text)


def word_set(words: str) -> frozenset[str]:
    """The set of some words that are written with spaces between them."""
    return frozenset(words.split())


DETERMINERS = word_set("the a an your my his her its our their some any each every another")
PREPOSITIONS = word_set(
    """about above across after against along among around as at before behind below beneath beside
    between by down during for from in inside into like near of off on onto out outside over past
    per through throughout to toward towards under underneath up upon via with within without"""
)
CONJUNCTIONS = word_set("and or & / ,")
VERB_OPENERS = word_set(
    """i you he she we they who then first next now finally also just please not don't can could
    may might must shall should will would"""
)
"""These words stand before a verb."""
OTHER_FUNCTION_WORDS = word_set(
    """it them him me us this that these those there here what which where when whether why how
    whatever whichever whom yourself myself himself herself itself themselves ourselves oneself
    someone somebody something anyone anything everyone everything nothing somewhere else other
    others one ones two three four five six ten few several many much more most less all both half
    no enough same such own am is are was were be been being has have had do does did get gets got
    if unless until till while once since because so but than though again away apart aside ahead
    together back forth forward home too very well yet even ever almost already always never
    often soon later last right left far long early fast etc ok okay thanks goodbye hello bye either
    neither upright upside say says tells asks comes goes going arrives
    gives given"""
)
FUNCTION_WORDS = DETERMINERS | PREPOSITIONS | CONJUNCTIONS | VERB_OPENERS | OTHER_FUNCTION_WORDS

"""The words that may be nouns, in a language other than English, with what speaks for each."""

import re
from collections.abc import Collection, Iterator

from alignment.script.grammar import ARTICLES, VERB_FIRST_OR_LAST, VERB_LAST
from alignment.script.noun_use import NounUse
from alignment.script.segmentation import Segmenter
from loomcore.language.words import HAN, HIRAGANA, KATAKANA, is_unspaced, letter_runs

CLAUSE_END = re.compile("[,;:.!?()\u060c\u0964、。\uff01\uff08\uff09\uff0c\uff1b\uff1f]")
ATTACHED_ARTICLES = {"ar": re.compile("(?:[وبف]?ال|لل)(?=..)")}
PARTICLE = "(?:[をにがでへのとはもや]|から|まで)"
JAPANESE_WORD = (
    # 手続き and 飲み物 have the kana of their verb. The same in 電話して is a verb's ending.
    rf"(?P<marked>[おご]?[{HAN}{KATAKANA}]+(?:[いきぎちびみりえけげせめれ][{HAN}]*)??(?={PARTICLE})"
    rf"|(?:^|(?<=[をにでのと]))[{HIRAGANA}]{{2,4}}(?=を))"
    rf"|[{HAN}]{{2,}}|[{HAN}]*[{KATAKANA}]{{2,}}[{HAN}]*"
)
"""It is compiled on first use, as its wide ranges would slow every start."""

Word = tuple[str, bool]
"""A word, and whether it has the sign of a noun."""


def possible_nouns(texts: Collection[str], language: str) -> dict[str, list[NounUse]]:
    clauses = {text: list(map(letter_runs, CLAUSE_END.split(text))) for text in texts}
    runs = (run for some in clauses.values() for clause in some for run in clause)
    reader = Reader(language, Segmenter(filter(is_unspaced, () if language == "ja" else runs)))
    return {
        text: [use for clause in some for use in reader.uses(clause)]
        for text, some in clauses.items()
    }


class Reader:
    def __init__(self, language: str, segmenter: Segmenter) -> None:
        self._language, self._segmenter = language, segmenter
        self._articles = ARTICLES.get(language, frozenset())

    def uses(self, clause: list[str]) -> Iterator[NounUse]:
        words = list(self._words(clause))
        is_last = self._language in VERB_LAST
        ends = {len(words) - 1} if is_last else {0}
        ends |= {len(words) - 1} if self._language in VERB_FIRST_OR_LAST else set()
        for place, (word, is_marked) in enumerate(words):
            beside = place + 1 if is_last else place - 1
            if word[0].isalpha() and word not in self._articles:
                yield NounUse(
                    (word,),
                    word,
                    preposition=words[beside][0] if 0 <= beside < len(words) else "",
                    has_article=is_marked,
                    language=self._language,
                    in_place_of_verb=place in ends and not is_marked,
                    ends_phrase=place >= len(words) - 1 - (len(words) - 1 in ends),
                )

    def _words(self, clause: list[str]) -> Iterator[Word]:
        attached = ATTACHED_ARTICLES.get(self._language)
        # Every German step may open with a capital, but one that closes with its verb has a noun.
        opens_with_noun = bool(clause[1:]) and clause[-1].islower() and clause[-1].endswith("en")
        for before, run in zip(["", *clause], clause, strict=False):
            if not is_unspaced(run):
                has_capital = (
                    self._language == "de" and run.istitle() and (before or opens_with_noun)
                )
                has_article = before.lower() in self._articles or (attached and attached.match(run))
                yield run.lower(), bool(has_capital or has_article)
            elif self._language == "ja":
                found = re.finditer(JAPANESE_WORD, run)
                yield from ((one[0], bool(one["marked"])) for one in found)
            else:
                yield from ((word, False) for word in self._segmenter.words(run))

"""The steps that say to repeat others, beyond English. Patterns are compiled on first use."""

import re

from loomcore.language.words import count_words, is_unspaced

REPEAT = (
    r"wiederhol|\brép[éè]t|\brepit[aeo]\b|\brepet(?:ir|e|a)\b|\bripet[ie]|\bherhaal|\bherhalen"
    r"|\bpowt[óa]rz|\bповтор|\btekrarla|重复|重複|繰り返|반복|दोहरा|كرر|ทำซ้ำ"  # noqa: RUF001
)
REPEATED = (
    r"\d|\b(?:schritt|vorgang|bis\b|étape|jusqu|pas+[aoi]|proces|hasta|até\b|finché|stap|totdat"
    r"|krok|aż\b|шаг|пока\b|adım|kadar)"  # noqa: RUF001
    r"|步|直到|以上|手順|ステップ|まで|これを|단계|까지|चरण|तक|خطو|حتى|ขั้นตอน|จน"
)
SPAN = (
    r"(\d{1,3})\s*(?:[-\u2013~\u301c\uff5e到至aà]|bis|al|tot|do|по|から)\s*第?(\d{1,3})"
    r"(?!\d|\s*(?:-?mal|fois|veces|vezes|volte|keer|raz|раз|kez|[次遍回번]))"
)


def is_other_repetition(text: str) -> bool:
    """It has the verb alone, or with a number, "step" or "until", but not with "the order"."""
    if not re.search(REPEAT, text := text.lower()):
        return False
    return count_words(text) <= 1 + is_unspaced(text) or bool(re.search(REPEATED, text))


def other_span(text: str) -> re.Match[str] | None:
    """The numbers of the first and the last step to repeat."""
    return re.search(SPAN, text.lower())

"""Judging from cells whether people wrote steps in them, or ticked, rated or named something."""

import re
from collections import Counter
from collections.abc import Iterable

from acquisition.corpus.ids import names_a_person
from acquisition.formats.step_titles import Evidence, words_of

# Everyday verbs, without those that are more often things, such as "water", "milk" and "oil".
VERBS = frozenset(
    """
    add adjust allow answer apply approach arrange arrive ask attach bake begin blow board boil
    book borrow break brew bring browse brush buy call carry catch change check choose chop clean
    clear click climb close collect comb combine come confirm connect continue cook cool cover
    crack cross cut decide dial dig discard do drain draw dress drink drive drop dry eat empty end
    enjoy enter exit fasten feed fetch fill find finish fix flip fly fold follow fry gather get give
    go grab greet hand hang head heat hit hold insert inspect join keep lather lay leave let lie
    lift listen load locate lock log look lower make measure meet melt mix move open order pack
    park pay peel pick place plant play plug pour preheat prepare press pull purchase push put
    reach read receive remove repeat replace return ride ring rinse rub run say scan scrub seal
    search see select send separate serve set shake show shut sign sip sit slice soak sort speak
    spray spread sprinkle squeeze stand start stay steep step stir stop strain submit swipe switch
    take talk tap taste tell test thank throw tie tighten toss try turn type undress unload unlock
    unpack use visit wait wake walk warm wash watch wear wet whisk wipe wrap write
    bought brought came chose drank drove ate found gave went got left made paid sat took
    """.split()  # noqa: SIM905
)
FIRST_WORD = re.compile(
    r"(?:(?:i|you|we|he|she|they|then|first|next|now|finally|and|to|usually|\w{3,}ly)\W+)*(\w+)"
)
ENDINGS = (("", ""), ("s", ""), ("es", ""), ("ed", ""), ("d", ""), ("ing", ""), ("ing", "e"))
ON_A_SCALE = re.compile(
    r"(?:\d\W+)?(?:(?:strongly|somewhat|slightly|very|quite|extremely|moderately|not|at|all|nor"
    r"|neither|dis|un|agree|neutral|yes|no|maybe|true|false|checked|selected|never|rarely|often"
    r"|sometimes|usually|always|easy|hard|difficult|important|typical|likely|sure|good|bad|ja|nein"
    r")\W*)+"
)
ACTIVITY = re.compile(r"how to |(?!\w*thing|interesting)\w{2,}ing ")
MAX_WORDS_OF_AN_ACTIVITY = 8
LITTLE_WORDS = {"the", "and", "for", "you", "your", "with", "into", "from", "out", "off", "then"}
SHARE_OF_ACTIONS = 0.4
SHARE_OF_CHOICES = 0.7
SHARE_OF_REPEATS = 0.25


def is_action(text: str) -> bool:
    found = FIRST_WORD.match(text[:100].casefold())
    word = found[1] if found else ""
    return any(word.removesuffix(end) + instead in VERBS for end, instead in ENDINGS)


def is_activity(words: str) -> bool:
    """Whether these words could name a scenario: "making tea", "make tea" or "how to make tea"."""
    is_named = ACTIVITY.match(words) or (is_action(words) and not words.startswith("i "))
    return bool(is_named) and 1 < len(words.split()) <= MAX_WORDS_OF_AN_ACTIVITY


def most(findings: Iterable[object]) -> bool:
    """Whether there are any findings, and at least half of them are true."""
    counts = Counter(map(bool, findings))
    return counts[True] >= max(counts[False], 1)


def is_written(text: str) -> bool:
    """Whether the text is words, and no figure, contact or point on a scale."""
    start = text[:100]
    is_other = names_a_person(start) or ON_A_SCALE.fullmatch(start.casefold())
    return any(map(str.isalpha, start)) and not is_other


def cell_evidence(answers: list[list[str]]) -> Evidence:
    """How clearly each person's texts are steps. Only English verbs give clear evidence."""
    texts = [text for answer in answers for text in answer]
    repeats = sum(len(answer) - len(set(answer)) for answer in answers)
    if not most(map(is_written, texts)):
        return Evidence.AGAINST
    if sum(map(is_action, texts)) >= SHARE_OF_ACTIONS * len(texts):
        return Evidence.CLEAR
    return Evidence.AGAINST if repeats >= SHARE_OF_REPEATS * len(texts) else Evidence.SOME


def are_choices(answers: list[list[str]]) -> bool:
    """Whether the texts recur letter for letter in differing answers, as ticked boxes do."""
    counts = Counter(text for answer in set(map(tuple, answers)) for text in set(answer))
    return sum(n for n in counts.values() if n > 1) > SHARE_OF_CHOICES * counts.total()


def things_in(text: str) -> list[str]:
    """The text's words, without the verbs and little words that any activity has."""
    words = (word for word in words_of(text).split() if len(word) > 2 and word not in LITTLE_WORDS)
    return [word for word in words if not is_action(word)]


def overlap(one: Counter[str], other: Counter[str]) -> float:
    """The share that two distributions of words have in common."""
    return sum(min(one[word] / one.total(), other[word] / other.total()) for word in one & other)

"""Whether a plain answer is as even as a chatbot's. No one sign says so, but all together do.

The limits were chosen on the development sets of benchmarks/campaign_chatbots.py.
"""

import re
from collections.abc import Sequence
from statistics import mean, pstdev

ARTICLE = re.compile(r"\b(?:the|an?|your|it|them|some|any|each)\b", re.IGNORECASE)
NO_COMMAND = re.compile(r"^(?:The|You|When|Once|After|If)\b|\b(?:I|[Mm]y)\b")
LONG_STEP_WORDS = 6
MIN_SHARE_WITH_ARTICLE = 0.8
MAX_SPREAD = 0.3
"""The standard deviation of the steps' lengths, as a share of their mean."""

WORD = re.compile(r"(?<![\w'])(?!n't)\w[\w'-]*")
SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
FILLER = re.compile(
    r"\b(?:because|really|usually|also|very|would|should|will|able to|decided|needed|went to"
    r"|started|proceeded|so that|in order|as well|a lot|etc|got|which|since|once)\b",
    re.IGNORECASE,
)
MAX_MEAN_SENTENCE_WORDS = 12
MAX_SENTENCE_WORDS = 24
MAX_SHARE_OF_FILLERS = 0.015
MIN_SHARE_OF_ANDS = 0.04
MIN_SENTENCES = 5


def is_polished_list(steps: Sequence[str]) -> bool:
    """People who punctuate every step still drop articles, or vary more in length."""
    if not all(step[0].isupper() and step.endswith(".") for step in steps):
        return False
    lengths = [len(step.split()) for step in steps]
    if min(lengths) >= LONG_STEP_WORDS and max(lengths) <= 2 * min(lengths):
        return True
    return (
        pstdev(lengths) <= MAX_SPREAD * mean(lengths)
        and mean(bool(ARTICLE.search(step)) for step in steps) >= MIN_SHARE_WITH_ARTICLE
        and not any(map(NO_COMMAND.search, steps))
    )


def is_polished_story(text: str) -> bool:
    """People explain and digress. A chatbot strings actions together in short sentences."""
    sentences = [words for one in SENTENCE_END.split(text) if (words := WORD.findall(one))]
    if len(sentences) < MIN_SENTENCES:
        return False
    lengths = list(map(len, sentences))
    return (
        mean(lengths) <= MAX_MEAN_SENTENCE_WORDS
        and max(lengths) <= MAX_SENTENCE_WORDS
        and len(FILLER.findall(text)) <= MAX_SHARE_OF_FILLERS * sum(lengths)
        and sum(words.count("and") for words in sentences) >= MIN_SHARE_OF_ANDS * sum(lengths)
    )

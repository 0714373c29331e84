"""Corpus BLEU (Papineni et al. 2002) from counts that add up, so that it can be resampled."""

import re

import numpy as np
from nltk.translate.bleu_score import modified_precision

from prediction.narrative.evaluation.measures import Numbers

ORDERS = range(1, 5)
WORD = re.compile(r"\w+|[^\w\s]")


def bleu_counts(guess: str, truth: str) -> list[float]:
    """The two lengths, then the matched n-grams of each order, then all that were guessed."""
    guessed, wanted = WORD.findall(guess.lower()), WORD.findall(truth.lower())
    precisions = [modified_precision([wanted], guessed, order) for order in ORDERS]
    matched, told = [x.numerator for x in precisions], [x.denominator for x in precisions]
    return [len(guessed), len(wanted), *matched, *told]


def bleu(totals: Numbers) -> Numbers:
    """Out of 100. An order without any match counts a tenth of one, as in NLTK's first method."""
    guessed, wanted, matched, told = np.split(totals[..., 1:], [1, 2, 6], axis=-1)
    precision = np.log(np.maximum(matched, 0.1) / told).mean(axis=-1)
    brevity = np.minimum(0, 1 - wanted / np.maximum(guessed, 1))[..., 0]
    return np.asarray(100 * np.exp(precision + brevity) * (matched[..., 0] > 0))

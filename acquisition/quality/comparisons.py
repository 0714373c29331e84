"""Flags about what an answer says, by comparison with its scenario's other answers.

The thresholds were chosen on every other DeScript scenario: see benchmarks/campaign_flags.py.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from acquisition.quality.flags import Flag, Judge, Writing
from acquisition.quality.topics import far_from_name, far_from_others
from loomcore.language.arrays import unit
from loomcore.language.encoder import Encoder, Vectors
from loomcore.language.words import folded_words, plain

ROWS_AT_ONCE = 200
SHARPNESS = 8
"""How strongly a step is matched to its nearest steps only."""
TRUST = 0.9
"""This is below 1, so that no single pair of steps condemns a sequence."""
MIN_REFERENCES, MAX_REFERENCES = 8, 150
MAX_SHARED_WORDING = 0.8
MIN_ORDER_EVIDENCE, ORDER_SLACK = -0.1, 6
"""The slack is divided by the number of references: few say little about the usual order."""
MIN_COMMON_SHARE = 0.25
MIN_DISTINCT_WORDS = 4


def flag_writings(
    scenario: str,
    writings: Mapping[int, Writing],
    asked: Collection[int],
    examples: Sequence[str],
    encoder: Encoder,
    *,
    step_encoder: Encoder | None,
    early_judge: Judge | None = None,
) -> dict[int, list[Flag]]:
    """Flags for the `asked` among the `writings`, which come oldest first.

    `encoder` tells the topic, and `step_encoder` the order, which stories needn't keep.
    With few others to compare with, `early_judge` decides. Without it, only the scenario's name
    tells the topic then, and order waits.
    """
    if not asked:
        return {}
    flags: dict[int, list[Flag]] = {key: [] for key in writings}
    references = [key for key, one in writings.items() if one.trusted][-MAX_REFERENCES:]
    vectors = _encode({key: writings[key].parts for key in (*references, *asked)}, encoder)
    for key, flag in _copies(writings, examples):
        flags[key].append(flag)
    if early_judge and len(references) < MIN_REFERENCES:
        strays = {key: found for key in asked if (found := early_judge(writings[key].parts))}
    elif len(references) < MIN_REFERENCES:
        strays = dict(far_from_name(vectors, scenario, encoder))
    else:
        strays = dict(far_from_others(vectors, references, encoder))
    strays |= dict(_gibberish(writings, strays))
    for key, flag in strays.items():
        flags[key].append(flag)
    if step_encoder:
        steps = {key: [*map(plain, writings[key].parts)] for key in vectors if key not in strays}
        for key, flag in _out_of_order(steps, [k for k in references if k in steps], step_encoder):
            flags[key].append(flag)
    return {key: flags[key] for key in asked}


def closest_earlier(answers: Sequence[Sequence[str]]) -> Iterator[tuple[int, float]]:
    """For each answer, the earlier one with most of its words and word pairs, and that share."""
    held = CountVectorizer(analyzer=_grams, binary=True).fit_transform(answers)
    sizes = np.diff(held.indptr)
    for start in range(0, len(answers), ROWS_AT_ONCE):
        end = start + ROWS_AT_ONCE
        shared = np.tril((held[start:end] @ held[:end].T).toarray(), start - 1)
        shares = shared.max(axis=1) / sizes[start:end]
        yield from zip(shared.argmax(axis=1).tolist(), shares.tolist(), strict=True)


class UsualOrder:
    """The order in which other people put steps like these."""

    def __init__(self, references: Sequence[Vectors]) -> None:
        steps = np.concatenate(references)
        self._centre = steps.mean(axis=0)
        self._steps = unit(steps - self._centre)
        self._owner = np.repeat(np.arange(len(references)), list(map(len, references)))
        signs = [np.sign(_gaps(len(one))).astype(np.float32) for one in references]
        self._before = sparse.block_diag(signs, "csr")
        self._together = abs(self._before)

    def evidence(self, steps: Vectors, own: int | None) -> float:
        """A score that is above 0 if this order is likelier from a writer than from a shuffle.

        `own` is its index among the references, if it is one.
        """
        likeness = np.exp(SHARPNESS * unit(steps - self._centre) @ self._steps.T)
        likeness[:, self._owner == own] = 0
        agreement = (likeness @ self._before @ likeness.T) / (
            likeness @ self._together @ likeness.T + 1e-12
        )
        pairs = np.triu_indices(len(steps), 1)
        # Far pairs mostly repeat what the near ones say.
        weighed = np.log1p(TRUST * agreement[pairs]) / np.sqrt(_gaps(len(steps))[pairs])
        return float(weighed.sum() / np.sqrt(len(steps)))


def _grams(parts: Sequence[str]) -> list[str]:
    lines = [folded_words(part) for part in parts]
    pairs = [f"{a} {b}" for line in lines for a, b in pairwise(line)]
    return [word for line in lines for word in line] + pairs or [" ".join(parts)]


def _gaps(length: int) -> NDArray[np.intp]:
    return np.arange(length) - np.arange(length)[:, None]


def _encode(parts: Mapping[int, Sequence[str]], encoder: Encoder) -> dict[int, Vectors]:
    rows = encoder.encode([part for some in parts.values() for part in some])
    ends = np.cumsum([len(some) for some in parts.values()])
    return dict(zip(parts, np.split(rows, ends[:-1]), strict=True))


def _copies(writings: Mapping[int, Writing], examples: Sequence[str]) -> Iterator[tuple[int, Flag]]:
    known = [Writing("the example", tuple(text.splitlines())) for text in examples]
    known += writings.values()
    closest = list(closest_earlier([one.parts for one in known]))[len(examples) :]
    for key, (index, share) in zip(writings, closest, strict=True):
        if share > MAX_SHARED_WORDING:
            reason = f"{share:.0%} of its wording is also in {known[index].name}."
            yield key, Flag("near-copy", reason, 1 + share)


def _gibberish(
    writings: Mapping[int, Writing], strays: Collection[int]
) -> Iterator[tuple[int, Flag]]:
    used = {key: set(folded_words(" ".join(one.parts))) for key, one in writings.items()}
    users = Counter(word for own in used.values() for word in own)
    for key, own in used.items():
        common = sum(users[word] > 1 for word in own)
        if len(own) < min(MIN_DISTINCT_WORDS, len(writings[key].parts)):
            yield key, Flag("gibberish", "It repeats itself, or has hardly any words.", 3)
        elif key in strays and len(used) >= MIN_REFERENCES and common < MIN_COMMON_SHARE * len(own):
            reason = f"Nobody else uses {len(own) - common} of its {len(own)} words."
            yield key, Flag("gibberish", reason, 3)


def _out_of_order(
    steps: Mapping[int, Sequence[str]], references: Sequence[int], encoder: Encoder
) -> Iterator[tuple[int, Flag]]:
    if len(references) < MIN_REFERENCES:
        return
    vectors = _encode(steps, encoder)
    usual = UsualOrder([vectors[key] for key in references])
    places = {key: place for place, key in enumerate(references)}
    least = MIN_ORDER_EVIDENCE - ORDER_SLACK / len(references)
    for key, rows in vectors.items():
        if (evidence := usual.evidence(rows, places.get(key))) < least:
            reason = "Other people put such steps in a different order."
            yield key, Flag("odd order", reason, 1 + min(-evidence / 5, 1))

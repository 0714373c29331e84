"""Flags about what an answer says, by comparison with its scenario's other answers.

The thresholds were chosen on every other DeScript scenario: see benchmarks/campaign_flags.py.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from acquisition.quality.comparisons import UsualOrder, closest_earlier, words
from loomcore.language.arrays import unit
from loomcore.language.encoder import Encoder, Vectors

MIN_REFERENCES, MAX_REFERENCES = 8, 150
MAX_SHARED_WORDING = 0.8
MIN_SHARE_OF_USUAL_LIKENESS = 0.78
MIN_LIKENESS_TO_NAME = 0.25
MIN_ORDER_EVIDENCE, ORDER_SLACK = -0.1, 6
"""The slack is divided by the number of references: few say little about the usual order."""
MIN_COMMON_SHARE = 0.25
MIN_DISTINCT_WORDS = 4


class Flag(NamedTuple):
    kind: str
    reason: str
    """Never quotes anyone, so that erasure has nothing to find here."""
    weight: float
    """How far up the queue it puts the answer."""


Judge = Callable[[Sequence[str]], Flag | None]
"""Judges the topic and order of one answer's steps, with no others to compare."""


class Writing(NamedTuple):
    name: str
    parts: tuple[str, ...]
    """Its steps or sentences."""
    trusted: bool = True
    """Whether others are compared with it for topic and order."""


def flag_writings(
    scenario: str,
    writings: Mapping[int, Writing],
    asked: Collection[int],
    examples: Sequence[str],
    encoder: Encoder,
    *,
    ordered: bool = True,
    early_judge: Judge | None = None,
) -> dict[int, list[Flag]]:
    """Flags for the `asked` among the `writings`, which come oldest first.

    With few others to compare with, `early_judge` decides. Without it, only the scenario's name
    tells the topic then, and order waits.
    """
    if not asked:
        return {}
    flags: dict[int, list[Flag]] = {key: [] for key in writings}
    references = [key for key, one in writings.items() if one.trusted][-MAX_REFERENCES:]
    vectors = _encode({key: writings[key] for key in (*references, *asked)}, encoder)
    for key, flag in _copies(writings, examples):
        flags[key].append(flag)
    if early_judge and len(references) < MIN_REFERENCES:
        strays = {key: found for key in asked if (found := early_judge(writings[key].parts))}
    else:
        strays = dict(_off_topic(vectors, references, encoder.encode([scenario])[0]))
    strays |= dict(_gibberish(writings, strays))
    for key, flag in strays.items():
        flags[key].append(flag)
    if ordered:
        on_topic = {key: rows for key, rows in vectors.items() if key not in strays}
        for key, flag in _out_of_order(on_topic, [key for key in references if key in on_topic]):
            flags[key].append(flag)
    return {key: flags[key] for key in asked}


def _encode(writings: Mapping[int, Writing], encoder: Encoder) -> dict[int, Vectors]:
    rows = encoder.encode([part for one in writings.values() for part in one.parts])
    ends = np.cumsum([len(one.parts) for one in writings.values()])
    return dict(zip(writings, np.split(rows, ends[:-1]), strict=True))


def _copies(writings: Mapping[int, Writing], examples: Sequence[str]) -> Iterator[tuple[int, Flag]]:
    known = [Writing("the example", tuple(text.splitlines())) for text in examples]
    known += writings.values()
    closest = list(closest_earlier([one.parts for one in known]))[len(examples) :]
    for key, (index, share) in zip(writings, closest, strict=True):
        if share > MAX_SHARED_WORDING:
            reason = f"{share:.0%} of its wording is also in {known[index].name}."
            yield key, Flag("near-copy", reason, 1 + share)


def _off_topic(
    vectors: Mapping[int, Vectors], references: Sequence[int], name: Vectors
) -> Iterator[tuple[int, Flag]]:
    topics = {key: unit(rows.mean(axis=0)) for key, rows in vectors.items()}
    if len(references) < MIN_REFERENCES:
        stray = Flag("off topic", "It has little to do with the scenario's name.", 2)
        yield from ((key, stray) for key in topics if topics[key] @ name < MIN_LIKENESS_TO_NAME)
        return
    total = np.sum([topics[key] for key in references], axis=0)
    likeness = {
        key: float(topic @ unit(total - topic * (key in references)))
        for key, topic in topics.items()
    }
    usual = float(np.median([likeness[key] for key in references]))
    for key, own in likeness.items():
        if own < MIN_SHARE_OF_USUAL_LIKENESS * usual:
            reason = f"Its likeness to the other answers is {own:.2f}. The usual is {usual:.2f}."
            yield key, Flag("off topic", reason, 2 + usual - own)


def _gibberish(
    writings: Mapping[int, Writing], strays: Collection[int]
) -> Iterator[tuple[int, Flag]]:
    used = {key: set(words(" ".join(one.parts))) for key, one in writings.items()}
    users = Counter(word for own in used.values() for word in own)
    for key, own in used.items():
        common = sum(users[word] > 1 for word in own)
        if len(own) < min(MIN_DISTINCT_WORDS, len(writings[key].parts)):
            yield key, Flag("gibberish", "It repeats itself, or has hardly any words.", 3)
        elif key in strays and len(used) >= MIN_REFERENCES and common < MIN_COMMON_SHARE * len(own):
            reason = f"Nobody else uses {len(own) - common} of its {len(own)} words."
            yield key, Flag("gibberish", reason, 3)


def _out_of_order(
    vectors: Mapping[int, Vectors], references: Sequence[int]
) -> Iterator[tuple[int, Flag]]:
    if len(references) < MIN_REFERENCES:
        return
    usual = UsualOrder([vectors[key] for key in references])
    places = {key: place for place, key in enumerate(references)}
    least = MIN_ORDER_EVIDENCE - ORDER_SLACK / len(references)
    for key, rows in vectors.items():
        if (evidence := usual.evidence(rows, places.get(key))) < least:
            reason = "Other people put such steps in a different order."
            yield key, Flag("odd order", reason, 1 + min(-evidence / 5, 1))

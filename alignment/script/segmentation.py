"""Cutting a scenario's unspaced text into words, with no dictionary.

A word is a string after and before which more different things stand than beside its parts. This is
the normalised variation of branching entropy of Magistry and Sagot (2012), "Unsupervized Word
Segmentation: the Case for Mandarin Chinese", Proceedings of ACL 2012, pages 383-387.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from math import log
from statistics import fmean

from loomcore.language.words import characters

MAX_CHARACTERS = 4
RUNS_READ = 3000

Piece = tuple[str, ...]


class Segmenter:
    def __init__(self, runs: Iterable[str]) -> None:
        distinct = sorted(set(runs))
        sample = [tuple(characters(run)) for run in distinct[:: len(distinct) // RUNS_READ + 1]]
        after, before = _freedom(sample), _freedom([run[::-1] for run in sample])
        self._autonomy = {piece: after[piece] + before[piece[::-1]] for piece in after}

    def words(self, run: str) -> list[str]:
        """The cut whose characters stand in the most autonomous words, by dynamic programming."""
        whole = tuple(characters(run))
        best: list[tuple[float, int]] = [(0, 0)]
        for end in range(1, len(whole) + 1):
            pieces = (whole[start:end] for start in range(max(end - MAX_CHARACTERS, 0), end))
            known = (one for one in pieces if len(one) == 1 or one in self._autonomy)
            best.append(
                max(
                    (best[-len(one)][0] + len(one) * self._autonomy.get(one, 0), len(one))
                    for one in known
                )
            )
        words, end = [], len(whole)
        while end:
            words.append("".join(whole[end - best[end][1] : end]))
            end -= best[end][1]
        return words[::-1]


def _freedom(runs: Iterable[Piece]) -> dict[Piece, float]:
    """For each recurring string, how its last character changes the doubt about what comes next.

    It is set against the mean of the strings of its length.
    """
    following = defaultdict[Piece, Counter[str]](Counter)
    for run in runs:
        for piece, next_one in _pieces(run):
            following[piece][next_one] += 1
    entropy = {piece: _entropy(some) for piece, some in following.items() if some.total() > 1}
    rises = {piece: own - entropy.get(piece[:-1], 0) for piece, own in entropy.items()}
    lengths = set(map(len, rises))
    usual = {n: fmean(rise for piece, rise in rises.items() if len(piece) == n) for n in lengths}
    return {piece: rise - usual[len(piece)] for piece, rise in rises.items()}


def _pieces(run: Piece) -> Iterator[tuple[Piece, str]]:
    for start in range(len(run)):
        for end in range(start + 1, min(start + MAX_CHARACTERS, len(run)) + 1):
            yield run[start:end], "".join(run[end : end + 1])


def _entropy(following: Counter[str]) -> float:
    """Each end of a run counts as another character, since a word surely ends there."""
    total = following.total()
    return log(total) - sum(n * log(n) for one, n in following.items() if one) / total

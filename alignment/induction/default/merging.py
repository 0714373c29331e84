"""Merging clusters of steps for as long as the network takes two of them for one event."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from alignment.induction.default.clustering import mutual_best
from alignment.induction.default.evidence import Steps, highest
from alignment.induction.default.groups import Groups
from alignment.induction.default.layout import Layout
from loomcore.language.arrays import Floats, Indices, floats, unit
from loomcore.language.cues import Cues, Network

RIVALS = 4
"""How many of the likest clusters each cluster is set against."""
FOLLOWER_SHARE, FOLLOWER_LOG_ODDS = 0.25, 1.0
"""A cluster this much smaller than its choice, and this sure, joins it without waiting its turn."""


@dataclass(frozen=True)
class Clusters:
    """Clusters of the sample's steps, with sums over their steps and over pairs of their steps."""

    of_step: Indices
    layout: Layout
    sums: dict[str, Floats]
    pair_sums: dict[str, Floats]
    view_names: tuple[str, ...]
    tie_names: tuple[str, ...]

    @classmethod
    def of(cls, steps: Steps, clusters: Indices, barred: NDArray[np.bool_]) -> "Clusters":
        """`barred` marks the pairs of steps that must not share an event."""
        groups, layout = Groups(clusters), steps.layout
        values = {
            "size": np.ones_like(layout.place),
            "place": layout.place,
            "place_squared": layout.place**2,
            "wordiness": steps.wordiness,
        }
        totals = {name: groups.totals(view) for name, view in steps.views.items()}
        members = floats(clusters[:, None] == np.arange(clusters.max() + 1))
        pairs = {name: total @ total.T for name, total in totals.items()}
        pairs |= {name: groups.pair_totals(ties) for name, ties in steps.ties.items()}
        pairs["follows"] = groups.totals(layout.running_total(members))
        pairs["adjoins"] = groups.totals(layout.running_total(members, decay=0))
        pairs["barred"] = np.zeros_like(pairs["follows"])
        pairs["barred"][tuple(clusters[side] for side in np.nonzero(barred))] = 1
        sums = {name: groups.totals(value) for name, value in values.items()}
        return cls(clusters, layout, sums, pairs, tuple(steps.views), tuple(steps.ties))

    def merged(self, into: Indices) -> "Clusters":
        groups = Groups.merging(into)
        sums = {name: groups.totals(one) for name, one in self.sums.items()}
        # This transposes each table, which no cue minds.
        pairs = {name: groups.pair_totals(one) for name, one in self.pair_sums.items()}
        clusters = groups.of_row[self.of_step]
        return Clusters(clusters, self.layout, sums, pairs, self.view_names, self.tie_names)

    @cached_property
    def candidates(self) -> tuple[Indices, Indices]:
        """The pairs of clusters that are worth judging, with the smaller of each first."""
        sizes, likeness = self.sums["size"], self._likeness
        chosen = np.zeros(likeness.shape, bool)
        np.put_along_axis(chosen, highest(likeness, RIVALS), True, axis=1)
        one, other = np.nonzero(np.triu(chosen | chosen.T, 1) & (self.pair_sums["barred"] == 0))
        swap = sizes[one] > sizes[other]
        return np.where(swap, other, one), np.where(swap, one, other)

    @cached_property
    def cues(self) -> Cues:
        small, large = self.candidates
        cues = self._likeness_cues(small, large) | self._order_cues(small, large)
        cues |= self._company_cues(small, large)
        for side, own, other in (("small", small, large), ("large", large, small)):
            cues |= {f"{side}.{name}": cue for name, cue in self._side_cues(own, other).items()}
        sequences, steps = len(self.layout.lengths), len(self.of_step)
        return cues | {"sequences": np.log(sequences), "length": np.log(steps / sequences)}

    def _likeness_cues(self, small: Indices, large: Indices) -> dict[str, Floats]:
        tables, pairs = self.pair_sums, self.sums["size"][small] * self.sums["size"][large]
        cues = {"mean_cosine": tables["meaning"][small, large] / pairs}
        for name in self.view_names:
            lengths = self._lengths(name)
            cues[name] = tables[name][small, large] / (lengths[small] * lengths[large])
        for name in self.tie_names:
            cues[name] = np.log(tables[name][small, large] / pairs + 0.003)
        return cues

    def _order_cues(self, small: Indices, large: Indices) -> dict[str, Floats]:
        """Two events stand in the same sequences, and in one order. Two wordings of one don't."""
        follows, adjoins = self.pair_sums["follows"], self.pair_sums["adjoins"]
        sizes = self.sums["size"]
        met = follows[small, large] + follows[large, small]
        by_chance = sizes[small] * sizes[large] / len(self.layout.lengths)
        return {
            "met_by_chance": np.log(by_chance + 0.1),
            "met_against_chance": np.log((met + 0.5) / (by_chance + 0.5)),
            "met": met / (sizes[small] + 1),
            "one_order": np.abs(follows[small, large] - follows[large, small]) / (met + 2),
            "side_by_side": (adjoins[small, large] + adjoins[large, small]) / (met + 1),
            "distance": np.abs(self._places[small] - self._places[large]),
        }

    def _company_cues(self, small: Indices, large: Indices) -> dict[str, Floats]:
        """Two wordings of one event keep the same company, on the same sides."""
        follows, sizes = self.pair_sums["follows"], self.sums["size"]
        beyond_chance = follows + follows.T - np.outer(sizes, sizes) / len(self.layout.lengths)
        np.fill_diagonal(beyond_chance, 0)

        def cosines(profiles: NDArray[np.floating]) -> Floats:
            rows = unit(profiles)
            return floats(np.einsum("ij,ij->i", rows[small], rows[large]))

        neighbours = np.sqrt(self.pair_sums["adjoins"])
        sides = cosines(neighbours), cosines(neighbours.T)
        return {
            "company": cosines(beyond_chance / np.sqrt(sizes)),
            "company_in_order": cosines((follows - follows.T) / np.sqrt(sizes)),
            "likest_side": np.maximum(*sides),
            "other_side": np.minimum(*sides),
        }

    def _side_cues(self, own: Indices, other: Indices) -> dict[str, Floats]:
        sums, tables, size = self.sums, self.pair_sums, self.sums["size"][own]
        best, second = self._two_likest[own].T
        cues = {
            "size": np.log(size),
            "cohesion": tables["meaning"][own, own] / size**2,
            "rival": np.where(self._likeness[own, other] < best, best, second).clip(0),
            "repeats": tables["follows"][own, own] / (size + 1),
            "spread": np.sqrt((sums["place_squared"][own] / size - self._places[own] ** 2).clip(0)),
            "wordiness": sums["wordiness"][own] / size,
        }
        for name in self.tie_names:
            cues[name] = tables[name][own, other] / (tables[name].sum(axis=1)[own] + 1e-3)
        return cues

    @cached_property
    def _places(self) -> Floats:
        return self.sums["place"] / self.sums["size"]

    @cached_property
    def _likeness(self) -> Floats:
        likeness = np.zeros_like(self.pair_sums["barred"])
        for name in ("signature", "meaning"):
            scale = 1 / self._lengths(name)
            likeness += self.pair_sums[name] * scale * scale[:, None]
        np.fill_diagonal(likeness, -3)
        return likeness

    @cached_property
    def _two_likest(self) -> Floats:
        return np.take_along_axis(self._likeness, highest(self._likeness, 2), axis=1)

    def _lengths(self, view: str) -> Floats:
        return floats(np.sqrt(self.pair_sums[view].diagonal().clip(1e-3)))


def merge_rounds(clusters: Clusters, network: Network, threshold: float) -> Iterator[Clusters]:
    """Yields the clusters before each round, and last those among which none merge.

    A round merges the clusters that choose each other, if their log odds pass the threshold.
    """
    while True:
        yield clusters
        own = np.arange(len(clusters.sums["size"]))
        if len(own) < 2:
            return
        odds = np.full((len(own), len(own)), -np.inf, np.float32)
        odds[clusters.candidates] = odds.T[clusters.candidates] = network.log_odds(clusters.cues)
        into = _with_followers(mutual_best(odds, threshold), odds, clusters, threshold)
        if (into == own).all():
            return
        clusters = clusters.merged(into)


def _with_followers(into: Indices, odds: Floats, clusters: Clusters, threshold: float) -> Indices:
    """Without this, a large event would take a round for each of its rare wordings."""
    sizes, own, choice = clusters.sums["size"], np.arange(len(into)), odds.argmax(axis=1)
    follows = (odds[own, choice] > max(threshold, FOLLOWER_LOG_ODDS)) & (choice[choice] != own)
    follows &= (sizes <= FOLLOWER_SHARE * sizes[choice]) & ~clusters.pair_sums["barred"].any(axis=1)
    return np.where(follows & ~follows[choice], into[choice], into)

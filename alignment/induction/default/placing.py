"""Giving each step its probability of each event, and of none, by the network."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from alignment.induction.default.evidence import Steps, highest
from loomcore.language.arrays import Floats, Indices, floats, shares, softmax
from loomcore.language.cues import Cues, Network

CHOICES = 6
"""How many of the likest events each step is set against."""


class Choices(NamedTuple):
    """For each step, the events that it may choose."""

    events: Indices
    is_open: NDArray[np.bool_]
    """False for an event that holds nothing but the step itself."""
    cues: Cues
    event_count: int

    def probabilities(self, network: Network) -> Floats:
        """Steps by events. What a row lacks to 1 is the probability of belonging to none."""
        odds = np.where(self.is_open, network.log_odds(self.cues), -np.inf)
        probabilities = np.zeros((len(odds), self.event_count), np.float32)
        np.put_along_axis(probabilities, self.events, with_none(odds)[:, :-1], axis=1)
        return probabilities


class Events:
    """Events of the sample's steps. `members` is steps by events."""

    def __init__(self, sample: Steps, members: Floats) -> None:
        self.sample, self.members = sample, members
        self.sizes: Floats = members.sum(axis=0)
        self.totals = {name: members.T @ view for name, view in sample.views.items()}
        self.precedes: Floats = sample.layout.running_total(members).T @ members
        """How often a step of one event stands before a step of another."""
        self.adjoins: Floats = sample.layout.running_total(members, decay=0).T @ members
        """How often it stands right before it."""


class Placement:
    """Some steps set against the events. A step of the sample never counts as its own evidence."""

    def __init__(self, steps: Steps, events: Events) -> None:
        self._steps, self._events = steps, events
        outside = np.zeros((len(steps.wordiness), len(events.sizes)), np.float32)
        self._own = events.members if steps is events.sample else outside
        self._others = (events.sizes - self._own).clip(1)

    def choices(self, guess: Floats | None = None) -> Choices:
        """`guess` tells where the steps seem to belong so far, which the cues of order need."""
        is_open = self._events.sizes > self._own
        likeness = np.where(is_open, self._likeness["signature"] + self._likeness["meaning"], -3)
        events = highest(floats(likeness), CHOICES)
        if guess is None:
            guess = floats(events[:, :1] == np.arange(len(self._events.sizes)))
        every = self._likeness | self._ties | self._place_cues()
        every |= self._order_cues(guess) | self._neighbour_cues(guess)
        chosen = np.arange(len(events))[:, None], events
        cues = {name: cue[chosen] for name, cue in every.items()}
        for name in ("signature", "meaning", "vector"):
            cues[f"{name}_behind"] = cues[name].max(axis=1, keepdims=True) - cues[name]
        return Choices(events, is_open[chosen], cues | self._step_cues(), is_open.shape[1])

    @cached_property
    def _likeness(self) -> dict[str, Floats]:
        cues = {}
        for name, view in self._steps.views.items():
            totals = self._events.totals[name]
            products, own = view @ totals.T, np.einsum("ij,ij->i", view, view)[:, None]
            squares = ((totals**2).sum(axis=1) - self._own * (2 * products - own)).clip(1e-3)
            products -= self._own * own
            cues[name] = products / np.sqrt(squares)
            if name == "meaning":
                cues["mean_cosine"] = products / self._others
                cues["cohesion"] = squares / self._others**2
        return cues

    @cached_property
    def _ties(self) -> dict[str, Floats]:
        cues = {}
        for name, ties in self._steps.ties.items():
            to_event = ties @ self._events.members
            cues[name] = np.log(to_event / self._others + 0.003)
            cues[f"{name}_share"] = to_event / (self._steps.tie_totals[name] + 1e-3)
        return cues

    def _place_cues(self) -> dict[str, Floats]:
        sample, place = self._events.sample.layout, self._steps.layout.place[:, None]
        mean, square = (
            (sample.place**power @ self._events.members - self._own * place**power) / self._others
            for power in (1, 2)
        )
        return {
            "distance": np.abs(place - mean),
            "spread": np.sqrt((square - mean**2).clip(0)),
            "size": np.log(self._others),
            "share": self._others / len(sample.lengths),
        }

    def _order_cues(self, guess: Floats) -> dict[str, Floats]:
        """Whether the rest of its sequence has the event already, and leaves room for it here."""
        layout, own, precedes = self._steps.layout, self._own, self._events.precedes
        earlier, later = layout.around(guess)
        own_earlier, own_later = layout.around(own)
        usual = _log_share(precedes, precedes.T)
        into, out_of = (
            (own @ precedes.T - own_earlier).clip(0),
            (own @ precedes - own_later).clip(0),
        )
        at_home = earlier * _log_share(into, out_of) + later * _log_share(out_of, into)
        order = np.where(own > 0, at_home.sum(axis=1)[:, None], earlier @ usual + later @ usual.T)
        return {
            "order": order / np.sqrt(layout.lengths[layout.sequence, None], dtype="f4"),
            "held": (earlier + later).clip(max=1.5),
            "repeats": (precedes.diagonal() - own * (own_earlier + own_later)) / (self._others + 1),
        }

    def _neighbour_cues(self, guess: Floats) -> dict[str, Floats]:
        """How much likelier than by chance each event is, beside the steps on either side."""
        layout, adjoins, sizes = self._steps.layout, self._events.adjoins, self._events.sizes
        sides, own_sides = layout.around(guess, decay=0), layout.around(self._own, decay=0)
        cues, by_chance = {"held_next_door": sides[0] + sides[1]}, shares(sizes)
        for name, side, own_side, table in zip(
            ("after_previous", "before_next"), sides, own_sides, (adjoins, adjoins.T), strict=True
        ):
            seen = (side @ table - self._own * (side * own_side).sum(axis=1, keepdims=True)).clip(0)
            cues[name] = np.log(shares(seen + 2 * by_chance) / by_chance)
        return cues

    def _step_cues(self) -> dict[str, Floats]:
        sequences, totals = len(self._events.sample.layout.lengths), self._steps.tie_totals
        cues = {f"{name}_total": np.log(totals[name] / sequences + 1e-3) for name in totals}
        return cues | {"wordiness": self._steps.wordiness[:, None], "sequences": np.log(sequences)}


def with_none(log_odds: NDArray[np.floating]) -> Floats:
    """The probabilities of each row's choices, and last that of taking none."""
    return softmax(np.c_[log_odds, np.zeros(len(log_odds), np.float32)])


def _log_share(one_way: Floats, other_way: Floats) -> Floats:
    return floats(np.log((one_way + 0.5) / (one_way + other_way + 1)))

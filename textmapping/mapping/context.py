"""What the rest of a story says about each clause's event, given a first guess at every clause."""

import numpy as np
from numpy.typing import ArrayLike

from loomcore.language.arrays import Floats, floats, shares
from textmapping.mapping.order import EventOrder
from textmapping.mapping.views import ViewedStory

FADINGS = (0.25, 0.75, 1.0)
CHANCE_OF_REPEAT = 0.25
CHANCE_OF_JUMP = 0.1


def place_features(places: Floats, order: EventOrder) -> list[ArrayLike]:
    offset = places[:, None] - order.places
    return [offset, abs(offset), np.log1p((offset / order.spreads) ** 2)]


def context_features(
    story: ViewedStory, types: Floats, relevance: Floats, order: EventOrder
) -> list[ArrayLike]:
    """`relevance` is the probability of belonging to the script, and `types` supposes it."""
    told = types * relevance[:, None]
    # Time passes only with the script's events, so that a digression separates nothing.
    times = floats(np.cumsum(relevance) - relevance / 2)
    others = 1 - np.eye(len(types), dtype=np.float32)
    sentences = np.array([clause.verb.sentence for clause in story.clauses])
    alike = np.exp(6 * (story.views["clause"] @ story.views["clause"].T - 1)) * others
    return [
        types,
        np.log(types + 0.003),
        relevance[:, None],
        *_neighbours(told, times, order),
        *_messages(types, relevance, order),
        *place_features(times / (relevance.sum() + 1e-6), order),
        (np.equal.outer(sentences, sentences) * others) @ told,
        np.log(others @ told + 0.05),
        alike @ told / (alike @ relevance + 0.1)[:, None],
    ]


def _neighbours(told: Floats, times: Floats, order: EventOrder) -> list[Floats]:
    """Whether the event repeats, directly follows, or agrees in order with those on each side."""
    distances, earlier = abs(times[:, None] - times), np.tri(len(told), k=-1, dtype=np.float32)
    sides = ((earlier, order.next, order.before), (earlier.T, order.next.T, order.before.T))
    features = []
    for fading in FADINGS:
        for side, following, before in sides:
            near = (side * fading**distances) @ told
            near /= near.sum(axis=1, keepdims=True) + 0.2
            features += [near, np.log(near @ following + 0.02), near @ (before - 0.5)]
    return features


def _messages(types: Floats, relevance: Floats, order: EventOrder) -> list[Floats]:
    """Forward and backward in a hidden Markov model, each without the clause's own evidence."""
    size = len(order.places)
    moves = (1 - CHANCE_OF_REPEAT - CHANCE_OF_JUMP) * order.next
    moves = floats(moves + CHANCE_OF_REPEAT * np.eye(size) + CHANCE_OF_JUMP / size)
    fits = floats(types / np.sqrt(order.counts + 3) + 1e-9)
    forward = _pass(shares(np.exp(-4 * order.places)), fits, relevance, moves)
    backward = _pass(shares(np.exp(3 * order.places)), fits[::-1], relevance[::-1], moves.T)[::-1]
    return [np.log(one + 0.003) for one in (forward, backward, shares(forward * backward))]


def _pass(belief: Floats, fits: Floats, relevance: Floats, moves: Floats) -> Floats:
    beliefs = np.empty_like(fits)
    for row, (fit, weight) in enumerate(zip(fits, relevance, strict=True)):
        beliefs[row] = belief
        moved = (belief * fit) @ moves
        belief = (1 - weight) * belief + weight / moved.sum() * moved
    return beliefs

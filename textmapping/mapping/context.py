"""What the rest of a story says about each clause's event, given a first guess at every clause."""

import numpy as np

from loomcore.language.arrays import Floats, floats, shares
from textmapping.mapping.order import EventOrder
from textmapping.mapping.ranker import Features, prefixed
from textmapping.mapping.story_encoder import EncodedStory

FADINGS = (0.25, 0.75, 1.0)
CHANCE_OF_REPEAT = 0.25
CHANCE_OF_JUMP = 0.1


def place_features(places: Floats, order: EventOrder) -> Features:
    """How far each clause stands from each event's usual place."""
    offset = places[:, None] - order.places
    return {
        "offset": offset,
        "distance": abs(offset),
        "surprise": np.log1p((offset / order.spreads) ** 2),
    }


def context_features(
    story: EncodedStory, types: Floats, relevance: Floats, order: EventOrder
) -> Features:
    """The features that a first guess gives.

    `relevance` is each clause's probability of belonging to the script, and `types` supposes it.
    """
    told = types * relevance[:, None]
    # Time passes only with the script's events, so that a digression separates nothing.
    times = floats(np.cumsum(relevance) - relevance / 2)
    others = 1 - np.eye(len(types), dtype=np.float32)
    sentences = np.array([clause.verb.sentence for clause in story.clauses])
    alike = np.exp(6 * (story.views["clause"] @ story.views["clause"].T - 1)) * others
    return {
        "first guess": types,
        "log first guess": np.log(types + 0.003),
        "relevance": relevance[:, None],
        **_neighbours(told, times, order),
        **_messages(types, relevance, order),
        **prefixed("time", place_features(times / (relevance.sum() + 1e-6), order)),
        "told in sentence": (np.equal.outer(sentences, sentences) * others) @ told,
        "log told elsewhere": np.log(others @ told + 0.05),
        "told by like clauses": alike @ told / (alike @ relevance + 0.1)[:, None],
    }


def _neighbours(told: Floats, times: Floats, order: EventOrder) -> Features:
    """Whether the event repeats, directly follows, or agrees in order with those on each side."""
    distances, earlier = abs(times[:, None] - times), np.tri(len(told), k=-1, dtype=np.float32)
    sides = {
        "earlier": (earlier, order.next, order.before),
        "later": (earlier.T, order.next.T, order.before.T),
    }
    features: Features = {}
    for fading in FADINGS:
        for side, (clauses, following, before) in sides.items():
            near = (clauses * fading**distances) @ told
            near /= near.sum(axis=1, keepdims=True) + 0.2
            features[f"repeats {side} {fading}"] = near
            features[f"adjoins {side} {fading}"] = np.log(near @ following + 0.02)
            features[f"agrees with {side} {fading}"] = near @ (before - 0.5)
    return features


def _messages(types: Floats, relevance: Floats, order: EventOrder) -> Features:
    """The messages of a hidden Markov model, each without the clause's own evidence."""
    size = len(order.places)
    moves = (1 - CHANCE_OF_REPEAT - CHANCE_OF_JUMP) * order.next
    moves = floats(moves + CHANCE_OF_REPEAT * np.eye(size) + CHANCE_OF_JUMP / size)
    fits = floats(types / np.sqrt(order.counts + 3) + 1e-9)
    forward = _pass(shares(np.exp(-4 * order.places)), fits, relevance, moves)
    backward = _pass(shares(np.exp(3 * order.places)), fits[::-1], relevance[::-1], moves.T)[::-1]
    messages = {"forward": forward, "backward": backward, "both ways": shares(forward * backward)}
    return {f"log {name}": np.log(message + 0.003) for name, message in messages.items()}


def _pass(belief: Floats, fits: Floats, relevance: Floats, moves: Floats) -> Floats:
    beliefs = np.empty_like(fits)
    for row, (fit, weight) in enumerate(zip(fits, relevance, strict=True)):
        beliefs[row] = belief
        moved = (belief * fit) @ moves
        belief = (1 - weight) * belief + weight / moved.sum() * moved
    return beliefs

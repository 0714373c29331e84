"""The cues to whether two English nouns play one role. Each is a square, with a row a noun."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from alignment.script.participation import Words
from alignment.script.roles.evidence import Evidence, probability, telling
from alignment.script.roles.usage import Usage, numbered
from loomcore.language.arrays import Floats, cosines, floats, shares
from loomcore.language.cues import Cues

CUES_OF_BOTH = (
    "log writers",
    "log share of writers",
    "is compound",
    "is known",
    "after preposition",
    "person",
    "physical",
)
FIRST_GUESS = {"meaning": 4, "places": 4, "head of the other": 2, "met": -4}
LOG_ODDS_OF_STRANGERS = -5.5


def pair_cues(evidence: Evidence, of_nouns: Cues) -> Cues:
    cues = {**_likeness(evidence), **_company(evidence.usage), **_spelling(evidence.usage.nouns)}
    for name in CUES_OF_BOTH:
        cues |= _of_both(name, of_nouns[name])
    return {**cues, **_neighbourhoods(evidence, cues)}


def _likeness(evidence: Evidence) -> Cues:
    usage, verbs, prepositions = evidence.usage, evidence.verbs, evidence.prepositions
    slots = np.unique(verbs * (prepositions.max() + 1) + prepositions, return_inverse=True)[1]
    return {
        **_with_gaps("meaning", cosines(evidence.meanings)),
        **_with_gaps("events", cosines(np.sqrt(usage.event_counts[:, :-1]))),
        **_with_gaps("places", cosines(evidence.places)),
        **_with_gaps("slots", cosines(telling(usage.counts(slots)))),
        "verbs": cosines(telling(usage.counts(verbs))),
        "prepositions": cosines(np.sqrt(usage.counts(prepositions))),
        "meaning of heads": cosines(evidence.head_meanings),
        "kinds": cosines(evidence.kinds),
    }


def _company(usage: Usage) -> Cues:
    """A writer keeps to one noun for a role, and doesn't put "the cake in the cake"."""
    (listed, met), uses, writers = usage.meetings, usage.use_counts, usage.writer_counts
    both, rarer = usage.written_by @ usage.written_by.T, np.minimum.outer(uses, uses)
    by_chance = np.outer(writers, writers) / usage.sequence_count
    return {
        "listed together": np.sqrt(listed / rarer),
        "met": np.sqrt(met / rarer),
        "log meetings": np.log1p(met),
        "same company": cosines(np.sqrt((listed + met) / np.sqrt(uses))),
        "writers of both": both / np.minimum.outer(writers, writers),
        "writers of both, against chance": np.log((both + 1) / (by_chance + 1)),
    }


def _spelling(nouns: Sequence[Words]) -> Cues:
    words = [word for noun in nouns for word in ("", *noun)[-2:]]
    modifiers, heads = numbered(word.removesuffix("'s") for word in words).reshape(-1, 2).T
    is_bare, same_head = np.array([len(noun) == 1 for noun in nouns]), np.equal.outer(heads, heads)
    modifies = np.equal.outer(modifiers, heads) & is_bare
    joined = ["".join(noun).replace("-", "").removesuffix("s") for noun in nouns]
    ends_with = np.strings.endswith(np.array(joined)[:, None], joined)
    pairs = numbered(pair for letters in joined for pair in pairwise(f" {letters} "))
    letters = np.zeros((len(nouns), pairs.max() + 1), np.float32)
    letters[np.repeat(range(len(nouns)), [len(one) + 1 for one in joined]), pairs] = 1
    return {
        "same head": same_head,
        "same modifier": np.equal.outer(modifiers, modifiers) & ~is_bare,
        "head of the other": same_head & np.logical_or.outer(is_bare, is_bare),
        "modifier of the other": modifies | modifies.T,
        "end of the other": ends_with | ends_with.T,
        "spelling": cosines(letters),
    }


def _neighbourhoods(evidence: Evidence, cues: Cues) -> Cues:
    """Most nouns are too rare to judge alone, so each is pooled with its likely role."""
    log_odds = sum(weight * floats(cues[name]) for name, weight in FIRST_GUESS.items())
    guess = probability(log_odds + LOG_ODDS_OF_STRANGERS)
    np.fill_diagonal(guess, 1)
    weights = np.sqrt(evidence.usage.writer_counts)
    pool = shares(guess * weights)
    return {
        "first guess": guess,
        "same neighbours": cosines(guess * np.sqrt(weights)),
        "pooled guess": pool @ guess @ pool.T,
        "pooled met": pool @ cues["met"] @ pool.T,
        "pooled meaning": pool @ cues["meaning"] @ pool.T,
        "meaning of pools": cosines(pool @ evidence.meanings),
        "places of pools": cosines(pool @ evidence.places),
        **_of_both("log size of pool", np.log(guess @ weights)),
    }


def _of_both(name: str, cue: Floats) -> dict[str, Floats]:
    return {
        f"{name}, lower": np.minimum.outer(cue, cue),
        f"{name}, higher": np.maximum.outer(cue, cue),
    }


def _with_gaps(name: str, likeness: Floats) -> Cues:
    """A likeness, and how far it falls short of the best that each of the two nouns has."""
    gaps = likeness - (likeness - 2 * np.eye(len(likeness), dtype=np.float32)).max(axis=1)
    return {
        name: likeness,
        f"{name}, smaller gap": np.maximum(gaps, gaps.T),
        f"{name}, larger gap": np.minimum(gaps, gaps.T),
    }

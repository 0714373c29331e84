"""Narratives written by their events, so that tests of the models need no parser."""

import hashlib
import random
from dataclasses import dataclass

import numpy as np

from prediction.chains.events import EventArgument, Narrative, Slot, StoryEvent
from prediction.chains.gaps import Query

ME = EventArgument("i", 0)
ACTIVITIES = {
    "tea": "boil steep pour sip rinse",
    "bus": "wait board pay ride alight",
    "lawn": "fuel mow rake bag sweep",
}


def chain(verbs):
    """One person does each of these."""
    return tuple(
        StoryEvent(verb, ME, sentence=n, start=n, text=f"I {verb}")
        for n, verb in enumerate(verbs.split())
    )


def told(*chains):
    return [Narrative(str(number), chain(verbs)) for number, verbs in enumerate(chains)]


def gap(before, after=""):
    return Query(chain(before), chain(after))


def does(verb):
    return Slot(verb, "subject")


def everyday_stories(count, seed=0):
    """Each opens with "get the THING", so only the noun says which activity follows."""
    draws, stories = random.Random(seed), []
    for number in range(count):
        thing, verbs = draws.choice(sorted(ACTIVITIES.items()))
        kept = ["get", *(verb for verb in verbs.split() if draws.random() < 0.9), "rest"]
        texts = [f"I {verb} the {thing}" for verb in kept]
        events = tuple(
            StoryEvent(verb, ME, EventArgument(thing), sentence=n, start=n, text=text)
            for n, (verb, text) in enumerate(zip(kept, texts, strict=True))
        )
        sentences = tuple(f"{text} on day {seed}-{number}." for text in texts)
        stories.append(Narrative(f"{thing}-{number}", events, sentences))
    return stories


@dataclass(frozen=True)
class WordEncoder:
    """A text's vector is the sum of a random one for each word."""

    revision: str = "words@1"

    def encode(self, texts):
        sums = np.array([sum(map(self._word, text.lower().split())) for text in texts], np.float32)
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)

    def _word(self, word):
        return np.frombuffer(hashlib.sha256(word.encode()).digest(), np.int8).astype(float)

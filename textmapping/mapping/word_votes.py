"""Each word of a story votes for the labels whose examples use words like it."""

import numpy as np

from loomcore.language.arrays import Floats, floats, shares, unit
from textmapping.mapping.examples import Examples
from textmapping.mapping.views import CONTENT, ViewedStory

VOTE_SHARPNESS = 10
EVENNESS = 0.7
"""At 1, a label with many examples would get no more votes than one with few."""
ABSTENTION = 0.002
NEAR_FADING = 0.8
FAR_FADING = 0.95


class WordVotes:
    def __init__(self, examples: Examples, label_count: int) -> None:
        self._words = unit(np.vstack(examples.words))
        labels = np.repeat(examples.labels, list(map(len, examples.words)))
        votes = np.eye(label_count, dtype=np.float32)[labels]
        self._votes = votes / (votes.sum(axis=0) + 3) ** EVENNESS

    def features(self, story: ViewedStory) -> list[Floats]:
        """The votes of each clause's verb, of the words after it, before it, and all around."""
        verbs = [clause.verb for clause in story.clauses]
        triggers = {verb.number for verb in verbs}
        voters = [one for one in story.parse.tokens if one.pos in CONTENT or one.number in triggers]
        numbers = [word.number for word in voters]
        votes = np.exp(VOTE_SHARPNESS * (unit(story.words[numbers]) @ self._words.T - 1)) @ self._votes
        votes /= votes.sum(axis=1, keepdims=True) + ABSTENTION
        ahead = numbers - np.array([[verb.number] for verb in verbs])
        together = np.equal.outer([v.sentence for v in verbs], [word.sentence for word in voters])
        near = together * NEAR_FADING ** abs(ahead)
        after, before = shares(near * (ahead >= 0)), shares(near * (ahead < 0))
        around = shares(FAR_FADING ** abs(ahead))
        windows = floats(ahead == 0), after, before, around
        return [*(window @ votes for window in windows), after @ np.log(votes + 0.02)]

"""Picking the script that a story is about, or none."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from alignment.script.structure import Script
from loomcore.language.arrays import Floats, floats, unit
from textmapping.mapping.story_encoder import EncodedStory, StoryEncoder

GOOD_FIT = 0.5
MIN_FIT = 0.4
MIN_LEAD = 0.15
"""A fit that is less than good must lead the next by this much."""
MAX_STEPS = 120


class ScriptFit(NamedTuple):
    script: Script
    score: float
    """The story's mean likeness to the scenario's name and to the centre of its steps."""


class ScriptChooser:
    def __init__(self, scripts: Sequence[Script], encoder: StoryEncoder) -> None:
        self._scripts = scripts
        self._profiles = floats([_profile(script, encoder) for script in scripts])

    def ranked(self, story: EncodedStory) -> list[ScriptFit]:
        """Each script's fit, best first. A story without a verb fits no script."""
        if not story.clauses:
            return []
        scores = self._profiles @ unit(story.views["sentence"].mean(axis=0))
        return sorted(map(ScriptFit, self._scripts, scores.tolist()), key=lambda fit: -fit.score)

    def choose(self, story: EncodedStory) -> Script | None:
        return convincing(self.ranked(story))


def convincing(ranked: Sequence[ScriptFit]) -> Script | None:
    """The best script if it fits well, or fits fairly and clearly leads the next."""
    best, second, *_ = [*(fit.score for fit in ranked), 0.0, 0.0]
    return ranked[0].script if best >= min(GOOD_FIT, max(MIN_FIT, second + MIN_LEAD)) else None


def _profile(script: Script, encoder: StoryEncoder) -> Floats:
    steps = sorted(step.text.lower() for step, _ in script.placements()) or [script.scenario]
    vectors = encoder.word_encoder.encode([script.scenario, *steps[:: len(steps) // MAX_STEPS + 1]])
    return floats(np.add(vectors[0], unit(vectors[1:].mean(axis=0))) / 2)

"""The short list of types that each mention carries."""

from collections.abc import Sequence

import numpy as np

from loomcore.language.arrays import Floats
from textmapping.stories.mentions import TypeScore

MAX_CANDIDATES = 5
MIN_SCORE_OF_RUNNER_UP = 0.01

Candidates = tuple[TypeScore, ...]


def best_types(probabilities: Floats, names: Sequence[str | None]) -> list[Candidates]:
    """For each row, best first. Ties go to the type that is listed first."""
    best = np.argsort(-probabilities, kind="stable")[:, :MAX_CANDIDATES]
    scores = np.take_along_axis(probabilities, best, axis=1).astype(float).round(3)
    return [
        tuple(
            TypeScore(str(names[index]), score)
            for index, score in zip(indices, row, strict=True)
            if score >= MIN_SCORE_OF_RUNNER_UP or score == row[0] > 0
        )
        for indices, row in zip(best.tolist(), scores.tolist(), strict=True)
    ]

"""How much of its stake a question is expected to win: a logistic model for each kind.

`weights.json` was fitted on DeScript's gold sets for five scenarios (Wanzare, Zarcone, Thater and
Pinkal, 2016). `python -m benchmarks.review_queue_fit` writes it again.
"""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import expit

from alignment.questions.candidates import Candidates, Change
from loomcore.language.arrays import Floats

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
BIAS = "bias"

Weights = Mapping[str, Mapping[str, float]]
"""By the name of a kind in lower case, and then of a cue or `BIAS`."""


@cache
def shipped_weights() -> Weights:
    weights: Weights = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    return weights


def forecast(candidates: Candidates, weights: Weights) -> Floats:
    def of(name: str) -> Floats:
        by_kind = [weights[kind.name.lower()].get(name, 0) for kind in Change]
        return np.array(by_kind, np.float32)[candidates.kind]

    evidence = sum(of(name) * cue for name, cue in candidates.cues.items())
    return np.asarray(expit(of(BIAS) + evidence), np.float32)

"""Stability: how often an event holds together when the script is induced again on a resample.

This is Hennig's cluster-wise stability (2007).
"""

from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from acquisition.corpus.records import StepKey
from alignment.induction.methods import METHODS
from alignment.script.structure import Script

NOT_DRAWN, LEFT_OUT = -2, -1
USUAL_RUNS, MIN_PEOPLE = 50, 10
MAX_POOL = 1000
"""Of more people, so many are resampled."""
MAX_STEPS_IN_A_RUN = 2000
"""The default method forms its events from no more."""
MIN_OVERLAP = 0.6
"""An event holds together if its drawn steps have this Jaccard index with one event of the run."""
FRAGILE_BELOW = 0.6


class Settings(NamedTuple):
    method: str
    granularity: float
    language: str

    @classmethod
    def of(cls, script: Script) -> "Settings":
        """Those that made the script. One from elsewhere is judged by the default method."""
        method, granularity = (script.provenance.get(name) for name in ("method", "granularity"))
        return cls(
            str(method) if method in METHODS else "default",
            float(granularity) if isinstance(granularity, int | float) else 1.0,
            script.language,
        )


@dataclass(frozen=True)
class Resamples:
    """Runs of induction. They name steps, so they can judge any later state of the script."""

    steps: Sequence[StepKey]
    runs: NDArray[np.int16]
    """Runs by steps: the number of each step's event in that run, or LEFT_OUT, or NOT_DRAWN."""

    def stability(self, script: Script) -> dict[str, float]:
        """For each event, the share of the runs with any of its steps in which it holds."""
        index = {event.id: number for number, event in enumerate(script.events)}
        homes = {step.key: index[e.id] if e else len(index) for step, e in script.placements()}
        own = np.array([homes.get(key, -1) for key in self.steps], np.intp)
        runs = self.runs[:, own >= 0].astype(np.intp) - NOT_DRAWN
        shape = len(runs), len(index) + 1, max(runs.max(initial=0), 2) + 1
        cells = np.ravel_multi_index((np.arange(len(runs))[:, None], own[own >= 0], runs), shape)
        table = np.bincount(cells.ravel(), minlength=np.prod(shape)).reshape(shape)
        drawn, shared = table[:, :, 1:].sum(axis=2, keepdims=True), table[:, :, 2:]
        overlap = shared / (drawn + shared.sum(axis=1, keepdims=True) - shared).clip(1)
        held = (overlap.max(axis=2) >= MIN_OVERLAP).sum(axis=0)
        tried = (drawn[:, :, 0] > 0).sum(axis=0)
        return {id: float(held[n] / tried[n]) for id, n in index.items() if tried[n]}

    def pack(self) -> dict[str, Any]:
        runs = b64encode(self.runs.astype("<i2").tobytes()).decode()
        return {"steps": self.steps, "runs": runs}

    @classmethod
    def unpack(cls, body: Mapping[str, Any]) -> "Resamples":
        steps = [StepKey(*key) for key in body["steps"]]
        return cls(steps, np.frombuffer(b64decode(body["runs"]), "<i2").reshape(-1, len(steps)))

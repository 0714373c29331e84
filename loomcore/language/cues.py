"""A small network that decides from named cues, and its file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from loomcore.language.arrays import Floats, floats
from loomcore.language.networks import Ranker

Cues = Mapping[str, Any]
"""Arrays of one shape, or that broadcast to it, by name."""

ARRAYS = ("cues", "limits", *Ranker._fields)


class Network(NamedTuple):
    cue_names: NDArray[np.str_]
    limits: Floats
    """Each cue's lowest and highest value in fitting. The network isn't trusted beyond them."""
    ranker: Ranker

    def inputs(self, cues: Cues) -> Floats:
        """The cues along a last axis, each scaled to lie between -1 and 1."""
        low, high = self.limits
        table = np.stack(np.broadcast_arrays(*(cues[name] for name in self.cue_names)), axis=-1)
        return floats(((floats(table) - low) * (2 / (high - low)) - 1).clip(-1, 1))

    def log_odds(self, cues: Cues) -> Floats:
        inputs = self.inputs(cues)
        return self.ranker.scores(inputs.reshape(-1, inputs.shape[-1])).reshape(inputs.shape[:-1])


def write_networks(path: Path, networks: Mapping[str, Network]) -> None:
    arrays: dict[str, Any] = {
        f"{name}.{part}": array
        for name, one in networks.items()
        for part, array in zip(ARRAYS, (one.cue_names, one.limits, *one.ranker), strict=True)
    }
    with path.open("wb") as file:
        np.savez(file, **arrays)


def read_network(path: Path, name: str) -> Network:
    with np.load(path) as arrays:
        cues, limits, *weights = (arrays[f"{name}.{part}"] for part in ARRAYS)
    return Network(cues, limits, Ranker(*weights))

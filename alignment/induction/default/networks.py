"""The two small networks that make the method's decisions, from named cues.

`networks.npz` was fitted on the same data as the step encoder, by the same command:
`python -m benchmarks.induction_refit`. It holds one pair for that encoder, and one for any other.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from loomcore.language.arrays import Floats, floats
from loomcore.language.networks import Ranker

NETWORKS_FILE = Path(__file__).with_name("networks.npz")
STEP_ENCODER, OTHER_ENCODER = "step_encoder", "other_encoder"

Cues = Mapping[str, Any]
"""Arrays of one shape, or that broadcast to it, by name."""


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


class Networks(NamedTuple):
    merging: Network
    """Whether two clusters are one event."""
    placing: Network
    """Whether a step belongs in an event, rather than in none."""


def save_networks(path: Path, by_encoder: Mapping[str, Networks]) -> None:
    arrays: dict[str, Any] = {
        f"{encoder}.{decision}.{name}": array
        for encoder, networks in by_encoder.items()
        for decision, one in networks._asdict().items()
        for name, array in {
            "cues": one.cue_names,
            "limits": one.limits,
            **one.ranker._asdict(),
        }.items()
    }
    with path.open("wb") as file:
        np.savez(file, **arrays)


@cache
def load_networks(encoder: str, path: Path = NETWORKS_FILE) -> Networks:
    with np.load(path) as arrays:

        def network(decision: str) -> Network:
            cues, limits, *weights = (
                arrays[f"{encoder}.{decision}.{name}"]
                for name in ("cues", "limits", *Ranker._fields)
            )
            return Network(cues, limits, Ranker(*weights))

        return Networks(*map(network, Networks._fields))

"""The two small networks that make the method's decisions, from named cues.

`networks.npz` was fitted on the same data as the step encoder, by the same command:
`python -m benchmarks.induction_refit`. It holds one pair for step encoders, and one for any other.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from loomcore.language.cues import Network, read_network, write_networks
from loomcore.language.encoder import Encoder
from loomcore.language.steps.encoder import is_step_encoder

NETWORKS_FILE = Path(__file__).with_name("networks.npz")
STEP_ENCODER, OTHER_ENCODER = "step_encoder", "other_encoder"


class Networks(NamedTuple):
    merging: Network
    """Whether two clusters are one event."""
    placing: Network
    """Whether a step belongs in an event, rather than in none."""


def save_networks(path: Path, by_encoder: Mapping[str, Networks]) -> None:
    by_name = {
        f"{encoder}.{decision}": one
        for encoder, networks in by_encoder.items()
        for decision, one in networks._asdict().items()
    }
    write_networks(path, by_name)


def networks_for(encoder: Encoder) -> Networks:
    return load_networks(STEP_ENCODER if is_step_encoder(encoder) else OTHER_ENCODER)


@cache
def load_networks(encoder: str, path: Path = NETWORKS_FILE) -> Networks:
    return Networks(*(read_network(path, f"{encoder}.{name}") for name in Networks._fields))

"""The three small networks that place a step, from named cues.

`python -m benchmarks.scores_refit` fits `networks.npz` on the model-labelled scenarios of DeScript.
It holds one set for English, and one without the cues of words, which languages don't share.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from loomcore.language.cues import Network, read_network
from loomcore.language.languages import is_english

NETWORKS_FILE = Path(__file__).with_name("networks.npz")
WITH_WORDS, WITHOUT_WORDS = "with_words", "without_words"


class Networks(NamedTuple):
    placing: Network
    """Whether a step belongs in an event, rather than in none."""
    intrusion: Network
    """Whether it comes from another activity."""
    second_event: Network
    """Whether one of its clauses names a second event."""


def networks_for(language: str) -> Networks:
    return _load(WITH_WORDS if is_english(language) else WITHOUT_WORDS)


@cache
def _load(kind: str) -> Networks:
    return Networks(*(read_network(NETWORKS_FILE, f"{kind}.{name}") for name in Networks._fields))

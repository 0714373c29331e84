"""The roles of English nouns, by two networks that `benchmarks.structure_fitting` fits."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from alignment.script.roles.cues import Evidence
from alignment.script.roles.linkage import link
from alignment.script.roles.usage import Usage
from alignment.script.structure import Script
from loomcore.language.arrays import Floats, floats
from loomcore.language.cues import Network, read_network

NETWORKS_FILE = Path(__file__).with_name("networks.npz")
MIN_SHARE_OF_SEQUENCES, MAX_NOUNS = 0.015, 200
MAY_JOIN, MAKES_A_ROLE = 0.2, 0.7
"""A noun needs the first probability of being a participant, and one in each role the second."""
SAME_ROLE = 0.22
SURELY_PERSON, SURELY_THING = 0.6, 0.15
MIN_WRITERS_OF_PERSON = 3


class RoleNetworks(NamedTuple):
    is_participant: Network
    same_role: Network


@cache
def load_networks() -> RoleNetworks:
    return RoleNetworks(*(read_network(NETWORKS_FILE, name) for name in RoleNetworks._fields))


def english_usage(script: Script) -> Usage:
    return Usage(script, MIN_SHARE_OF_SEQUENCES, MAX_NOUNS)


def english_roles(usage: Usage, networks: RoleNetworks) -> list[list[int]]:
    """The rows of each role's nouns. People never share one with things or places."""
    evidence = Evidence(usage)
    chances = _probability(networks.is_participant.log_odds(evidence.of_nouns))
    personhood = evidence.of_nouns["person"]
    is_person, is_thing = personhood >= SURELY_PERSON, personhood <= SURELY_THING
    chances[is_person & (usage.writer_counts >= MIN_WRITERS_OF_PERSON)] = 1
    rows = np.flatnonzero(chances >= MAY_JOIN)
    if not len(rows):
        return []
    same = _probability(networks.same_role.log_odds(evidence.of_pairs(rows)))
    unlike = np.outer(is_person[rows], is_thing[rows])
    same[unlike | unlike.T] = -np.inf
    roles = (rows[role] for role in link(same, np.sqrt(usage.writer_counts[rows]), SAME_ROLE))
    return [role.tolist() for role in roles if chances[role].max() >= MAKES_A_ROLE]


def _probability(log_odds: Floats) -> Floats:
    return floats((1 + np.tanh(log_odds / 2)) / 2)

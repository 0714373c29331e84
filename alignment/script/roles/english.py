"""The roles of English nouns, by three networks that `benchmarks.structure_fitting` fits."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from alignment.script.roles.evidence import Evidence, probability
from alignment.script.roles.linkage import link
from alignment.script.roles.noun_cues import may_be_people, noun_cues, person_cues
from alignment.script.roles.pair_cues import pair_cues
from alignment.script.roles.usage import Usage
from alignment.script.structure import Script
from loomcore.language.arrays import Floats, Indices
from loomcore.language.cues import Cues, Network, read_network

NETWORKS_FILE = Path(__file__).with_name("networks.npz")
MIN_SHARE_OF_SEQUENCES, MAX_NOUNS = 0.015, 200
MAY_JOIN, MAKES_A_ROLE = 0.2, 0.77
"""A noun needs the first probability of being a participant, and one in each role the second."""
SAME_ROLE, MORE_FOR_COMMON = 0.15, 0.2
"""Two common nouns need more evidence, since joining them wrongly affects many steps."""
MIN_SHARE_FOR_PERSON = 0.03
"""People whom so many writers name are participants, whatever the network says."""


class RoleNetworks(NamedTuple):
    is_participant: Network
    is_person: Network
    same_role: Network


@cache
def load_networks() -> RoleNetworks:
    return RoleNetworks(*(read_network(NETWORKS_FILE, name) for name in RoleNetworks._fields))


def english_usage(script: Script) -> Usage:
    return Usage(script, MIN_SHARE_OF_SEQUENCES, MAX_NOUNS)


def english_roles(usage: Usage, networks: RoleNetworks) -> list[list[int]]:
    """The rows of each role's nouns. People never share one with things or places."""
    evidence = Evidence(usage)
    of_nouns = noun_cues(evidence)
    chances = probability(networks.is_participant.log_odds(of_nouns))
    is_person = may_be_people(evidence) & (networks.is_person.log_odds(person_cues(evidence)) > 0)
    shares = usage.writer_counts / usage.sequence_count
    chances[is_person & (shares >= MIN_SHARE_FOR_PERSON)] = 1
    rows = np.flatnonzero(chances >= MAY_JOIN)
    same = _same_role(networks.same_role, pair_cues(evidence, of_nouns), rows)
    same[np.not_equal.outer(is_person[rows], is_person[rows])] = -np.inf
    needed = SAME_ROLE + np.minimum(shares[rows], MORE_FOR_COMMON)
    roles = (rows[role] for role in link(same, np.sqrt(shares[rows]), needed))
    return [role.tolist() for role in roles if chances[role].max() >= MAKES_A_ROLE]


def _same_role(network: Network, cues: Cues, rows: Indices) -> Floats:
    """The probability for each two of these nouns. Each pair is scored once."""
    first, second = np.triu_indices(len(rows), 1)
    cells = rows[first] * len(cues["meaning"]) + rows[second]
    log_odds = network.log_odds({name: cue.take(cells) for name, cue in cues.items()})
    same = np.zeros((len(rows), len(rows)), np.float32)
    same[first, second] = same[second, first] = probability(log_odds)
    return same

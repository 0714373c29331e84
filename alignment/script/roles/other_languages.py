"""The roles of nouns in a language that has neither a dictionary nor fitted networks."""

import numpy as np

from alignment.script.roles.linkage import link
from alignment.script.roles.usage import Usage
from alignment.script.structure import Script
from loomcore.language.arrays import cosines
from loomcore.language.encoder import Encoder

MIN_SHARE_OF_SEQUENCES, MAX_NOUNS = 0.03, 60
WEIGHT_OF_EVENTS, SAME_ROLE = 0.4, 0.75


def other_usage(script: Script) -> Usage:
    return Usage(script, MIN_SHARE_OF_SEQUENCES, MAX_NOUNS)


def other_roles(usage: Usage, encoder: Encoder) -> list[list[int]]:
    """Like meaning and the same events speak for one role, and meeting in a step against it."""
    meanings = encoder.encode([names[0] for names in usage.names])
    events = cosines(np.sqrt(usage.event_counts[:, :-1]))
    met = usage.meetings.sum(axis=0) / np.minimum.outer(usage.use_counts, usage.use_counts)
    evidence = meanings @ meanings.T + WEIGHT_OF_EVENTS * events - np.sqrt(met)
    return link(evidence, np.ones(len(evidence)), SAME_ROLE)

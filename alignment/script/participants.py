"""Finding a script's participants: the sets of nouns that play one role."""

from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from alignment.script.nouns import NounUse
from alignment.script.participation import Noun, count_nouns, events_with
from alignment.script.structure import Participant, Script
from loomcore.language.encoder import Encoder

MIN_SHARE_OF_SEQUENCES = 0.03
MAX_NOUNS = 60

# Two nouns play one role if their weighted evidence, averaged over both sets, reaches SAME_ROLE.
WEIGHT_OF_EVENTS = 0.4
WEIGHT_OF_LISTS = 0.3
WEIGHT_OF_MEETINGS = 1.0
SAME_ROLE = 0.75


def find_participants(script: Script, encoder: Encoder) -> tuple[Participant, ...]:
    """Finds the participants and numbers them p1, p2, ..., those of the most sequences first."""
    mentions = script.noun_uses
    nouns = _common_nouns(script, mentions)
    steps = [mentions[step.text] for step, _ in script.placements()]
    roles = _group(list(nouns.values()), _evidence(nouns, steps, script, encoder))
    roles.sort(key=lambda role: -len(set[str]().union(*(noun.sequences for noun in role))))
    return tuple(_participant(f"p{number}", role, script) for number, role in enumerate(roles, 1))


def _common_nouns(script: Script, mentions: dict[str, list[NounUse]]) -> dict[str, Noun]:
    nouns = count_nouns(script, mentions)
    needed = MIN_SHARE_OF_SEQUENCES * script.sequence_count
    common = [key for key, noun in nouns.items() if len(noun.sequences) >= needed and noun.name]
    common.sort(key=lambda key: (-len(nouns[key].sequences), key))
    return {key: nouns[key] for key in common[:MAX_NOUNS]}


def _evidence(
    nouns: dict[str, Noun], steps: Iterable[list[NounUse]], script: Script, encoder: Encoder
) -> NDArray[np.float64]:
    """For each two nouns, the evidence that they play one role.

    For it: like meaning, the same events, and standing in one list ("eggs and milk"). Against
    it: meeting in one step otherwise ("put the cake in the oven").
    """
    if not nouns:
        return np.empty((0, 0))
    meanings = encoder.encode([str(noun.name) for noun in nouns.values()]).astype(float)
    events = np.sqrt(
        [[len(noun.events.get(event.id, ())) for event in script.events] for noun in nouns.values()]
    )
    events /= np.linalg.norm(events, axis=1, keepdims=True).clip(min=1)
    listed, met = _shares_together(list(nouns), steps)
    evidence: NDArray[np.float64] = (
        meanings @ meanings.T
        + WEIGHT_OF_EVENTS * events @ events.T
        + WEIGHT_OF_LISTS * np.sqrt(listed)
        - WEIGHT_OF_MEETINGS * np.sqrt(met)
    )
    return evidence.round(6)


def _shares_together(keys: list[str], steps: Iterable[list[NounUse]]) -> NDArray[np.float64]:
    """For each two nouns, how often they stand in one list, and how often else in one step.

    Both are shares of the rarer noun's uses.
    """
    index = {key: i for i, key in enumerate(keys)}
    counts, uses = np.zeros((2, len(keys), len(keys))), np.zeros(len(keys))
    for mentions in steps:
        list_of, current = {}, 0
        for mention in mentions:
            current += not mention.listed
            if mention.noun in index:
                list_of[index[mention.noun]] = current
        for one in list_of:
            uses[one] += 1
        for one, other in combinations(list_of, 2):
            counts[int(list_of[one] != list_of[other]), one, other] += 1
    shares: NDArray[np.float64] = (counts + counts.swapaxes(1, 2)) / np.minimum.outer(uses, uses)
    return shares


def _group(nouns: list[Noun], evidence: NDArray[np.float64]) -> list[list[Noun]]:
    """Average linkage. Importing SciPy's would add a quarter to the time of `scriptloom induce`."""
    roles, totals = [[index] for index in range(len(nouns))], evidence
    while len(roles) > 1:
        sizes = np.array([len(role) for role in roles])
        means = np.triu(totals / np.outer(sizes, sizes), 1)
        kept, taken = divmod(int(means.argmax()), len(roles))
        if means[kept, taken] < SAME_ROLE:
            break
        roles[kept] += roles.pop(taken)
        joining = np.delete(np.eye(len(sizes)), taken, axis=0)
        joining[kept, taken] = 1
        totals = joining @ totals @ joining.T
    return [[nouns[index] for index in sorted(role)] for role in roles]


def _participant(id: str, role: Sequence[Noun], script: Script) -> Participant:
    names = tuple(str(noun.name) for noun in role)
    return Participant(id, names[0], names, events_with(role, script))

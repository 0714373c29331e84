"""Cutting a script into scenes, where its core events have least to do with each other.

Events belong together if their steps share telling words, if people write them in either order, and
if those who mention one mention the other.
"""

from collections import Counter
from collections.abc import Container, Sequence
from itertools import groupby

import numpy as np

from alignment.script.outline import core_events, core_support
from alignment.script.scenes import with_scenes
from alignment.script.structure import Event, Scene, Script
from alignment.script.tally import tally
from loomcore.language.arrays import Floats, floats, unit
from loomcore.language.words import FUNCTION_WORDS, folded_words

FEWEST_SCENES, MOST_SCENES = 3, 6
MIN_EVENTS = 2 * FEWEST_SCENES
STEPS_READ = 200
WEIGHT_OF_FREE_ORDER, WEIGHT_OF_COMPANY = 0.8, 0.5
COST_OF_A_SCENE = 0.15
COST_OF_SIZE = 0.9
"""It keeps the scenes near one size, where nothing else tells where to cut."""
USUAL_SIZE = 3.5
COST_OF_CUTTING_A_FORK = 3.0
"""Tracks can stand side by side only within one scene."""


def find_scenes(script: Script) -> Script:
    """The script with scenes s1, s2, ..., or with none if it is too short to need them."""
    events = core_events(script, core_support(script))
    if len(events) < MIN_EVENTS:
        return script
    firsts = _best_cut(_affinity(events, script.sequence_count), _within_forks(events, script))
    starts = (_start(script, events[max(n - 1, 0)], events[n]) for n in firsts)
    return with_scenes(script, (Scene(f"s{n}", "", (id,)) for n, id in enumerate(starts, 1)))


def _start(script: Script, last: Event, first: Event) -> str:
    """The rare events between two scenes go to the nearer one."""
    ids = [event.id for event in script.events]
    return ids[(ids.index(last.id) + ids.index(first.id) + 1) // 2]


def _within_forks(events: Sequence[Event], script: Script) -> set[int]:
    """The places within a run of events that are the own of several tracks."""
    track_of = script.track_of
    runs = groupby(range(len(events)), lambda place: events[place].id in track_of)
    forks = (list(run) for is_own, run in runs if is_own)
    several = (run for run in forks if len({track_of[events[place].id] for place in run}) > 1)
    return {place for run in several for place in run[1:]}


def _affinity(events: Sequence[Event], sequence_count: int) -> Floats:
    before = np.zeros((len(events), len(events)))
    for pair, count in tally(events, ()).before.items():
        before[pair] = count
    free = 2 * np.minimum(before, before.T) / (before + before.T + 2)
    sizes = np.array([event.support for event in events])
    spread = np.sqrt(sizes * (1 - sizes / (sequence_count + 1))).clip(1)
    company = (before + before.T - np.outer(sizes, sizes) / sequence_count) / np.outer(
        spread, spread
    )
    words = _telling_words(events)
    affinity = words @ words.T + WEIGHT_OF_FREE_ORDER * free + WEIGHT_OF_COMPANY * company.clip(0)
    np.fill_diagonal(affinity, 0)
    return floats(affinity)


def _telling_words(events: Sequence[Event]) -> Floats:
    """A unit row for each event, in which the words that few events use weigh most."""
    uses = [_word_shares(event) for event in events]
    words = sorted(set[str]().union(*uses))
    shares = np.sqrt([[own.get(word, 0) for word in words] for own in uses])
    spread = shares.sum(axis=0) / shares.max(axis=0, initial=0)
    return unit(shares * np.log(len(events) / spread))


def _word_shares(event: Event) -> dict[str, float]:
    texts = sorted(step.text for step in event.descriptions)
    texts = texts[:: len(texts) // STEPS_READ + 1]
    counts = Counter(word for text in texts for word in set(folded_words(text)) - FUNCTION_WORDS)
    return {word: count / len(texts) for word, count in counts.items() if count > 1}


def _best_cut(affinity: Floats, within_forks: Container[int]) -> tuple[int, ...]:
    """The first event of each scene, by dynamic programming over the number of scenes."""
    size = len(affinity)
    totals = np.pad(affinity.cumsum(axis=0).cumsum(axis=1), (1, 0)).tolist()

    def merit(start: int, end: int) -> float:
        within = totals[end][end] - 2 * totals[start][end] + totals[start][start]
        unevenness = (np.log((end - start) / USUAL_SIZE)) ** 2
        cost = COST_OF_A_SCENE + COST_OF_CUTTING_A_FORK * (start in within_forks)
        return float(within / (end - start) - cost - COST_OF_SIZE * unevenness)

    merits = {(a, b): round(merit(a, b), 4) for b in range(size + 1) for a in range(b)}
    cuts: dict[int, tuple[float, tuple[int, ...]]] = {0: (0, ())}
    whole = []
    for count in range(1, MOST_SCENES + 1):
        cuts = {
            end: max(
                (m + merits[a, end], (*firsts, a)) for a, (m, firsts) in cuts.items() if a < end
            )
            for end in range(count, size + 1)
        }
        whole += [cuts[size]] if count >= FEWEST_SCENES else []
    return max(whole)[1]

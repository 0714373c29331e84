"""How well a script's second events, tracks, participants and order agree with the labels."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import combinations
from statistics import fmean, harmonic_mean

import networkx as nx
from sklearn.metrics import adjusted_rand_score

from acquisition.corpus.cleaning import free_slug
from alignment.formats.drawing import Detail, Picture
from alignment.script.outline import Outline
from alignment.script.structure import Participant, Script
from benchmarks.corpora import Case
from benchmarks.induction_fitting.second_events import commonest
from benchmarks.structure_fitting.participants import silver_roles, stem

UNANIMOUS_FROM = 5


def second_event_f1(case: Case, script: Script) -> float:
    found = {step.key for step, _ in script.placements() if step.also}
    return 2 * len(found & case.second_events.keys()) / (len(found) + len(case.second_events))


def pair_agreements(case: Case, script: Script) -> list[bool]:
    """For each step with two events, whether those stand for its two labels."""
    labels = {(one.id, step.position): step.event for one in case.sequences for step in one.steps}
    names = {event.id: commonest(labels[key] for key in event.keys) for event in script.events}
    return [
        step.key in case.second_events
        and {names[event.id], names[step.also]} == {labels[step.key], case.second_events[step.key]}
        for event in script.events
        for step in event.descriptions
        if step.also
    ]


def track_agreement(case: Case, script: Script) -> float:
    """The adjusted Rand index over the sequences whose label names a track."""
    found = {sequence: track.id for track in script.tracks for sequence in track.sequences}
    ours = [found.get(sequence, "") for sequence in case.tracks]
    return float(adjusted_rand_score(list(case.tracks.values()), ours))


def participant_scores(case: Case, participants: Sequence[Participant]) -> tuple[float, float]:
    """B-cubed F1 over the labelled nouns that two steps use, and the share of real participants.

    A compound that no participant lists goes by its head, and a missing noun is a set of its own.
    """
    roles = silver_roles()[free_slug(case.name)]
    role_of = {stem(noun): role for role, nouns in roles.items() for noun in nouns}
    owner_of = {stem(noun): one.id for one in participants for noun in one.nouns}
    texts = [f" {stem(step.text)} " for one in case.sequences for step in one.steps]
    pairs = [
        (role, owner_of.get(noun) or owner_of.get(noun.split()[-1]) or f"only {noun}")
        for noun, role in role_of.items()
        if sum(f" {noun} " in text for text in texts) > 1
    ]
    known = {*role_of, *(noun.split()[-1] for noun in role_of)}
    real = fmean(not known.isdisjoint(map(stem, one.nouns)) for one in participants)
    return harmonic_mean([purity(pairs, side=0), purity(pairs, side=1)]), real


def unanimous_orders_lost(script: Script) -> int:
    """The pairs of events that enough sequences order one way and none the other, with no path."""
    paths = defaultdict(list)
    for step, event in sorted(script.placements(), key=lambda pair: pair[0].key):
        paths[step.sequence] += [event.id] if event else []
    counts = Counter(p for path in paths.values() for p in combinations(dict.fromkeys(path), 2))
    order = nx.transitive_closure_dag(nx.DiGraph((e.before, e.after) for e in script.edges))
    return sum(
        count >= UNANIMOUS_FROM and not counts[second, first] and not order.has_edge(first, second)
        for (first, second), count in counts.items()
    )


def drawn_against_the_majority(script: Script) -> list[bool]:
    """For each event above another in the default picture, whether more people write it after."""
    outline = Outline(script, Picture(script, Detail()).events)
    return [
        outline.count(lower, upper) > outline.count(upper, lower)
        for above, below in combinations(outline.rows, 2)
        for upper in above.columns.values()
        for lower in below.columns.values()
    ]


def purity(pairs: Sequence[tuple[Hashable, Hashable]], side: int) -> float:
    cells, sizes = Counter(pairs), Counter(pair[side] for pair in pairs)
    return fmean(cells[pair] / sizes[pair[side]] for pair in pairs)

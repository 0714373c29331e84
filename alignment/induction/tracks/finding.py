"""A script's tracks: the strongest fork, grown into groups of sequences, which get names."""

from collections.abc import Iterator, Sequence

import numpy as np

from acquisition.corpus.records import SequenceRecord
from alignment.induction.grouping import Problem
from alignment.induction.tracks.forks import strongest_fork
from alignment.induction.tracks.marks import MIN_HOLDERS, Codebook, Marks, Steps
from alignment.induction.tracks.mixture import Mixture
from alignment.script.labels import shorten
from alignment.script.structure import Script, Track
from alignment.script.tracks import with_tracks
from loomcore.language.arrays import Floats, Indices

MIN_STRENGTH = 8.0
MAX_TRACKS = 4
MAX_SAMPLE = 300
COST_OF_A_CHARACTER = 0.005


def find_tracks(
    problem: Problem, script: Script, min_strength: float = MIN_STRENGTH
) -> tuple[Track, ...]:
    """The ways to do the scenario, largest first, or none where people all do it one way.

    They are found in a sample. Only placing the other sequences takes time in proportion to them.
    """
    codebook = Codebook(script)
    sample = problem.sequences[:: (len(problem.sequences) - 1) // MAX_SAMPLE + 1]
    steps = Steps(sample, codebook)
    if (mixture := _mixture(sample, Marks(steps), min_strength)) is None:
        return ()
    if len(sample) < len(problem.sequences):
        steps = Steps(problem.sequences, codebook)
    return with_tracks(script, _named(problem, steps, mixture)).tracks


def _mixture(sample: Sequence[SequenceRecord], marks: Marks, min_strength: float) -> Mixture | None:
    """Splits the largest track for as long as it has a fork. At first, all stand in one."""
    mixture, members, within = None, np.ones((1, len(sample)), np.float32), marks
    while len(members) < MAX_TRACKS:
        largest = members.sum(axis=1).argmax()
        rows = np.flatnonzero(members[largest])
        if mixture is not None:
            within = Marks(Steps([sample[row] for row in rows], marks.steps.codebook))
        fork = strongest_fork(within)
        if fork is None or fork.strength < min_strength:
            break
        sides = np.zeros((2, len(sample)), np.float32)
        sides[:, rows] = fork.takers, fork.others
        grown = Mixture.grown(marks, np.r_[np.delete(members, largest, axis=0), sides])
        members = grown.members(marks.steps)
        if members.sum(axis=1).min() < MIN_HOLDERS:
            break
        mixture = grown
    return mixture


def _named(problem: Problem, steps: Steps, mixture: Mixture) -> Iterator[Track]:
    members, keys = mixture.members(steps), list(problem.rows)
    taken: set[str] = set()
    for number, track in enumerate(np.argsort(-members.sum(axis=1), kind="stable"), 1):
        ranked = _telling_first(
            problem, steps, mixture.codes, mixture.evidence[track], members[track]
        )
        fresh = (row for row in ranked if shorten(problem.texts[row]).casefold() not in taken)
        row = next(fresh, ranked[0])
        label = shorten(problem.texts[row])
        taken.add(label.casefold())
        ids = tuple(problem.sequences[index].id for index in np.flatnonzero(members[track]))
        yield Track(f"t{number}", label, ids, label_source=keys[row])


def _telling_first(
    problem: Problem, steps: Steps, codes: Indices, evidence: Floats, members: Floats
) -> Indices:
    """The track's steps with its strongest mark, the short and typical ones first."""
    rows = np.unique(steps.uses_of(codes[[evidence.argmax()]])[0])
    rows = rows[members[steps.sequence[rows]] > 0]
    vectors = problem.vectors[rows]
    lengths = np.array([len(problem.texts[row]) for row in rows])
    merit = vectors @ vectors.mean(axis=0) - COST_OF_A_CHARACTER * lengths
    return rows[np.argsort(-merit.round(4), kind="stable")]

"""A script's tracks: the strongest fork, grown into groups of sequences, which get names."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from acquisition.corpus.records import SequenceRecord, StepKey
from alignment.induction.tracks.contrast import Contrast
from alignment.induction.tracks.forks import strongest_fork
from alignment.induction.tracks.marks import MIN_HOLDERS, Codebook, Marks, Steps
from alignment.induction.tracks.mixture import Mixture
from alignment.script.grammar import by_use
from alignment.script.labels import shorten
from alignment.script.naming import typical_first
from alignment.script.structure import Description, Script, Track
from alignment.script.tracks import with_tracks
from loomcore.language.arrays import Floats, Indices

MIN_STRENGTH, MIN_STRENGTH_WITHIN_A_TRACK = 8.0, 12.0
MIN_SHARE_OF_TAKERS = 0.06
"""Among hundreds of marks, a handful of people share some oddity by chance."""
MAX_TRACKS = 4
MAX_SAMPLE = 300


def find_tracks(sequences: Sequence[SequenceRecord], script: Script) -> tuple[Track, ...]:
    """The ways to do the scenario, largest first, or none where people all do it one way.

    They are found in a sample. Only placing the other sequences takes time in proportion to them.
    Nothing parts people as plainly as their languages do, so in a mix they are found in the main
    one. The writers of the others are placed by their events.
    """
    main = by_use(script.languages)[0]
    others = [one for one in sequences if script.languages[one.id] != main]
    sequences = [one for one in sequences if script.languages[one.id] == main]
    codebook = Codebook(script, main)
    sample = sequences[:: (len(sequences) - 1) // MAX_SAMPLE + 1]
    marks = Marks(Steps(sample, codebook))
    if (mixture := _mixture(sample, marks)) is None:
        return ()
    sources = _label_sources(sample, script, marks, members := mixture.members(marks.steps))
    of_others = _by_events(others, sample, members, script)
    if len(sample) < len(sequences):
        members = mixture.members(Steps(sequences, codebook))
    everyone, members = [*sequences, *others], np.hstack([members, of_others])
    ids = ([one.id for one in compress(everyone, row)] for row in members)
    ranked = sorted(zip(ids, sources, strict=True), key=lambda pair: -len(pair[0]))
    tracks = (
        Track(f"t{number}", shorten(source.text), tuple(own), label_source=source.key)
        for number, (own, source) in enumerate(ranked, 1)
    )
    return with_tracks(script, tracks).tracks


def _by_events(
    others: Sequence[SequenceRecord],
    sample: Sequence[SequenceRecord],
    members: Floats,
    script: Script,
) -> Floats:
    """Tracks by the other sequences, from the events of each track's members in the sample."""
    if not others:
        return members[:, :0]
    codebook = Codebook(script, None)
    return Mixture.fitted(Marks(Steps(sample, codebook)), members).members(Steps(others, codebook))


def _mixture(sample: Sequence[SequenceRecord], marks: Marks) -> Mixture | None:
    """Splits the largest track for as long as it has a fork. At first, all stand in one."""
    mixture, members, within = None, np.ones((1, len(sample)), np.float32), marks
    while len(members) < MAX_TRACKS:
        largest = members.sum(axis=1).argmax()
        rows = np.flatnonzero(members[largest])
        if mixture is not None:
            within = Marks(Steps([sample[row] for row in rows.tolist()], marks.steps.codebook))
        fork = strongest_fork(within, MIN_SHARE_OF_TAKERS * len(sample))
        least = MIN_STRENGTH if mixture is None else MIN_STRENGTH_WITHIN_A_TRACK
        if fork is None or fork.strength < least:
            break
        sides = np.zeros((2, len(sample)), np.float32)
        sides[:, rows] = fork.takers, fork.others
        grown = Mixture.grown(marks, np.r_[np.delete(members, largest, axis=0), sides])
        members = grown.members(marks.steps)
        if members.sum(axis=1).min() < MIN_HOLDERS:
            break
        mixture = grown
    return mixture


def _label_sources(
    sample: Sequence[SequenceRecord], script: Script, marks: Marks, members: Floats
) -> Iterator[Description]:
    """For each track, a typical step with the mark that most sets it apart from the others."""
    described = {step.key: step for step, _ in script.placements()}
    keys = [StepKey(one.id, step.position) for one in sample for step in one.steps]
    inside, outside, _ = Contrast.of(members, members.sum(axis=0) - members, marks.holds)
    is_mostly_there = 2 * members @ marks.holds > members.sum(axis=0) @ marks.holds
    leads = np.where(inside > 0, inside - outside + is_mostly_there, -1).round(3)
    taken: set[str] = set()
    for mark, own in zip(marks.codes[leads.argmax(axis=1)], members, strict=True):
        steps = (described[keys[n]] for n in _telling_steps(marks.steps, mark, own))
        ranked = typical_first(steps, language=script.languages[sample[0].id])
        source = next((s for s in ranked if shorten(s.text).casefold() not in taken), ranked[0])
        taken.add(shorten(source.text).casefold())
        yield source


def _telling_steps(steps: Steps, mark: int, members: Floats) -> Indices:
    """The track's steps with that mark, in the event that has most of them."""
    rows = np.unique(steps.uses_of(np.array([mark]))[0])
    rows = rows[members[steps.sequence[rows]] > 0]
    return np.extract(steps.event[rows] == np.bincount(steps.event[rows]).argmax(), rows)

"""Mending tracks whose sequences have moved or gone."""

from collections import Counter
from dataclasses import replace

from alignment.script.labels import shorten
from alignment.script.structure import Description, Script, Track
from loomcore.language.words import folded_words

MAX_SHARE_OF_LONE_TRACK = 0.9
SEQUENCES_READ = 100


def without_lone_track(script: Script) -> Script:
    """The script without its only track, if nearly everyone takes it: they all do it one way."""
    sizes = [len(track.sequences) for track in script.tracks]
    is_idle = len(sizes) == 1 and sizes[0] >= MAX_SHARE_OF_LONE_TRACK * script.sequence_count
    return replace(script, tracks=()) if is_idle else script


def with_track_labels(script: Script) -> Script:
    """The script with each track's label taken from its source.

    A track that has lost its source, or has neither that nor a label, gets a new one.
    """
    if not script.tracks:
        return script
    steps = {step.key: step for step, _ in script.placements()}

    def labelled(track: Track) -> Track:
        if track.label and not track.label_source:
            return track
        source = track.label_source and steps.get(track.label_source)
        if not source or source.sequence not in track.sequences:
            source = _telling_step(script, track)
        return replace(track, label=shorten(source.text), label_source=source.key)

    return replace(script, tracks=tuple(map(labelled, script.tracks)))


def _telling_step(script: Script, track: Track) -> Description:
    """The step of the track whose words best tell its sequences from the others."""
    members = set(sorted(track.sequences)[:SEQUENCES_READ])
    rest = set(sorted(script.sequence_ids - set(track.sequences))[:SEQUENCES_READ])
    read = (
        step for step, _ in script.placements() if step.sequence in members or step.sequence in rest
    )
    words = {step: set(folded_words(step.text)) for step in read}
    said = {(step.sequence, word) for step, own in words.items() for word in own}
    inside = Counter(word for sequence, word in said if sequence in members)
    outside = Counter(word for sequence, word in said if sequence not in members)
    others = max(len(rest), 1)

    def merit(step: Description) -> float:
        leads = (inside[word] / len(members) - outside[word] / others for word in words[step])
        return sum(sorted(leads)) / (len(words[step]) + 2)

    own = (step for step in words if step.sequence in members)
    return min(own, key=lambda step: (-merit(step), step.key))

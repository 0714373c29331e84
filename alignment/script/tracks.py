"""Finding the events that are a track's own. It needs no encoder, so edits can afford it."""

from collections.abc import Iterable
from dataclasses import replace

from alignment.script.structure import Event, Script, Track

MIN_SEQUENCES, MIN_OF_A_RIVAL = 2, 3
MIN_LIFT = 4
"""A track's sequences hold its own events so many times as often as those of any other track."""
WIDE_GAP, MIN_LIFT_WITH_WIDE_GAP = 0.35, 2
"""Less will do where the shares differ this much, since a common event gathers stray steps."""
MIN_SHARE_OF_TRACK = 0.12
"""The few who mention a rare event can all stand in one track by chance."""


def with_tracks(script: Script, tracks: Iterable[Track]) -> Script:
    """The script with these tracks, each with its own events. One without sequences is dropped."""
    if not (tracks := list(tracks)):
        return replace(script, tracks=())
    known = script.sequence_ids
    members = {one: found for one in tracks if (found := known.intersection(one.sequences))}
    groups = list(members.values())
    # A lone track is set against all the other sequences.
    groups += [known - groups[0]] if len(groups) == 1 else []
    owners = [(event.id, _owner(event, groups)) for event in script.events]
    filled = (
        replace(
            one,
            sequences=tuple(filter(known.__contains__, one.sequences)),
            events=tuple(id for id, owner in owners if owner == index),
        )
        for index, one in enumerate(members)
    )
    return replace(script, tracks=tuple(filled))


def _owner(event: Event, groups: list[frozenset[str]]) -> int | None:
    counts = [len(group & event.holders) for group in groups]
    if not any(counts):
        return None
    best = counts.index(max(counts))
    others = [(counts[i], len(group)) for i, group in enumerate(groups) if i != best]
    # Absence from a few sequences says little, so it counts as half of one.
    pooled = max(sum(counts) - counts[best], 0.5) / (sum(size for _, size in others) + 1)
    rival = max([pooled, *(n / (size + 1) for n, size in others if n >= MIN_OF_A_RIVAL)])
    share = counts[best] / len(groups[best])
    lift = MIN_LIFT_WITH_WIDE_GAP if share - rival >= WIDE_GAP else MIN_LIFT
    is_usual = share >= max(MIN_SHARE_OF_TRACK, lift * rival)
    # By shares alone, a small track would own whatever a few of its sequences happen to mention.
    is_mostly_there = counts[best] >= MIN_SEQUENCES and 2 * counts[best] > sum(counts)
    return best if is_usual and is_mostly_there else None

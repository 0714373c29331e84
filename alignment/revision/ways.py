"""Putting sequences in the tracks that a model has described by their telling words."""

import re
from collections import defaultdict
from collections.abc import Sequence

from acquisition.corpus.records import SequenceRecord
from alignment.revision.regrouping import Way
from alignment.script.structure import Track

MIN_SHARE, MIN_SEQUENCES = 0.05, 2


def tracks_by_words(ways: Sequence[Way], sequences: Sequence[SequenceRecord]) -> tuple[Track, ...]:
    """A sequence takes the way that most of its steps give away, and none in a tie."""
    patterns = [_pattern(way.words) for way in ways]
    usual = next((index for index, way in enumerate(ways) if way.is_usual), None)
    members = defaultdict(list)
    for one in sequences if ways else ():
        hits = [sum(bool(cue.search(step.text)) for step in one.steps) for cue in patterns]
        if not any(hits):
            members[usual].append(one.id)
        elif hits.count(max(hits)) == 1:
            members[hits.index(max(hits))].append(one.id)
    least = max(MIN_SEQUENCES, MIN_SHARE * len(sequences))
    taken = [index for index in range(len(ways)) if len(members[index]) >= least]
    tracks = tuple(Track(f"t{n + 1}", ways[n].name, tuple(members[n])) for n in taken)
    return tracks if len(tracks) > 1 else ()


def _pattern(words: Sequence[str]) -> re.Pattern[str]:
    """Only Latin letters bound a word, since some scripts have no spaces."""
    choices = "|".join(map(re.escape, words)) or "(?!)"
    return re.compile(rf"(?<![a-z])(?:{choices})(?:s|es|d|ed|ing)?(?![a-z])", re.IGNORECASE)

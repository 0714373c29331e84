"""A script's tidy tables. `docs/norms.md` explains their columns."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import combinations
from math import inf
from typing import Any

import numpy as np

from acquisition.corpus.records import is_model_written
from acquisition.corpus.variables import Variables, names_in
from alignment.norms.estimates import Estimate, mean, share, share_of, spread
from alignment.norms.observations import Observations
from alignment.norms.ratings import ANSWER_COLUMNS, Ratings
from alignment.script.participation import sequences_naming
from alignment.script.thinning import order_of
from loomcore.files.tidy import TidyTable

Record = dict[str, Any]

LEVELS = (75, 50, 25)
"""Bower, Black and Turner's levels of mention, in percent."""

STEPS = ("sequence", "position", "text", "event", "label", "confidence", "also", "also_label")
EVENTS = (
    *("event", "label", "sequences", "share", "share_low", "share_high", "mean_position"),
    *("position_low", "position_high", "position_sd", "mean_step", "share_first", "share_last"),
    *("level", "steps", "scene", "track"),
)
RATED = {"": "mean", "_low": "low", "_high": "high", "_sd": "sd", "_raters": "raters"}
"""What follows a scale's name in a column's, and the field that it holds."""
ORDER = (
    *("first", "first_label", "second", "second_label", "sequences", "in_order", "reversed"),
    *("share", "share_low", "share_high", "share_reversed", "is_ordered"),
)
PARTICIPANTS = (
    *("participant", "label", "nouns", "events", "sequences", "share", "share_low", "share_high"),
)
SEQUENCES = ("sequence", "person", "steps", "events", "unassigned", "track", "is_model_written")


def with_interval(name: str, estimate: Estimate, prefix: str = "") -> Record:
    prefix = prefix or name
    return {name: estimate.value, f"{prefix}_low": estimate.low, f"{prefix}_high": estimate.high}


def steps_table(seen: Observations) -> TidyTable:
    labels: dict[str | None, str] = {event.id: event.label for event in seen.script.events}
    rows = []
    for step, index in (one for steps in seen.steps for one in steps):
        event, also = (None, None) if index is None else (seen.script.events[index].id, step.also)
        placed = event, labels.get(event), step.confidence, also, labels.get(also)
        rows.append((step.sequence, step.position, step.text, *placed))
    return TidyTable(STEPS, rows)


def events_table(
    seen: Observations, stability: Mapping[str, float] | None, ratings: Sequence[Ratings]
) -> TidyTable:
    records = list(_events(seen))
    for record in records:
        record["stability"] = (stability or {}).get(record["event"])
        for one in ratings:
            if rating := one.by_event.get(record["event"]):
                record |= {one.scale + end: asdict(rating)[name] for end, name in RATED.items()}
    rated = [one.scale + end for one in ratings for end in RATED]
    return TidyTable.of([*EVENTS, *["stability"] * (stability is not None), *rated], records)


def _events(seen: Observations) -> Iterator[Record]:
    script = seen.script
    scenes = {id: scene.label for scene in script.scenes for id in scene.events}
    tracks = {id: script.tracks[index].label for id, index in script.track_of.items()}
    measures = seen.mentioned, seen.position, seen.rank, seen.is_first, seen.is_last
    columns = (seen.by_person(values).T for values in measures)
    for event, mentioned, position, rank, first, last in zip(script.events, *columns, strict=True):
        mentioning = share(mentioned)
        yield {
            "event": event.id,
            "label": event.label,
            "sequences": event.support,
            **with_interval("share", mentioning),
            **with_interval("mean_position", mean(position), "position"),
            "position_sd": spread(position),
            "mean_step": mean(rank, (1, inf)).value,
            "share_first": mean(first).value,
            "share_last": mean(last).value,
            "level": next((x for x in LEVELS if round(100 * mentioning.value, 6) >= x), 0),
            "steps": len(event.descriptions),
            "scene": scenes.get(event.id),
            "track": tracks.get(event.id),
        }


def order_table(seen: Observations) -> TidyTable:
    """A row for each two events that some sequence orders, with the script's earlier one first."""
    events, votes = seen.script.events, seen.before
    counts = [(column[:, None] < seen.rank).sum(axis=0) for column in seen.rank.T]
    order = order_of(events, seen.script.edges)
    rows = []
    for a, b in combinations(range(len(events)), 2):
        forwards, backwards = int(counts[a][b]), int(counts[b][a])
        if total := forwards + backwards:
            names = events[a].id, events[a].label, events[b].id, events[b].label
            found = share_of(votes[a, b], votes[a, b] + votes[b, a])
            numbers = total, forwards, backwards, *found, 1 - found.value
            rows.append((*names, *numbers, order.holds(a, b)))
    return TidyTable(ORDER, rows)


def participants_table(seen: Observations) -> TidyTable:
    naming, rows = sequences_naming(seen.script), []
    for role in seen.script.participants:
        named = np.array([[id in naming[role.id]] for id in seen.sequences], float)
        parts = ", ".join(role.nouns), ", ".join(role.events), len(naming[role.id])
        rows.append((role.id, role.label, *parts, *share(seen.by_person(named)[:, 0])))
    return TidyTable(PARTICIPANTS, rows)


def sequences_table(seen: Observations, variables: Variables) -> TidyTable:
    """People are numbered, so that no id of theirs is written."""
    names = names_in(variables)
    tracks = {id: track.label for track in seen.script.tracks for id in track.sequences}
    unassigned = Counter(step.sequence for step in seen.script.unassigned)
    counts = np.c_[seen.person + 1, seen.lengths, seen.mentioned.sum(axis=1).astype(int)].tolist()
    rows = [
        (
            *(id, *numbers, unassigned[id], tracks.get(id), is_model_written(id)),
            *map(variables.get(id, {}).get, names),
        )
        for id, numbers in zip(seen.sequences, counts, strict=True)
    ]
    titles = (f"variable_{name}" if name.casefold() in SEQUENCES else name for name in names)
    return TidyTable([*SEQUENCES, *titles], rows)


def ratings_table(ratings: Sequence[Ratings]) -> TidyTable:
    rows = [(one.scale, *row) for one in ratings for row in one.answers.rows]
    return TidyTable(("scale", *ANSWER_COLUMNS), rows)

"""One script of the crowd's sequences and a draft's samples. The crowd's events are kept."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from acquisition.corpus.records import (
    MODEL_WRITTEN,
    SequenceRecord,
    StepKey,
    StepRecord,
    is_model_written,
)
from alignment.induction.grouping import UNASSIGNED, Grouping, Problem, in_canonical_order
from alignment.script.assembly import assemble
from alignment.script.naming import with_labels
from alignment.script.structure import Description, Event, Script
from alignment.script.thinning import without_loose_ends
from loomcore.language.arrays import one_thread
from loomcore.language.encoder import Encoder
from loomcore.language.languages import SEVERAL, base_of
from loomcore.language.steps.encoder import for_steps
from loomcore.language.words import plain
from loomcore.messages.refusal import Refusal
from prediction.generator.joint_groups import TWIN_LIKENESS, group_together

GUIDING_STEPS, MIN_GUIDES = 1200, 3
"""So many of people's steps are aligned with the samples, and so many sequences of each event."""


def peoples_events(script: Script) -> set[str]:
    """The ids of the events that a person wrote a step of."""
    written = (
        x for x in script.events if not all(is_model_written(y.sequence) for y in x.descriptions)
    )
    return {event.id for event in written}


def joint_script(draft: Script, crowd: Script, encoder: Encoder) -> Script:
    """The samples' steps join the crowd's events or form new ones, and all are marked in their ids.

    Only people's steps are the crowd's. Beyond `GUIDING_STEPS`, a larger crowd adds little time.
    """
    if not peoples_events(crowd):
        raise Refusal(
            f'The crowd\'s script of "{crowd.scenario}" has no event that a person wrote, so there '
            "is nothing to compare the draft with. Give the draft first, and the crowd second."
        )
    if not draft.sequence_ids:
        raise Refusal(f'The draft of "{draft.scenario}" has no steps, so there is none to compare.')
    crowd, samples = _peoples_part(crowd), list(_marked_steps(draft))
    language = crowd.language if base_of(crowd.language) == base_of(draft.language) else SEVERAL
    guides = _guides(crowd)
    steps = [step for step, _ in crowd.placements() if step.sequence in guides]
    problem = Problem(
        _sequences([*steps, *(step for step, _ in samples)]),
        for_steps(encoder, language),
        given_language=language,
    )
    events = [{key for key in event.keys if key.sequence in guides} for event in crowd.events]
    with one_thread():
        grouping = group_together(problem, events, {x.key: own.id for x, own in samples if own})
        script = _assembled(crowd, problem, grouping)
    credit = {name: value for name, value in draft.provenance.items() if name == "language_model"}
    return replace(script, provenance={**crowd.provenance, **credit, "language": language})


def _peoples_part(script: Script) -> Script:
    def theirs(steps: tuple[Description, ...]) -> tuple[Description, ...]:
        return tuple(step for step in steps if not is_model_written(step.sequence))

    events = (replace(event, descriptions=theirs(event.descriptions)) for event in script.events)
    kept = tuple(event for event in events if event.descriptions)
    part = replace(script, events=kept, unassigned=theirs(script.unassigned))
    if len(kept) == len(script.events):
        return part
    return replace(without_loose_ends(part), provenance=script.provenance)


def _marked_steps(draft: Script) -> Iterator[tuple[Description, Event | None]]:
    """No person's id has the mark, so none is the same as a sample's."""
    mark = "" if all(map(is_model_written, draft.sequence_ids)) else f"{MODEL_WRITTEN}-"
    for step, event in draft.placements():
        yield Description(mark + step.sequence, step.position, step.text), event


def _guides(crowd: Script) -> set[str]:
    """The ids of the sequences that are aligned with the samples. A usual crowd is taken whole."""
    lengths = Counter(step.sequence for step, _ in crowd.placements())
    drawn = random.Random(0).sample(sorted(lengths), len(lengths))
    fitting = np.searchsorted(np.cumsum([lengths[id] for id in drawn]), GUIDING_STEPS, "right")
    turn, guides = {id: n for n, id in enumerate(drawn)}, set(drawn[:fitting])
    for event in crowd.events:
        holders = {step.sequence for step in event.descriptions}
        guides.update(sorted(holders, key=turn.__getitem__)[:MIN_GUIDES])
    return guides


def _sequences(steps: Iterable[Description]) -> tuple[SequenceRecord, ...]:
    found = defaultdict(list)
    for step in sorted(steps, key=lambda step: step.key):
        found[step.sequence].append(StepRecord(step.position, step.text))
    return in_canonical_order(SequenceRecord("", id, tuple(own)) for id, own in found.items())


def _assembled(crowd: Script, problem: Problem, grouping: Grouping) -> Script:
    by_model = [row for key, row in problem.rows.items() if is_model_written(key.sequence)]
    groups, keys = grouping.groups.tolist(), list(problem.rows)
    seconds = groups if grouping.also is None else grouping.also.tolist()
    ids = dict(enumerate(event.id for event in crowd.events))
    new = sorted({groups[row] for row in by_model} - {UNASSIGNED, *ids})
    ids |= zip(new, (id for n in count(1) if (id := f"m{n}") not in ids.values()), strict=False)
    members = defaultdict[str | None, list[Description]](list)
    for row in by_model:
        also = ids.get(seconds[row]) if seconds[row] != groups[row] else None
        members[ids.get(groups[row])].append(Description(*keys[row], problem.texts[row], also=also))
    homes = _new_homes(crowd.unassigned, problem, grouping, new)
    for step in crowd.unassigned:
        members[ids.get(homes.get(step.key, UNASSIGNED))].append(step)
    known = [replace(x, descriptions=(*x.descriptions, *members[x.id])) for x in crowd.events]
    languages = dict(zip((key.sequence for key in keys), problem.languages, strict=True))
    languages = crowd.languages | languages
    added = with_labels([Event(ids[x], "", tuple(members[ids[x]])) for x in new], (), languages)
    return assemble(crowd.scenario, [*known, *added], members[None])


def _new_homes(
    steps: Sequence[Description], problem: Problem, grouping: Grouping, new: list[int]
) -> dict[StepKey, int]:
    """The new groups of people's unassigned steps, so that what they too wrote isn't invented."""
    rows = np.flatnonzero(np.isin(grouping.groups, new))
    keys, groups = list(problem.rows), grouping.groups[rows].tolist()
    homes = {keys[row]: group for row, group in zip(rows, groups, strict=True)}
    if not (new and (rest := [step for step in steps if step.key not in problem.rows])):
        return homes
    likeness = problem.encoder.encode([plain(step.text) for step in rest]) @ problem.vectors[rows].T
    near = zip(rest, likeness.argmax(axis=1), likeness.max(axis=1), strict=True)
    return homes | {step.key: groups[at] for step, at, cosine in near if cosine >= TWIN_LIKENESS}

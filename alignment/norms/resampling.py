"""Inducing a script's events again on resamples of its people.

A resample is a bootstrap draw with each person taken once, since two copies of one sequence would
make an event of every step. It holds about two thirds of the people.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace

import numpy as np

from acquisition.corpus.records import SequenceRecord, StepKey, StepRecord
from alignment.induction.default.method import main_events
from alignment.induction.grouping import Grouping, Problem, in_canonical_order
from alignment.induction.methods import load_method
from alignment.induction.pipeline import check_granularity, encoder_for
from alignment.norms.observations import Observations
from alignment.norms.stability import (
    MAX_POOL,
    MAX_STEPS_IN_A_RUN,
    MIN_PEOPLE,
    NOT_DRAWN,
    USUAL_RUNS,
    Resamples,
    Settings,
)
from alignment.script.structure import Script
from loomcore.language.arrays import one_thread
from loomcore.language.encoder import Encoder, RememberingEncoder
from loomcore.messages.progress import Progress, no_progress
from loomcore.messages.refusal import Refusal
from loomcore.runtime.threads import on_all_cores

MAX_RUNS = 1000


def resample(
    script: Script,
    encoder: Encoder,
    writers: Mapping[str, str] | None = None,
    runs: int = USUAL_RUNS,
    report: Progress = no_progress,
) -> Resamples:
    """The runs see only the steps: no crowd links, and no reviewers' decisions."""
    if not 1 <= runs <= MAX_RUNS:
        raise Refusal(f"{runs} resamples were asked for. Give a number from 1 to {MAX_RUNS:,}.")
    people = _people(Observations(script, writers or {}))
    if len(people) < MIN_PEOPLE:
        raise Refusal(f"Stability needs {MIN_PEOPLE} people, and this script has {len(people)}.")
    settings, random = Settings.of(script), np.random.default_rng(0)
    pool = [people[n] for n in random.permutation(len(people))[:MAX_POOL]]
    whole = Problem(
        in_canonical_order(one for theirs in pool for one in theirs),
        RememberingEncoder(encoder_for(settings.method, encoder, settings.language)),
        check_granularity(settings.granularity),
        given_language=settings.language,
    )
    # Each text is encoded here, once, and not by several runs at the same time.
    replace(whole, report=lambda _, stage: report(0, stage)).vectors  # noqa: B018
    parts = [replace(whole, sequences=_drawn(pool, random)) for _ in range(runs)]
    found = np.full((runs, len(whole.rows)), NOT_DRAWN, np.int16)
    group, is_default = _method(settings.method), settings.method == "default"

    def run(part: Problem) -> tuple[list[StepKey], Grouping]:
        part = replace(part)  # What it caches goes with this copy.
        return list(part.rows), group(part)

    # The other methods share one WordNet reader.
    each = on_all_cores(run, parts) if is_default else (run(part) for part in parts)
    with one_thread(), closing(each):
        for number, (keys, grouping) in enumerate(each):
            found[number, [whole.rows[key] for key in keys]] = grouping.groups
            report((number + 1) / runs, "Inducing on resamples")
    return Resamples(list(whole.rows), found)


def _method(name: str) -> Callable[[Problem], Grouping]:
    """Second events play no part, and finding them takes time."""
    return main_events if name == "default" else load_method(name)


def _people(seen: Observations) -> list[list[SequenceRecord]]:
    """Each person's sequences, in an order that doesn't depend on their ids."""
    person = dict(zip(seen.sequences, seen.person.tolist(), strict=True))
    records = (
        SequenceRecord("", id, tuple(StepRecord(one.position, one.text) for one, _ in steps))
        for id, steps in zip(seen.sequences, seen.steps, strict=True)
    )
    people: dict[int, list[SequenceRecord]] = {}
    for one in in_canonical_order(records):
        people.setdefault(person[one.id], []).append(one)
    return list(people.values())


def _drawn(
    pool: Sequence[list[SequenceRecord]], random: np.random.Generator
) -> tuple[SequenceRecord, ...]:
    people = dict.fromkeys(random.integers(len(pool), size=len(pool)).tolist())
    drawn = [one for person in people for one in pool[person]]
    fitting = np.searchsorted(np.cumsum([len(one.steps) for one in drawn]), MAX_STEPS_IN_A_RUN)
    return in_canonical_order(drawn[: max(int(fitting), 2)])

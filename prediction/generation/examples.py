"""Sequences as generation takes them: each scenario's lists of step texts."""

from collections.abc import Iterable, Mapping, Sequence

from acquisition.corpus.records import SequenceRecord, StepRecord

Steps = tuple[str, ...]
Examples = Mapping[str, Sequence[Steps]]

MODEL_WRITTEN = "model-written"


def by_scenario(sequences: Iterable[SequenceRecord]) -> dict[str, list[Steps]]:
    examples: dict[str, list[Steps]] = {}
    for one in sequences:
        if one.steps:
            examples.setdefault(one.scenario, []).append(tuple(step.text for step in one.steps))
    return examples


def as_records(scenario: str, sequences: Iterable[Steps], prefix: str = "") -> list[SequenceRecord]:
    return [
        SequenceRecord(
            scenario,
            f"{prefix}{number}",
            tuple(StepRecord(position, text) for position, text in enumerate(steps, start=1)),
        )
        for number, steps in enumerate(sequences, start=1)
    ]

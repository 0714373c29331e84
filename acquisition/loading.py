"""A scenario's included sequences and links, as the plain values that engines take."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from acquisition.corpus.records import LinkRecord, SequenceRecord, StepKey, StepRecord
from acquisition.models import Link, Scenario, Step


def load_sequences(scenario: Scenario) -> list[SequenceRecord]:
    return list(stream_sequences(scenario))


def stream_sequences(scenario: Scenario) -> Iterator[SequenceRecord]:
    """In the order in which they were added, and never all in memory."""
    steps = Step.objects.filter(sequence__scenario=scenario, sequence__included=True)
    rows = steps.order_by("sequence_id", "position").values_list(
        "sequence__key", "position", "text", "reference_event"
    )
    for key, group in groupby(rows.iterator(), itemgetter(0)):
        yield SequenceRecord(scenario.name, key, tuple(StepRecord(*row[1:]) for row in group), key)


def load_texts(scenario: Scenario) -> dict[StepKey, str]:
    steps = Step.objects.filter(sequence__scenario=scenario, sequence__included=True).order_by()
    rows = steps.values_list("sequence__key", "position", "text")
    return {StepKey(key, position): text for key, position, text in rows}


def left_out_texts(scenario: Scenario) -> list[str]:
    steps = Step.objects.filter(sequence__scenario=scenario, sequence__included=False).order_by()
    return list(steps.exclude(text="").values_list("text", flat=True))


def load_links(scenario: Scenario) -> list[LinkRecord]:
    links = Link.objects.filter(
        included=True,
        other_sequence__scenario=scenario,
        other_sequence__included=True,
        step__sequence__included=True,
    )
    rows = links.order_by("id").values_list(
        "contributor__pseudonym",
        "step__sequence__key",
        "step__position",
        "other_sequence__key",
        "other_position",
        "after_position",
    )
    return [
        LinkRecord(scenario.name, contributor, StepKey(key, position), other, match, gap)
        for contributor, key, position, other, match, gap in rows
    ]

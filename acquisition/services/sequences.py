"""A scenario's included sequences and links, as the plain values that engines take."""

from collections.abc import Collection, Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from django.db.models import QuerySet

from acquisition.corpus.records import LinkRecord, SequenceRecord, StepKey, StepRecord
from acquisition.models import Link, Scenario, Step


def load_sequences(scenario: Scenario) -> list[SequenceRecord]:
    return list(stream_sequences(scenario))


def stream_sequences(scenario: Scenario) -> Iterator[SequenceRecord]:
    """The included sequences in the order in which they were added, never all in memory."""
    steps = Step.objects.filter(sequence__scenario=scenario, sequence__included=True)
    rows = steps.order_by("sequence_id", "position").values_list(
        "sequence__key", "position", "text", "reference_event"
    )
    for key, group in groupby(rows.iterator(), itemgetter(0)):
        yield SequenceRecord(scenario.name, key, tuple(StepRecord(*row[1:]) for row in group), key)


class Texts(NamedTuple):
    included: dict[StepKey, str]
    left_out: list[str]


def load_texts(scenario: Scenario) -> dict[StepKey, str]:
    return texts_by_scenario([scenario.pk])[scenario.pk].included


def texts_by_scenario(scenario_ids: Collection[int]) -> dict[int, Texts]:
    texts = {pk: Texts({}, []) for pk in scenario_ids}
    steps = Step.objects.filter(sequence__scenario__in=scenario_ids).order_by()
    rows = steps.values_list("sequence__scenario", "sequence__key", "position", "text")
    for pk, key, position, text in rows.filter(sequence__included=True):
        texts[pk].included[StepKey(key, position)] = text
    for pk, *_, text in rows.filter(sequence__included=False).exclude(text=""):
        texts[pk].left_out.append(text)
    return texts


def load_links(scenario: Scenario) -> list[LinkRecord]:
    links = Link.objects.filter(
        included=True,
        other_sequence__scenario=scenario,
        other_sequence__included=True,
        step__sequence__included=True,
    )
    return link_records(scenario.name, links)


def link_records(scenario_name: str, links: QuerySet[Link]) -> list[LinkRecord]:
    rows = links.order_by("id").values_list(
        "contributor__pseudonym",
        "step__sequence__key",
        "step__position",
        "other_sequence__key",
        "other_position",
        "after_position",
    )
    return [
        LinkRecord(scenario_name, contributor, StepKey(key, position), other, match, gap)
        for contributor, key, position, other, match, gap in rows
    ]

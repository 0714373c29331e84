"""Storing what a contributor has written in a campaign, as a sequence or a story."""

from itertools import count

from acquisition.corpus.identity import steps_digest, text_digest
from acquisition.corpus.records import StepKey, StepRecord
from acquisition.models import (
    Assignment,
    Link,
    Scenario,
    Sequence,
    SequenceOrigin,
    Step,
    Story,
    StoryOrigin,
)
from acquisition.services.scenarios import lock_scenario, mark_changed


def add_sequence(
    scenario: Scenario, texts: list[str], variables: dict[str, str] | None = None
) -> Sequence:
    """Add the steps under the scenario's next free number. Call this in a transaction."""
    mark_changed(scenario)  # First, as it also locks the scenario.
    keys = map(str, count(scenario.sequences.count() + 1))
    key = next(key for key in keys if not scenario.sequences.filter(key=key).exists())
    steps = [StepRecord(position, text) for position, text in enumerate(texts, 1)]
    sequence = Sequence.objects.create(
        scenario=scenario,
        key=key,
        source_id=key,
        digest=steps_digest(steps),
        origin=SequenceOrigin.CAMPAIGN,
        variables=variables or {},
    )
    Step.objects.bulk_create(
        Step(sequence_id=sequence.pk, position=step.position, text=step.text) for step in steps
    )
    return sequence


def add_story(scenario: Scenario, text: str, variables: dict[str, str] | None = None) -> Story:
    """Add the story under an id such as making-tea_001. Call this in a transaction."""
    lock_scenario(scenario)
    keys = (f"{scenario.slug}_{n:03}" for n in count(scenario.stories.count() + 1))
    key = next(key for key in keys if not Story.objects.filter(key=key).exists())
    return Story.objects.create(
        scenario=scenario,
        key=key,
        source_id=key,
        digest=text_digest(text),
        text=text,
        origin=StoryOrigin.CAMPAIGN,
        variables=variables or {},
    )


def save_link(
    assignment: Assignment,
    step: StepKey,
    other_sequence: str,
    *,
    other_position: int | None,
    after_position: int | None,
) -> None:
    """Store a contributor's link, in place of any that this assignment gave before."""
    scenario = assignment.item.scenario
    mark_changed(scenario)
    link = Link(
        pk=assignment.link_id,
        contributor_id=assignment.visit.contributor_id,
        step=Step.objects.get(
            sequence__scenario=scenario, sequence__key=step.sequence, position=step.position
        ),
        other_sequence=scenario.sequences.get(key=other_sequence),
        other_position=other_position,
        after_position=after_position,
    )
    link.save()
    assignment.link = link

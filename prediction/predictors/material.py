"""Loading what a model is trained on, with a record of who wrote it."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import Q

from acquisition.corpus.records import SequenceRecord
from acquisition.loading import stream_sequences
from acquisition.models import Assignment, Scenario, Visit
from alignment.script.structure import Script
from alignment.versions import current_scripts
from loomcore.snapshot import snapshot
from prediction.predictors.requesting import refuse_if_empty
from prediction.predictors.sources import (
    MAPPED,
    SCRIPTS,
    SEQUENCES,
    STORIES,
    Stocks,
    mapped_stories,
    take_stock,
)
from textmapping.standing import included_stories, stored_stories
from textmapping.stories.mentions import MappedStory
from textmapping.stories.story import Story


@dataclass(frozen=True)
class Material:
    stories: list[Story | MappedStory]
    sequences: list[SequenceRecord]
    scripts: list[Script]
    stocks: Stocks
    """Of the chosen sources."""
    writers: dict[int, int]
    """For each visit in which some of it was written, the contributor."""

    def holds_erased_text(self) -> bool:
        erased = Visit.objects.filter(erased=True).values_list("id", flat=True)
        return not self.writers.keys().isdisjoint(erased)


def load_material(sources: list[str]) -> Material:
    with snapshot():
        refuse_if_empty(sources, stocks := take_stock())
        scenarios = list(Scenario.objects.all())
        sequences = (x for one in scenarios for x in stream_sequences(one))
        return Material(
            _stories(sources),
            list(sequences) if SEQUENCES in sources else [],
            [script for _, script in current_scripts(scenarios)] if SCRIPTS in sources else [],
            {name: stocks[name] for name in sources},
            _writers(sources),
        )


def _stories(sources: Collection[str]) -> list[Story | MappedStory]:
    """A story that is in both sources counts once, with its mentions."""
    found: dict[int, Story | MappedStory] = {}
    if STORIES in sources:
        rows = included_stories().values_list("id", "key", "text", "scenario__name")
        found |= {pk: Story(key, text, scenario or "") for pk, key, text, scenario in rows}
    if MAPPED in sources:
        found |= {stored.row.pk: stored.mapped for stored in stored_stories(mapped_stories())}
    return [found[pk] for pk in sorted(found)]


def _writers(sources: Collection[str]) -> dict[int, int]:
    wrote = {
        STORIES: Q(story__included=True),
        MAPPED: Q(story__in=mapped_stories()),
        SEQUENCES: Q(sequence__included=True),
        # A script may keep a participant's noun from a sequence that was left out since.
        SCRIPTS: Q(sequence__isnull=False),
    }
    answers = Assignment.objects.filter(visit__erased=False)
    found = (answers.filter(wrote[x]).values_list("visit", "visit__contributor") for x in sources)
    return {visit: contributor for rows in found for visit, contributor in rows}

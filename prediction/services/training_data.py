"""Loading what a predictor is trained on, with a record of who wrote it."""

from collections.abc import Collection
from dataclasses import dataclass

from acquisition.corpus.records import SequenceRecord
from acquisition.models import Scenario, Sequence
from acquisition.services.sequences import stream_sequences
from alignment.script.structure import Script
from alignment.services.versions import current_scripts
from loomcore.services.snapshot import snapshot
from prediction.services.sources import (
    MAPPED,
    SCRIPTS,
    SEQUENCES,
    STORIES,
    Stocks,
    Writers,
    mapped_stories,
    refuse_if_empty,
    take_stock,
)
from textmapping.services.stories import included_stories, stored_stories
from textmapping.stories.mentions import MappedStory
from textmapping.stories.story import StoryRecord


@dataclass(frozen=True)
class TrainingData:
    stories: list[StoryRecord | MappedStory]
    sequences: list[SequenceRecord]
    scripts: list[Script]
    stocks: Stocks
    """The stock of each chosen source."""
    writers: Writers


def load_training_data(sources: list[str]) -> TrainingData:
    with snapshot():
        refuse_if_empty(sources, stocks := take_stock())
        scenarios = list(Scenario.objects.all())
        sequences = (x for one in scenarios for x in stream_sequences(one))
        return TrainingData(
            _stories(sources),
            list(sequences) if SEQUENCES in sources else [],
            [script for _, script in current_scripts(scenarios)] if SCRIPTS in sources else [],
            {name: stocks[name] for name in sources},
            _writers(sources),
        )


def _stories(sources: Collection[str]) -> list[StoryRecord | MappedStory]:
    """Load the stories. One that is in both sources counts once, with its mentions."""
    found: dict[int, StoryRecord | MappedStory] = {}
    if STORIES in sources:
        rows = included_stories().values_list("id", "key", "text", "scenario__name")
        found |= {pk: StoryRecord(key, text, scenario or "") for pk, key, text, scenario in rows}
    if MAPPED in sources:
        found |= {stored.row.pk: stored.mapped for stored in stored_stories(mapped_stories())}
    return [found[pk] for pk in sorted(found)]


def _writers(sources: Collection[str]) -> Writers:
    sequences, stories = Sequence.objects.all(), included_stories()
    # A script may keep a participant's noun from a sequence that was left out since.
    if SCRIPTS not in sources:
        sequences = sequences.filter(included=True) if SEQUENCES in sources else sequences.none()
    if STORIES not in sources:
        stories = mapped_stories() if MAPPED in sources else stories.none()
    return Writers.of(sequences, stories)

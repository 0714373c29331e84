"""What a project has to train on, whether that has changed since, and who wrote it."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from django.db.models import Count, QuerySet, Sum
from django.utils.text import get_text_list

from acquisition.corpus.records import SequenceRecord
from acquisition.models import Assignment, Scenario, Sequence, Story
from acquisition.services.erased_texts import erased_sequences, erased_stories, lock_erasure
from acquisition.services.languages import languages_of
from acquisition.services.scenarios import crowd_scenarios, crowd_sequences
from acquisition.services.sequences import stream_sequences
from alignment.models import Decision
from alignment.script.structure import Script
from alignment.services.versions import current_scripts
from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted
from loomcore.services.snapshot import snapshot
from prediction.models import TrainedPredictor
from textmapping.models import Correction
from textmapping.services.stories import included_stories, stored_stories
from textmapping.stories.english import Text, english_only
from textmapping.stories.mentions import MappedStory
from textmapping.stories.story import StoryRecord

STORIES, MAPPED, SEQUENCES, SCRIPTS = "stories", "mapped", "sequences", "scripts"
TEXT_SOURCES = (STORIES, MAPPED, SEQUENCES)
NOUNS = {STORIES: "story", MAPPED: "mapped story", SEQUENCES: "sequence", SCRIPTS: "script"}
KINDS: dict[str, tuple[type, ...]] = {
    STORIES: (StoryRecord, MappedStory),
    MAPPED: (MappedStory,),
    SEQUENCES: (SequenceRecord,),
    SCRIPTS: (Script,),
}
REMEDIES = {
    STORIES: "Import some, or run a campaign.",
    SEQUENCES: "Import some, or run a campaign.",
    MAPPED: "Map some on the Stories page, or with `scriptloom map-stories`.",
    SCRIPTS: "Align a scenario on the Scenarios page, or with `scriptloom align`.",
}


class Stock(NamedTuple):
    """How much one source holds."""

    size: int
    mark: str
    """A value that changes whenever the source does. Text is never edited, so ids tell enough."""


Stocks = Mapping[str, Stock]


class Writers(NamedTuple):
    """The people and texts that a model learns from, so that their erasure reaches the model."""

    contributors: set[int]
    sequences: set[int]
    stories: set[int]

    @classmethod
    def of(cls, sequences: QuerySet[Sequence], stories: QuerySet[Story]) -> Self:
        sequences = sequences.exclude(pk__in=erased_sequences())
        answers = Assignment.objects.values_list("visit__contributor", flat=True)
        return cls(
            {*answers.filter(sequence__in=sequences), *answers.filter(story__in=stories)},
            set(sequences.values_list("id", flat=True)),
            set(stories.values_list("id", flat=True)),
        )

    def any_erased(self) -> bool:
        return not (
            self.sequences.isdisjoint(erased_sequences().values_list("id", flat=True))
            and self.stories.isdisjoint(erased_stories().values_list("id", flat=True))
        )

    def lock_contributors(self) -> list[int]:
        """Return the contributors. An erasure either shows after this, or finds the new model."""
        lock_erasure()
        return sorted(self.contributors)


def mapped_stories() -> QuerySet[Story]:
    return included_stories().filter(mapping__version__isnull=False)


def take_stock() -> Stocks:
    sequences = _stock(crowd_sequences())
    mapped = _stock(mapped_stories(), Sum("mapping__version"), Sum("mapping__event_count"))
    corrections = Correction.objects.filter(branch=None).count()
    decisions = Decision.objects.filter(branch=None, scenario__in=crowd_scenarios()).aggregate(
        scripts=Count("scenario", distinct=True), ids=Sum("id")
    )
    return {
        STORIES: _stock(included_stories()),
        MAPPED: Stock(mapped.size, f"{mapped.mark} {mapped.size and corrections}"),
        SEQUENCES: sequences,
        SCRIPTS: Stock(decisions["scripts"], f"{decisions['ids']} {sequences.mark}"),
    }


def _stock(rows: QuerySet[Any], *sums: Sum) -> Stock:
    figures = rows.aggregate(Count("id"), Sum("id"), *sums)
    return Stock(figures["id__count"], " ".join(map(str, figures.values())))


def refuse_if_empty(sources: list[str], stocks: Stocks) -> None:
    if not any(stocks[name].size for name in sources):
        names = [name for name in sources if name != MAPPED or STORIES not in sources]
        listed = " or ".join("mapped stories" if name == MAPPED else name for name in names)
        raise Refusal(f"The project has no {listed} to train on. {REMEDIES[sources[0]]}")


def is_stale(trained: TrainedPredictor, stocks: Stocks) -> bool:
    return any(stocks[source].mark != mark for source, mark in trained.marks.items())


def describe(counts: Mapping[str, int]) -> str:
    """Word the counts, as in "12 stories (3 mapped) and 90 sequences"."""
    parts = {name: counted(counts[name], noun) for name, noun in NOUNS.items() if counts.get(name)}
    if STORIES in parts and parts.pop(MAPPED, ""):
        parts[STORIES] += f" ({counts[MAPPED]:,} mapped)"
    return get_text_list(list(parts.values()), "and")


@dataclass(frozen=True)
class TrainingData:
    stories: list[StoryRecord | MappedStory]
    sequences: list[SequenceRecord]
    scripts: list[Script]
    stocks: Stocks
    """The stock of each chosen source."""
    writers: Writers
    note: str = ""
    """Names what was skipped for its language."""


def load_training_data(sources: list[str]) -> TrainingData:
    with snapshot():
        refuse_if_empty(sources, stocks := take_stock())
        scenarios = list(crowd_scenarios())
        given: list[StoryRecord | MappedStory | SequenceRecord | Script] = [*_stories(sources)]
        if SEQUENCES in sources:
            given += (x for one in scenarios for x in stream_sequences(one))
        if SCRIPTS in sources:
            given += (script for _, script in current_scripts(scenarios))
        kept, note = english_texts("Training", given)
        stories = [one for one in kept if isinstance(one, StoryRecord | MappedStory)]
        sequences = [one for one in kept if isinstance(one, SequenceRecord)]
        scripts = [one for one in kept if isinstance(one, Script)]
        skipped = Counter(map(type, given)) - Counter(map(type, kept))
        lost = {name: sum(skipped[kind] for kind in KINDS[name]) for name in sources}
        used = {x: stocks[x]._replace(size=stocks[x].size - lost[x]) for x in sources}
        return TrainingData(stories, sequences, scripts, used, _writers(sources), note)


def english_texts(task: str, texts: Iterable[Text]) -> tuple[list[Text], str]:
    """Keep the project's English texts, and word the rest to follow a job's outcome."""
    scenarios, notes = list(Scenario.objects.all()), list[str]()
    languages = languages_of(scenarios)
    by_name = {one.name: languages[one.pk].tag for one in scenarios}
    return english_only(task, texts, by_name, notes.append), "".join(f". {x}" for x in notes)


def _stories(sources: Collection[str]) -> list[StoryRecord | MappedStory]:
    """Load the stories. One that is in both sources counts once, with its mentions."""
    found: dict[int, StoryRecord | MappedStory] = {}
    if STORIES in sources:
        rows = included_stories().values_list("id", "key", "text", "scenario__name")
        found |= {pk: StoryRecord(key, text, scenario or "") for pk, key, text, scenario in rows}
    if MAPPED in sources:
        found |= {x.row.pk: x.without_model for x in stored_stories(mapped_stories())}
    return [found[pk] for pk in sorted(found)]


def _writers(sources: Collection[str]) -> Writers:
    sequences, stories = Sequence.objects.filter(scenario__in=crowd_scenarios()), included_stories()
    # A script may keep a participant's noun from a sequence that was left out since.
    if SCRIPTS not in sources:
        sequences = sequences.filter(included=True) if SEQUENCES in sources else sequences.none()
    if STORIES not in sources:
        stories = mapped_stories() if MAPPED in sources else stories.none()
    return Writers.of(sequences, stories)

"""Stories as they stand now: the mapping, then the crowd's answers, then the corrections."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from django.db.models import QuerySet

from acquisition.models import Scenario, Story
from alignment.models import ScriptVersion
from alignment.script.structure import Script
from loomcore.services.history import History
from loomcore.services.log import Log
from textmapping.corrections.entailments import entail, with_entailments
from textmapping.corrections.mention_types import Types
from textmapping.corrections.statements import (
    LAYERS,
    Layer,
    Statement,
    apply_statements,
    load_statements,
)
from textmapping.corrections.stored_form import unpack_mentions, unpack_parse
from textmapping.corrections.tokens import unparsed
from textmapping.corrections.wordings import unmatched
from textmapping.formats.inscript_file import InScriptFile
from textmapping.models import Correction, Mapping, StoryBranch
from textmapping.services.scripts import annotating, types_by_version
from textmapping.stories.mentions import MappedStory, MentionKind
from textmapping.stories.story import ParsedStory, StoryRecord

BATCH_SIZE = 200
DERIVED_FIELDS = [
    "entailments",
    "unmatched",
    "certainty",
    "event_count",
    "mention_count",
    "confirmed_count",
]


@dataclass(frozen=True)
class StoredStory:
    row: Story
    mapping: Mapping
    """A blank one where the story has none."""
    types: Types
    """The script of the version that it was mapped to, and the labels of its types."""
    lines: Sequence[Correction]
    """Its whole history, with independent passes and what was undone."""

    @cached_property
    def mapped(self) -> MappedStory:
        """With the corrections, `confirmed` flags, entailment and, once it is mapped, the parse."""
        corrected = apply_statements(self.base, self.statements)
        return with_entailments(corrected, self.mapping.entailments)

    @cached_property
    def base(self) -> MappedStory:
        """As the mapper or the reference has it."""
        row, parse = self.row, self.mapping.parse
        story = StoryRecord(row.key, row.text, row.scenario.name if row.scenario else "")
        return unpack_mentions(self.mapping.mentions, story, parse and unpack_parse(parse, story))

    @cached_property
    def reference(self) -> InScriptFile | None:
        has_one = hasattr(self.row, "reference")
        return InScriptFile.read(self.row.reference.source(self.row.key)) if has_one else None

    @cached_property
    def words(self) -> ParsedStory:
        """The parse. Until there is one, tokens without dependencies."""
        if self.base.parse:
            return self.base.parse
        return unparsed(self.base.story, self.reference.story if self.reference else None)

    @cached_property
    def choices(self) -> dict[Layer, dict[str, str]]:
        """The types that its mentions can be given, with their labels."""
        stories = [self.base, *([self.reference.mentions()] if self.reference else [])]
        return {layer: self.types.choices(layer, stories) for layer in LAYERS}

    @cached_property
    def statements(self) -> list[Statement]:
        return self.statements_of(self.history().in_force, self.mapping.crowd)

    def statements_of(
        self, lines: Iterable[Correction], before: Iterable[dict[str, object]] = ()
    ) -> list[Statement]:
        rows = [*before, *(row for line in lines for row in line.statements)]
        return list(self.types.translated(load_statements(rows), self.choices)) if rows else []

    def history(self, branch: StoryBranch | None = None) -> History[Correction]:
        """The shared lines, or those of one pass, that were written in the story's scenario."""
        if branch and not branch.pk:
            return History([], branch)
        here = self.row.scenario_id, branch and branch.pk
        return History([x for x in self.lines if (x.scenario_id, x.branch_id) == here], branch)

    def log(self, branch: StoryBranch | None = None) -> Log[Correction]:
        return Log(self.row.corrections, self.history(branch), lambda _: "the same words")


def load_stories(scenario: Scenario | None) -> Iterator[StoredStory]:
    """A scenario's included stories, or the unassigned ones, in the order they were added."""
    return stored_stories(included_stories().filter(scenario=scenario))


def load_story(story_id: int) -> StoredStory | None:
    return next(stored_stories(Story.objects.exclude(text="").filter(pk=story_id)), None)


def included_stories() -> QuerySet[Story]:
    return Story.objects.filter(included=True).exclude(text="")


def stored_stories(
    stories: QuerySet[Story], known: dict[int | None, Types] | None = None
) -> Iterator[StoredStory]:
    """Memory holds one batch at a time. `known` has the types of versions that are loaded."""
    known = {} if known is None else known
    known[None] = Types()
    rows = stories.select_related("scenario", "mapping", "reference").order_by("id")
    last = 0
    # No cursor stays open, since callers write between batches.
    while batch := list(rows.filter(pk__gt=last)[:BATCH_SIZE]):
        mappings, lines = list(map(_mapping_of, batch)), defaultdict(list)
        for line in Correction.objects.filter(story__in=batch):
            lines[line.story_id].append(line)
        if new := {pk for one in mappings if (pk := one.version_id) and pk not in known}:
            versions = ScriptVersion.objects.select_related("scenario").filter(pk__in=new)
            known |= types_by_version(versions).items()
        for row, mapping in zip(batch, mappings, strict=True):
            yield StoredStory(row, mapping, known[mapping.version_id], lines[row.pk])
        if len(batch) < BATCH_SIZE:
            return
        last = batch[-1].pk


def _mapping_of(row: Story) -> Mapping:
    """Nothing points back at the row, so that memory is freed without the garbage collector."""
    for part in filter(None, (getattr(row, name, None) for name in ("mapping", "reference"))):
        part._meta.get_field("story").delete_cached_value(part)
    return row.mapping if hasattr(row, "mapping") else Mapping(story_id=row.pk)


def derive(stored: StoredStory, script: Script | None) -> None:
    """Brings the mapping's derived fields up to date. Without `script` the entailments stay."""
    corrected = apply_statements(stored.base, stored.statements)
    if script and corrected.parse:
        with annotating(script) as annotator:
            stored.mapping.entailments = entail(corrected, stored.statements, annotator)
    summarise(stored.mapping, corrected)


def summarise(mapping: Mapping, mapped: MappedStory) -> None:
    mentions = (*mapped.events, *mapped.participants)
    mapping.unmatched = list(unmatched(mapped))
    mapping.certainty = fmean([mention.confidence for mention in mentions] or [1])
    mapping.event_count = sum(mention.kind == MentionKind.SCRIPT for mention in mapped.events)
    mapping.mention_count = len(mentions)
    mapping.confirmed_count = sum(mention.confirmed for mention in mentions)

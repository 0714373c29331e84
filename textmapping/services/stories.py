"""Loading stories as they are now: the mapping, a model's labels, the crowd's, the corrections."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from django.db.models import QuerySet

from acquisition.models import Scenario, Story
from alignment.script.structure import Script
from loomcore.language.languages import is_english
from loomcore.messages.refusal import Refusal
from loomcore.services.history import History
from loomcore.services.log import Log
from textmapping.corrections.entailments import OUTDATED, entail, with_entailments
from textmapping.corrections.mention_types import MentionTypes
from textmapping.corrections.model_labels import (
    ModelLabel,
    in_force,
    load_model_labels,
    with_model_entailments,
    with_model_types,
)
from textmapping.corrections.statements import (
    Labelled,
    Statement,
    apply_statements,
    load_statements,
    span_of,
)
from textmapping.corrections.stored_form import unpack_mentions, unpack_parse
from textmapping.corrections.tokens import unparsed
from textmapping.corrections.wordings import unmatched, wording_of
from textmapping.formats.inscript import InScriptFile
from textmapping.models import Correction, Mapping, StoryBranch
from textmapping.services.scripts import (
    VERSIONS,
    accepted_paraphrases,
    annotating,
    enriched_script,
    types_by_version,
)
from textmapping.stories.english import foreign_language
from textmapping.stories.mentions import LAYERS, Layer, MappedStory, MentionKind, Span
from textmapping.stories.story import ParsedStory, StoryRecord

BATCH_SIZE = 200
DERIVED_FIELDS = [
    "entailments",
    "unmatched",
    "certainty",
    "event_count",
    "mention_count",
    "confirmed_count",
    "outdated_count",
]


@dataclass(frozen=True)
class StoredStory:
    """A story as the shared work sees it or, with a `branch`, as one independent pass does."""

    row: Story
    mapping: Mapping
    """This is blank where the story has none, and is never saved for a pass."""
    types: MentionTypes
    """These come from the version that the story was mapped to."""
    lines: Sequence[Correction]
    """Its log, with what was undone. A pass holds only its own lines."""
    branch: StoryBranch | None = None

    @cached_property
    def base(self) -> MappedStory:
        """The mentions as the mapper or the reference has them."""
        row, parse = self.row, self.mapping.parse
        story = StoryRecord(row.key, row.text, row.scenario.name if row.scenario else "")
        return unpack_mentions(self.mapping.mentions, story, parse and unpack_parse(parse, story))

    @cached_property
    def corrected(self) -> MappedStory:
        return apply_statements(with_model_types(self.base, self.model_labels), self.statements)

    @property
    def without_model(self) -> MappedStory:
        """The corrected mentions with the mapper's labels in place of a chat model's."""
        return apply_statements(self.base, self.statements)

    @cached_property
    def mapped(self) -> MappedStory:
        """The corrected mentions with their entailment labels, as pages and exports show them."""
        entailed = with_entailments(self.corrected, self.mapping.entailments)
        return with_model_entailments(entailed, self.model_labels)

    @cached_property
    def model_labels(self) -> list[ModelLabel]:
        """A chat model's labels that hold for this version, also under people's corrections."""
        if not self.mapping.model_labels or self.is_labelled_by_file:
            return []
        labels = in_force(load_model_labels(self.mapping.model_labels), self.base, self.types)
        return [label for label in labels if label.span not in self.paraphrased]

    @cached_property
    def paraphrased(self) -> set[Span]:
        """The clauses whose wording a reviewer has accepted. No model's label applies to them."""
        scenario, base = self.row.scenario, self.base
        if not (scenario and (accepted := accepted_paraphrases(scenario, self.types))):
            return set()
        return {span_of(one) for one in base.events if wording_of(base, one) in accepted}

    @property
    def is_labelled_by_file(self) -> bool:
        return bool(self.reference and self.reference.has_labels)

    @cached_property
    def outdated(self) -> dict[tuple[Layer, Span], str]:
        """The mentions whose type has changed since it was confirmed, with its label of then."""
        labelled = (one for one in self.statements if isinstance(one, Labelled))
        former = {(one.layer, one.span): one.former_label for one in labelled}
        places = ((x, span_of(one)) for x in LAYERS for one in self.corrected.mentions(x))
        return {place: label for place in places if (label := former.get(place))}

    @cached_property
    def reference(self) -> InScriptFile | None:
        """The InScript file that the story came in. A pass doesn't see it."""
        if self.branch or not hasattr(self.row, "reference"):
            return None
        return InScriptFile.read(self.row.reference.source(self.row.key))

    @cached_property
    def words(self) -> ParsedStory:
        """The parse or, until there is one, tokens without dependencies."""
        if self.base.parse:
            return self.base.parse
        return unparsed(self.base.story, self.reference.story if self.reference else None)

    @cached_property
    def imported_types(self) -> dict[Layer, set[str]]:
        """The type names of its InScript file or, in a pass, those of other stories' files."""
        if self.branch:
            return {layer: set(self.branch.imported_types.get(layer, ())) for layer in LAYERS}
        given = self.reference.mentions() if self.reference else MappedStory(self.base.story, None)
        return {layer: {x.type for x in given.mentions(layer) if x.type} for layer in LAYERS}

    @cached_property
    def choices(self) -> dict[Layer, dict[str, str]]:
        """The types that its mentions can be given, with their labels."""

        def of(layer: Layer) -> dict[str, str]:
            used = {one.type for one in self.corrected.mentions(layer) if one.type}
            return self.types.choices(layer, used | self.imported_types[layer])

        return {layer: of(layer) for layer in LAYERS}

    @cached_property
    def is_foreign(self) -> bool:
        """Whether it or its script isn't English. What was stored of it then stays as it is."""
        script = self.types.script
        return bool(foreign_language(self.row.text) or (script and not is_english(script.language)))

    @cached_property
    def script(self) -> Script | None:
        """The script that its clauses are compared with, once it is mapped."""
        if not (self.types.script and self.row.scenario and self.mapping.parse) or self.is_foreign:
            return None
        return self.types.script if self.branch else enriched_script(self.row.scenario, self.types)

    @cached_property
    def statements(self) -> list[Statement]:
        return self.statements_of(self.history.in_force, self.mapping.crowd)

    def statements_of(
        self, lines: Iterable[Correction], before: Iterable[dict[str, object]] = ()
    ) -> list[Statement]:
        rows = [*before, *(row for line in lines for row in line.statements)]
        return list(self.types.translated(load_statements(rows)))

    @cached_property
    def history(self) -> History[Correction]:
        return History(self.lines_of(self.branch.pk if self.branch else None), self.branch)

    @property
    def log(self) -> Log[Correction]:
        return Log(self.row.corrections, self.history, lambda _: "the same words")

    def lines_of(self, branch_id: int | None) -> list[Correction]:
        """Gives the lines of one pass, or the shared ones, that were written in this scenario."""
        here = self.row.scenario_id, branch_id
        return [line for line in self.lines if (line.scenario_id, line.branch_id) == here]


def included_stories() -> QuerySet[Story]:
    return Story.objects.filter(included=True).exclude(text="")


def load_stories(scenario: Scenario | None) -> Iterator[StoredStory]:
    """Loads a scenario's included stories, or the unassigned ones, in the order they were added."""
    return stored_stories(included_stories().filter(scenario=scenario))


def load_story(story_id: int) -> StoredStory | None:
    return next(stored_stories(Story.objects.exclude(text="").filter(pk=story_id)), None)


def require_story(story: Story) -> StoredStory:
    if not (stored := load_story(story.pk)):
        raise Refusal("This story has been erased or deleted.")
    return stored


def lock_story(story: Story) -> StoredStory:
    """Loads the story, which nobody else can change until the transaction ends."""
    list(Story.objects.select_for_update(no_key=True).filter(pk=story.pk).values("id"))
    return require_story(story)


def stored_stories(
    stories: QuerySet[Story], known: dict[int | None, MentionTypes] | None = None
) -> Iterator[StoredStory]:
    """Loads them one batch at a time. `known` has the types of versions that are loaded already."""
    known = {} if known is None else known
    known[None] = MentionTypes()
    rows = stories.select_related("scenario", "mapping", "reference").order_by("id")
    last = 0
    # No cursor stays open, since callers write between batches.
    while batch := list(rows.filter(pk__gt=last)[:BATCH_SIZE]):
        mappings, lines = list(map(_mapping_of, batch)), defaultdict(list)
        for line in Correction.objects.filter(story__in=batch):
            lines[line.story_id].append(line)
        if new := {pk for one in mappings if (pk := one.version_id) and pk not in known}:
            known |= types_by_version(VERSIONS.filter(pk__in=new)).items()
        for row, mapping in zip(batch, mappings, strict=True):
            yield StoredStory(row, mapping, known[mapping.version_id], lines[row.pk])
        if len(batch) < BATCH_SIZE:
            return
        last = batch[-1].pk


def _mapping_of(row: Story) -> Mapping:
    """Cuts the links back to the row, so that memory is freed without the garbage collector."""
    for part in filter(None, (getattr(row, name, None) for name in ("mapping", "reference"))):
        part._meta.get_field("story").delete_cached_value(part)
    return row.mapping if hasattr(row, "mapping") else Mapping(story_id=row.pk)


def derive(stored: StoredStory, script: Script | None) -> None:
    """Brings the mapping's derived fields up to date. Without `script` the entailments stay."""
    mapping, corrected = stored.mapping, stored.corrected
    if script and corrected.parse and not stored.is_foreign:
        with annotating(script) as annotator:
            mapping.entailments = entail(corrected, stored.statements, annotator)
    summarise(mapping, corrected)
    entailments = mapping.entailments.values()
    mapping.outdated_count = len(stored.outdated) + sum(OUTDATED in one for one in entailments)


def summarise(mapping: Mapping, mapped: MappedStory) -> None:
    """Fills in the fields that follow from the mentions alone."""
    mentions = (*mapped.events, *mapped.participants)
    mapping.unmatched = list(unmatched(mapped))
    mapping.certainty = fmean([mention.confidence for mention in mentions] or [1])
    mapping.event_count = sum(mention.kind == MentionKind.SCRIPT for mention in mapped.events)
    mapping.mention_count = len(mentions)
    mapping.confirmed_count = sum(mention.confirmed for mention in mentions)

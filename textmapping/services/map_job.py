"""The work of a mapping job. Stories are stored batch by batch, so a cancelled job loses none."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from django.db import transaction

from acquisition.models import Scenario
from alignment.models import ScriptVersion
from alignment.services.versions import release_version
from loomcore.jobs.kinds import Store
from loomcore.language.encoder import load_encoder
from loomcore.messages.progress import Progress
from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted
from loomcore.models import Job
from textmapping.corrections.lessons import lessons
from textmapping.corrections.mention_types import Types
from textmapping.corrections.references import Linker
from textmapping.corrections.stored_form import pack_mentions, pack_parse
from textmapping.corrections.wordings import with_paraphrases
from textmapping.crowd.verdicts import crowd_statements
from textmapping.mapping.mapper import Mapper
from textmapping.models import Mapping
from textmapping.services.scripts import accepted_paraphrases, enriched_script, load_types
from textmapping.services.stories import (
    DERIVED_FIELDS,
    StoredStory,
    derive,
    included_stories,
    stored_stories,
)
from textmapping.stories.mentions import MappedStory
from textmapping.stories.story import StoryRecord

BATCH_SIZE = 32
MAX_LESSONS = 300
LINKING_SAMPLE = 24
FIELDS = ["version", "fits_none", "parse", "mentions", "crowd", *DERIVED_FIELDS]


def map_stories(job: Job, report: Progress) -> Store:
    if not (scenario := Scenario.objects.filter(pk=int(job.subject)).first()):
        raise Refusal("The scenario has been deleted.")
    if not (version := release_version(scenario)):
        raise Refusal(f'"{scenario.name}" has no script yet. Align it first.')
    outcome = ScenarioMapping(version, report).run(again=job.arguments.get("again", False))
    return lambda: outcome


class ScenarioMapping:
    def __init__(self, version: ScriptVersion, report: Progress) -> None:
        self._version, self._report = version, report
        self._types = load_types(version)
        self._known: dict[int | None, Types] = {version.pk: self._types}
        self._script = enriched_script(version.scenario, self._types)
        self._paraphrases = accepted_paraphrases(version.scenario, self._types)
        self._crowd = crowd_statements(version.scenario)
        self._stories = included_stories().filter(scenario=version.scenario)

    def run(self, *, again: bool) -> str:
        if not self._script.events:
            raise Refusal(f'The script of "{self._script.scenario}" has no events. Align it again.')
        self._follow_crowd()
        due = self._stories if again else self._stories.exclude(mapping__version=self._version)
        if not (ids := list(due.order_by("id").values_list("id", flat=True))):
            return "No story is new"
        self._report(0.02, "Learning the script")
        taught = self._lessons()
        mapper, done = Mapper(self._script, load_encoder(), taught, entailment=False), 0
        linker, sampled = self._linker(mapper)
        for start in range(0, len(ids), BATCH_SIZE):
            self._report(0.1 + 0.9 * start / len(ids), f"Mapping story {start + 1} of {len(ids)}")
            batch = self._load(ids[start : start + BATCH_SIZE])
            results = _map_unless_known(mapper, [stored.base.story for stored in batch], sampled)
            done += self._store(list(map(partial(self._remapped, linker=linker), batch, results)))
        learned = f", learning from {len(taught):,} reviewed" if taught else ""
        return f"Mapped {counted(done, 'story')} to version {self._version.number}{learned}"

    def _load(self, ids: Sequence[int]) -> list[StoredStory]:
        return list(stored_stories(self._stories.filter(pk__in=ids), self._known))

    def _lessons(self) -> list[MappedStory]:
        reviewed = self._stories.filter(mapping__confirmed_count__gt=0)
        best = reviewed.order_by("-mapping__confirmed_count", "id").values_list("id", flat=True)
        return lessons([x.mapped for x in self._load(list(best[:MAX_LESSONS]))], self._types)

    def _linker(self, mapper: Mapper) -> tuple[Linker, dict[str, MappedStory]]:
        """Also gives the stories that were mapped for it, by their text."""
        ids = self._stories.exclude(reference=None).order_by("id").values_list("id", flat=True)
        sample = self._load(list(ids[:LINKING_SAMPLE]))
        references = [stored.reference.mentions() for stored in sample if stored.reference]
        mapped = list(mapper.map_all(reference.story for reference in references))
        linker = Linker(self._types, zip(references, mapped, strict=True))
        return linker, {one.story.text: one for one in mapped}

    def _remapped(self, stored: StoredStory, mapped: MappedStory, linker: Linker) -> StoredStory:
        if stored.reference and stored.reference.has_labels:
            mapped = linker.linked(stored.reference.mentions(), mapped)
        mapped = with_paraphrases(mapped, self._paraphrases)
        mapping = Mapping(
            story_id=stored.row.pk,
            version=self._version,
            parse=mapped.parse and pack_parse(mapped.parse),
            mentions=pack_mentions(mapped),
            crowd=self._crowd.get(stored.row.pk, []),
        )
        derive(fresh := replace(stored, mapping=mapping, types=self._types), self._script)
        return fresh

    def _follow_crowd(self) -> None:
        current = Mapping.objects.filter(story__in=self._stories, version=self._version)
        said = current.values_list("story", "crowd")
        ids = [story for story, crowd in said if crowd != self._crowd.get(story, [])]
        for start in range(0, len(ids), BATCH_SIZE):
            self._report(0.01, "Applying the crowd's answers")
            batch = self._load(ids[start : start + BATCH_SIZE])
            for stored in batch:
                stored.mapping.crowd = self._crowd.get(stored.row.pk, [])
                derive(stored, self._script)
            self._store(batch)

    @transaction.atomic
    def _store(self, batch: list[StoredStory]) -> int:
        """Meanwhile a story may have been corrected, moved to another scenario or erased."""
        wanted = self._stories.filter(pk__in=[stored.row.pk for stored in batch]).order_by("id")
        locked = wanted.select_for_update(no_key=True).only("id").prefetch_related("corrections")
        lines = {row.pk: list(row.corrections.all()) for row in locked}
        kept = [stored for stored in batch if stored.row.pk in lines]
        for stored in kept:
            if lines[stored.row.pk] != stored.lines:
                derive(replace(stored, lines=lines[stored.row.pk]), self._script)
        Mapping.objects.bulk_create(
            [stored.mapping for stored in kept],
            update_conflicts=True,
            update_fields=FIELDS,
            unique_fields=["story"],
        )
        return len(kept)


def _map_unless_known(
    mapper: Mapper, stories: list[StoryRecord], known: dict[str, MappedStory]
) -> Iterator[MappedStory]:
    fresh = mapper.map_all(story for story in stories if story.text not in known)
    return (known.get(story.text) or next(fresh) for story in stories)

"""Mapping a scenario's stories: the request, the job, and the signals that start it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import cache
from typing import TYPE_CHECKING, Any

from django.db import transaction

from acquisition.models import Assignment, Campaign, Scenario
from acquisition.services.campaigns.flags import GATHERING_TIME
from alignment.models import ScriptVersion
from alignment.script.structure import Script
from alignment.services.versions import release_version
from loomcore.jobs.kinds import Store
from loomcore.jobs.queue import submit
from loomcore.messages.progress import Progress
from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted
from loomcore.models import Job
from textmapping.corrections.lessons import as_reviewed, lessons
from textmapping.corrections.mention_types import MentionTypes
from textmapping.corrections.references import Linker
from textmapping.corrections.stored_form import pack_mentions, pack_parse
from textmapping.corrections.wordings import with_paraphrases
from textmapping.models import Correction, Mapping, UnaidedMapping
from textmapping.services import scripts
from textmapping.services.crowd_labels import STORY_TASKS, crowd_statements, reopen_items
from textmapping.services.languages import foreign_stories, unmapped_note
from textmapping.services.stories import (
    DERIVED_FIELDS,
    StoredStory,
    derive,
    included_stories,
    stored_stories,
)
from textmapping.stories.english import find_foreign
from textmapping.stories.mentions import MappedStory

if TYPE_CHECKING:
    from textmapping.mapping.story_encoder import EncodedStory

MAP, PLACE = "map-stories", "place-stories"
UNASSIGNED = "unassigned"
BATCH_SIZE = 32
MAX_LESSONS = 300
LINKING_SAMPLE = 24
FIELDS = ["version", "fits_none", "parse", "mentions", "crowd", "model_labels", *DERIVED_FIELDS]


def request_mapping(
    scenario: Scenario | None, *, again: bool = True, delay: timedelta = timedelta(0)
) -> Job:
    """Queues a job. Without `again`, it leaves the stories that are mapped to the present script.

    With no scenario, the job picks one for each story that has none, and has those mapped.
    """
    if scenario is None:
        return submit(PLACE, UNASSIGNED, "Pick the scenarios of stories", delay=delay)
    # A waiting job takes on the arguments of later requests, so "again" must never be unsaid.
    arguments = {"again": True} if again else {}
    return submit(MAP, scenario.pk, f"Map the stories of {scenario.name}", arguments, delay=delay)


def after_answer(assignment: Assignment, **_: Any) -> None:
    if assignment.story_id or assignment.campaign.task in STORY_TASKS:
        _map_what_is_new(assignment.item.scenario)


def after_script(scenario: Scenario, **_: Any) -> None:
    if scenario.stories.filter(included=True).exists():
        _map_what_is_new(scenario)


def map_again(scenarios: Iterable[Scenario], **_: Any) -> None:
    """Follows a change in what the mapper learns from, or in what evidence may quote."""
    for scenario in scenarios:
        running = Job.objects.filter(kind=MAP, subject=str(scenario.pk), state=Job.State.RUNNING)
        if Mapping.objects.filter(version__scenario=scenario).exists() or running.exists():
            request_mapping(scenario, delay=GATHERING_TIME)


def has_labelled_stories(scenario: Scenario, **_: Any) -> bool:
    """People chose events by their labels, so rewording those would put their work in doubt."""
    asked = Campaign.objects.filter(task__in=STORY_TASKS, items__scenario=scenario)
    return Correction.objects.filter(scenario=scenario).exists() or asked.exists()


def _map_what_is_new(scenario: Scenario) -> None:
    if scenario.versions.filter(event_count__gt=0).exists():
        request_mapping(scenario, again=False, delay=GATHERING_TIME)


def map_stories(job: Job, report: Progress) -> Store:
    if not (scenario := Scenario.objects.filter(pk=int(job.subject)).first()):
        raise Refusal("The scenario has been deleted.")
    if not (version := release_version(scenario)):
        raise Refusal(f'"{scenario.name}" has no script yet. Align it first.')
    outcome = MappingRun(version, report).run(again=job.arguments.get("again", False))
    return lambda: outcome


class MappingRun:
    """One job's work. It stores the stories batch by batch, so a cancelled job loses none."""

    def __init__(self, version: ScriptVersion, report: Progress) -> None:
        self._version, self._report = version, report
        self._types = scripts.load_types(version)
        self._known: dict[int | None, MentionTypes] = {version.pk: self._types}
        self._script = scripts.enriched_script(version.scenario, self._types)
        self._paraphrases = scripts.accepted_paraphrases(version.scenario, self._types)
        self._crowd = crowd_statements(version.scenario)
        self._stories = included_stories().filter(scenario=version.scenario)

    def run(self, *, again: bool) -> str:
        if not self._script.events:
            raise Refusal(f'The script of "{self._script.scenario}" has no events. Align it again.')
        self._apply_crowd()
        mapped = self._stories.filter(mapping__version=self._version)
        current = mapped.filter(unaided__version=self._version)
        due = self._stories if again else self._stories.exclude(pk__in=current)
        if foreign_script := list(filter(None, find_foreign([self._script]))):
            return f"Mapped no story{unmapped_note(foreign_script)}"
        foreign = foreign_stories(due)
        note = unmapped_note(foreign.values())
        due_ids = due.order_by("id").values_list("id", flat=True)
        if not (ids := [pk for pk in due_ids if pk not in foreign]):
            return f"Mapped no story{note}" if foreign else "No story is new"
        self._report(0.02, "Learning the script")
        taught = self._lessons()
        done = self._map(ids, MapperPair(self._script, self._types, taught))
        learned = f", learning from {len(taught):,} reviewed" if taught else ""
        return f"Mapped {counted(done, 'story')} to version {self._version.number}{learned}{note}"

    def _map(self, ids: list[int], mappers: "MapperPair") -> int:
        linker, done = self._linker(mappers), 0
        unaided = UnaidedMapping.objects.filter(version=self._version)
        has_unaided = set(unaided.values_list("story", flat=True))
        for start in range(0, len(ids), BATCH_SIZE):
            self._report(0.1 + 0.9 * start / len(ids), f"Mapping story {start + 1} of {len(ids)}")
            batch, remapped, suggestions = self._load(ids[start : start + BATCH_SIZE]), [], {}
            for stored, (encoded, mapped) in zip(batch, mappers.map_all(batch), strict=True):
                remapped.append(self._remapped(stored, mapped, linker))
                if stored.row.pk not in has_unaided:
                    suggestions[stored.row.pk] = mappers.unaided(encoded, mapped)
            done += self._store(remapped, suggestions)
            newcomers = {stored.row.pk for stored in batch if not stored.mapping.version_id}
            reopen_items(self._version.scenario, newcomers)
        return done

    def _load(self, ids: Sequence[int]) -> list[StoredStory]:
        return list(stored_stories(self._stories.filter(pk__in=ids), self._known))

    def _load_english(self, ids: Sequence[int]) -> list[StoredStory]:
        return [stored for stored in self._load(ids) if not stored.is_foreign]

    def _lessons(self) -> list[MappedStory]:
        reviewed = self._stories.filter(mapping__confirmed_count__gt=0)
        best = reviewed.order_by("-mapping__confirmed_count", "id").values_list("id", flat=True)
        types, stories = self._types, []
        for stored in self._load_english(list(best[:MAX_LESSONS])):
            said = replace(stored, types=types).statements
            stories.append(as_reviewed(stored.base, types.changed_since(stored.types.number), said))
        return lessons(stories, types)

    def _linker(self, mappers: "MapperPair") -> Linker:
        ids = self._stories.exclude(reference=None).order_by("id").values_list("id", flat=True)
        sample = self._load_english(list(ids[:LINKING_SAMPLE]))
        references = [stored.reference.mentions() for stored in sample if stored.reference]
        return Linker(self._types, zip(references, mappers.map_ahead(sample), strict=True))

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
            model_labels=stored.mapping.model_labels,
        )
        derive(fresh := replace(stored, mapping=mapping, types=self._types), self._script)
        return fresh

    def _apply_crowd(self) -> None:
        current = Mapping.objects.filter(story__in=self._stories, version=self._version)
        said = current.values_list("story", "crowd")
        ids = [story for story, crowd in said if crowd != self._crowd.get(story, [])]
        for start in range(0, len(ids), BATCH_SIZE):
            self._report(0.01, "Applying the crowd's answers")
            batch = self._load(ids[start : start + BATCH_SIZE])
            for stored in batch:
                stored.mapping.crowd = self._crowd.get(stored.row.pk, [])
                derive(stored, self._script)
            self._store(batch, {})

    @transaction.atomic
    def _store(self, batch: list[StoredStory], suggestions: dict[int, MappedStory]) -> int:
        """Meanwhile a story may have been corrected, labelled by a model, moved or erased."""
        wanted = self._stories.filter(pk__in=[stored.row.pk for stored in batch]).order_by("id")
        locked = wanted.select_for_update(no_key=True).only("id").prefetch_related("corrections")
        lines = {row.pk: list(row.corrections.all()) for row in locked}
        kept = [stored for stored in batch if stored.row.pk in lines]
        said = dict(Mapping.objects.filter(story__in=lines).values_list("story", "model_labels"))
        for stored in kept:
            labels = said.get(stored.row.pk, [])
            if lines[stored.row.pk] != stored.lines or labels != stored.mapping.model_labels:
                stored.mapping.model_labels = labels
                derive(replace(stored, lines=lines[stored.row.pk]), self._script)
        unaided = [
            UnaidedMapping(story_id=pk, version=self._version, mentions=pack_mentions(mapped))
            for pk, mapped in suggestions.items()
            if pk in lines
        ]
        upsert: dict[str, Any] = {"update_conflicts": True, "unique_fields": ["story"]}
        Mapping.objects.bulk_create([one.mapping for one in kept], update_fields=FIELDS, **upsert)
        UnaidedMapping.objects.bulk_create(unaided, update_fields=["version", "mentions"], **upsert)
        return len(kept)


class MapperPair:
    """The mapper that has learned from people, and the unaided one that passes start from."""

    def __init__(self, script: Script, types: MentionTypes, taught: list[MappedStory]) -> None:
        from loomcore.language.encoder import load_encoder
        from textmapping.mapping.mapper import Mapper
        from textmapping.mapping.story_encoder import StoryEncoder

        assert types.script
        self._encoder = StoryEncoder(load_encoder())
        collected = scripts.collected_script(types.script)
        self._taught = Mapper(script, self._encoder, taught, entailment=False)
        self._is_unaided = not taught and script == collected
        self._unaided = cache(lambda: Mapper(collected, self._encoder, entailment=False))
        self._ahead: dict[int, tuple[EncodedStory, MappedStory]] = {}

    def map_all(self, batch: list[StoredStory]) -> Iterator[tuple["EncodedStory", MappedStory]]:
        new = (x.base.story for x in batch if x.row.pk not in self._ahead)
        fresh = ((x, self._taught.map_encoded(x)) for x in self._encoder.encode_stories(new))
        return (self._ahead.get(stored.row.pk) or next(fresh) for stored in batch)

    def map_ahead(self, sample: list[StoredStory]) -> list[MappedStory]:
        """Maps these stories now, and remembers them for when their batch comes."""
        results = list(self.map_all(sample))
        self._ahead = {stored.row.pk: one for stored, one in zip(sample, results, strict=True)}
        return [mapped for _, mapped in results]

    def unaided(self, encoded: "EncodedStory", mapped: MappedStory) -> MappedStory:
        return mapped if self._is_unaided else self._unaided().map_encoded(encoded)

"""Storing stories: all or nothing, and only what is new."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from django.db import IntegrityError

from acquisition.corpus.cleaning import MAX_NAME_LENGTH
from acquisition.corpus.identity import text_digest
from acquisition.corpus.names import name_key
from acquisition.formats.reading import Reading
from acquisition.formats.report import ImportReport
from acquisition.importers import Store
from acquisition.models import Scenario, Story
from acquisition.scenarios import ensure_scenario
from loomcore.files.sources import Source
from loomcore.refusal import Refusal
from loomcore.wording import counted
from textmapping.editing.packing import pack_mentions
from textmapping.formats.inscript_reference import FULL_NAMES
from textmapping.formats.story_files import FoundStory, read_story_file
from textmapping.models import Mapping, Reference
from textmapping.standing import summarise

BATCH_SIZE = 500


def read_stories(sources: list[Source], reading: Reading) -> Store:
    found = [one for source in sources for one in read_story_file(source)]
    return lambda: StoryImport(found, reading.scenario).store()


def _with_full_names(found: list[FoundStory]) -> list[FoundStory]:
    """InScript's "cake" is DeScript's "baking a cake", unless the project has a "cake"."""
    own = set(Scenario.objects.values_list("name_key", flat=True))
    names = {short: full for short, full in FULL_NAMES.items() if short not in own}
    return [
        replace(one, story=replace(one.story, scenario=names[short]))
        if one.reference and (short := name_key(one.story.scenario)) in names
        else one
        for one in found
    ]


class StoryImport:
    """A story is known by its text together with its id, here or in the file that brought it."""

    def __init__(self, found: list[FoundStory], scenario: str | None) -> None:
        self._notes: list[str] = []
        self._found = self._placed(_with_full_names(found), scenario)
        self._known: dict[tuple[str, str], Story] = {}
        for row in Story.objects.only(
            "key", "source_id", "digest", "scenario", "origin"
        ).iterator():
            self._known[row.source_id, row.digest] = self._known[row.key, row.digest] = row
        self._keys = {row.key for row in self._known.values()}
        self._wanted = {one.story.id for one in found}
        self._scenarios: dict[str, Scenario] = {}

    def store(self) -> ImportReport:
        pairs = [(one, self._row(one)) for one in self._found]
        new = list({id(row): row for _, row in pairs if row.pk is None}.values())
        try:
            Story.objects.bulk_create(new, BATCH_SIZE)
        except IntegrityError as error:
            raise Refusal("Other stories took the same ids meanwhile. Import again.") from error
        if assigned := self._assign(pairs):
            self._notes.append(f"Named the scenario of {counted(assigned, 'story')} that had none.")
        mappings = self._store_references(pairs, {row.pk for row in new})
        confirmed = sum(mapping.confirmed_count for mapping in mappings)
        automatic = sum(mapping.mention_count for mapping in mappings) - confirmed
        added = Counter(
            {"story": len(new), "reference label": confirmed, "automatic label": automatic}
        )
        return ImportReport(added, (*self._notes, *self._remarks(new)))

    def _placed(self, found: list[FoundStory], scenario: str | None) -> list[FoundStory]:
        """`scenario` replaces the one that the files name, or picks one of several."""
        if not scenario:
            return found
        named = {name_key(x): x for one in found if (x := one.story.scenario)}
        if len(named) > 1:
            others = ", ".join(f'"{x}"' for key, x in named.items() if key != name_key(scenario))
            if name_key(scenario) not in named:
                raise Refusal(
                    f'The stories name several scenarios, and "{scenario}" is not among them: '
                    f"{others}. Name one of these or none, or import one scenario at a time."
                )
            self._notes.append(f"Left out the stories of the other scenarios: {others}.")
            found = [x for x in found if name_key(x.story.scenario) in ("", name_key(scenario))]
        return [replace(one, story=replace(one.story, scenario=scenario)) for one in found]

    def _row(self, found: FoundStory) -> Story:
        story = found.story
        for name, text in ((story.id, story.text), *found.aliases):
            if known := self._known.get((name, text_digest(text))):
                return known
        row = Story(
            scenario=self._scenario(story.scenario),
            key=self._free_key(story.id),
            source_id=story.id,
            digest=text_digest(story.text),
            text=story.text,
            origin=Story.Origin.IMPORT,
        )
        self._keys.add(row.key)
        self._known[row.source_id, row.digest] = row
        return row

    def _scenario(self, name: str) -> Scenario | None:
        if name and name not in self._scenarios:
            self._scenarios[name] = ensure_scenario(name)
        return self._scenarios.get(name)

    def _free_key(self, wanted: str) -> str:
        if wanted not in self._keys:
            return wanted
        keys = (f"{wanted[: MAX_NAME_LENGTH - 10]}-{number}" for number in count(2))
        return next(key for key in keys if key not in self._keys and key not in self._wanted)

    def _assign(self, pairs: list[tuple[FoundStory, Story]]) -> int:
        """A known story without a scenario gets the one that is named now."""
        changed = []
        for found, row in pairs:
            if row.scenario_id is None and (scenario := self._scenario(found.story.scenario)):
                row.scenario = scenario
                changed.append(row)
        Story.objects.bulk_update(changed, ["scenario"], BATCH_SIZE)
        return len(changed)

    def _store_references(
        self, pairs: list[tuple[FoundStory, Story]], new: set[int]
    ) -> list[Mapping]:
        lacking = Story.objects.filter(reference=None, origin=Story.Origin.IMPORT)
        wanted = set(lacking.values_list("id", flat=True))
        references, mappings = [], []
        for found, row in pairs:
            is_same = row.digest == text_digest(found.story.text)
            # Our own export of a story without a reference holds nothing new.
            is_export = row.pk not in new and not found.is_gold
            if found.reference and is_same and not is_export and row.pk in wanted:
                wanted.remove(row.pk)
                references.append(Reference.of(row, found.reference))
                mappings.append(Mapping(story=row, mentions=pack_mentions(found.labelled)))
                summarise(mappings[-1], found.labelled)
        Reference.objects.bulk_create(references, BATCH_SIZE)
        for start in range(0, len(mappings), BATCH_SIZE):
            batch = mappings[start : start + BATCH_SIZE]
            Mapping.objects.filter(story__in=[one.story for one in batch]).delete()
            Mapping.objects.bulk_create(batch)
        return mappings

    def _remarks(self, new: list[Story]) -> Iterator[str]:
        if renamed := [row for row in new if row.key != row.source_id]:
            yield (
                f"Gave {counted(len(renamed), 'story')} a fresh id, as another story has theirs: "
                f'"{renamed[0].source_id}" is now "{renamed[0].key}".'
            )
        if any(one.labelled.events and not one.reference for one in self._found):
            yield "Left out the mentions in JSON Lines. Only InScript's XML brings its labels."

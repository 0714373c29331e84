"""Importing stories. An import stores all or nothing, and only what is new."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, count

from django.db import IntegrityError

from acquisition.corpus.cleaning import MAX_NAME_LENGTH, name_key
from acquisition.corpus.identity import as_hidden, kept_of, text_digest
from acquisition.corpus.ids import FreshIds
from acquisition.corpus.import_notes import ERASED_STORY, REPLACED_STORY, ImportNote
from acquisition.formats.reading import ReadOptions
from acquisition.formats.report import ImportReport
from acquisition.models import Scenario, Story, StoryOrigin
from acquisition.services.imports.erased_people import ErasedPeople
from acquisition.services.imports.files import Importer, Store
from acquisition.services.scenarios import ensure_scenarios
from acquisition.services.variables import store_values
from loomcore.files.sources import Source
from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted
from textmapping.corrections.references import Linker
from textmapping.corrections.stored_form import pack_mentions
from textmapping.formats.inscript import FULL_NAMES, InScriptFile
from textmapping.formats.story_files import (
    FRESH_ID,
    RELEASED_ID,
    FoundStory,
    holds_stories,
    is_harmless_story_id,
    naming_words,
    read_story_file,
)
from textmapping.models import Mapping, Reference
from textmapping.services.mappings import map_again
from textmapping.services.stories import derive, stored_stories, summarise

BATCH_SIZE = 500


def read_stories(sources: list[Source], reading: ReadOptions) -> Store:
    found = [one for source in sources for one in read_story_file(source, reading)]
    return lambda: StoryImport(found, reading.scenario).store()


STORIES = Importer(holds_stories, read_stories)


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


def _ids_of(found: FoundStory) -> set[str]:
    return {found.story.id, *(name for name, _ in found.aliases)}


def _without_personal_id(found: FoundStory, key: str) -> Source:
    """Replaces the id inside an InScript file, if that id could name a person."""
    assert found.reference
    if all(is_harmless_story_id(name, found.story.scenario) for name in _ids_of(found)):
        return found.reference
    file = InScriptFile.read(found.reference)
    if is_harmless_story_id(file.story.id, found.story.scenario):
        return found.reference
    return Source(found.reference.name, file.with_id(key).xml())


def _take_on_references(story_ids: list[int]) -> None:
    """Puts a file's labels under the corrections of a story that the project already had."""
    stories = Story.objects.filter(pk__in=story_ids)
    list(stories.order_by("id").select_for_update(no_key=True).values("id"))
    for stored in stored_stories(stories):
        assert stored.reference
        given = stored.reference.mentions()
        if stored.mapping.version_id:
            given = Linker(stored.types, [(given, stored.base)]).linked(given, stored.base)
        stored.mapping.mentions = pack_mentions(given)
        derive(replace(stored), None)
        stored.mapping.save()
    map_again(Scenario.objects.filter(pk__in=stories.values("scenario")))


class StoryImport:
    """A story is known by its text together with its id, here or in the file that brought it."""

    def __init__(self, found: list[FoundStory], scenario: str | None) -> None:
        self._notes: list[str] = []
        self._found = self._placed(_with_full_names(found), scenario)
        self._known: dict[tuple[str, str], Story] = {}
        self._by_text: dict[str, Story] = {}
        self._keys: set[str] = set()
        rows = Story.objects.only("key", "source_id", "digest", "scenario", "origin")
        for row in rows.order_by("id").iterator():
            self._known[as_hidden(row.source_id), row.digest] = row
            self._known[as_hidden(row.key), row.digest] = row
            self._by_text.setdefault(row.digest, row)
            self._keys.add(row.key)
        self._erased = set(Story.objects.filter(text="").values_list("digest", flat=True))
        self._wanted = {one.story.id for one in found}
        self._fresh_ids = FreshIds(self._keys | self._wanted, FRESH_ID)
        self._renamed: list[tuple[str, str]] = []
        self._replaced = 0

    def store(self) -> ImportReport:
        pairs = [(one, self._row(one)) for one in self._without_erased_writers()]
        new = list({id(row): row for _, row in pairs if row.pk is None}.values())
        assigned = self._assign(pairs)
        try:
            Story.objects.bulk_create(new, BATCH_SIZE)
        except IntegrityError as error:
            raise Refusal("Other stories took the same ids meanwhile. Import again.") from error
        if assigned:
            self._notes.append(f"Named the scenario of {counted(assigned, 'story')} that had none.")
        mappings = self._store_references(pairs, {row.pk for row in new})
        confirmed = sum(mapping.confirmed_count for mapping in mappings)
        automatic = sum(mapping.mention_count for mapping in mappings) - confirmed
        added = Counter(
            {"story": len(new), "reference label": confirmed, "automatic label": automatic}
        )
        added["variable value"] = self._store_variables(pairs)
        return ImportReport(added, (*self._notes, *self._remarks()))

    def _store_variables(self, pairs: list[tuple[FoundStory, Story]]) -> int:
        noted: Counter[ImportNote] = Counter()
        given = {row.pk: found.variables for found, row in pairs if found.variables}
        added = store_values(Story, given, noted)
        self._notes += [note.about(number) for note, number in (+noted).items()]
        return added

    def _without_erased_writers(self) -> list[FoundStory]:
        by_scenario: dict[str, list[str]] = defaultdict(list)
        for one in self._found:
            by_scenario[name_key(one.story.scenario)] += _ids_of(one)
        people = ErasedPeople()
        erased = {name for names in by_scenario.values() for name in people.among(names)}
        kept = [one for one in self._found if erased.isdisjoint(_ids_of(one))]
        if left_out := len(self._found) - len(kept):
            self._notes.append(ERASED_STORY.about(left_out))
        return kept

    def _placed(self, found: list[FoundStory], scenario: str | None) -> list[FoundStory]:
        """Lets `scenario` replace the one that the files name, or pick one of several."""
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
        names = [
            (name, text_digest(text)) for name, text in ((story.id, story.text), *found.aliases)
        ]
        # A release numbers its stories itself, and erased text must stay out under any id.
        by_text = (x for name, x in names if RELEASED_ID.fullmatch(name) or x in self._erased)
        candidates = chain(
            (self._known.get((as_hidden(name), digest)) for name, digest in names),
            map(self._by_text.get, by_text),
        )
        if known := next(filter(None, candidates), None):
            return known
        kept = {name: kept_of(name, naming_words(story.scenario)) for name, _ in names}
        row = Story(
            key=self._free_key(story.id, story.scenario),
            source_id=kept[story.id][0],
            writer_digests=" ".join(sorted({x for _, digests in kept.values() for x in digests})),
            digest=names[0][1],
            text=story.text,
            origin=StoryOrigin.IMPORT,
        )
        self._keys.add(row.key)
        self._known[as_hidden(story.id), row.digest] = row
        return row

    def _free_key(self, wanted: str, scenario: str) -> str:
        if not is_harmless_story_id(wanted, scenario):
            self._replaced += 1
            return self._fresh_ids.instead_of(wanted)
        if wanted not in self._keys:
            return wanted
        keys = (f"{wanted[: MAX_NAME_LENGTH - 10]}-{number}" for number in count(2))
        key = next(key for key in keys if key not in self._keys and key not in self._wanted)
        self._renamed.append((wanted, key))
        return key

    def _assign(self, pairs: list[tuple[FoundStory, Story]]) -> int:
        """Gives stories without a scenario the one named now, and counts those that were known."""
        lacking: dict[int, tuple[str, Story]] = {}
        for found, row in pairs:
            if found.story.scenario and row.scenario_id is None:
                lacking.setdefault(id(row), (found.story.scenario, row))
        scenarios = ensure_scenarios(name for name, _ in lacking.values())
        for (_, row), scenario in zip(lacking.values(), scenarios, strict=True):
            row.scenario = scenario
        known = [row for _, row in lacking.values() if row.pk]
        Story.objects.bulk_update(known, ["scenario"], BATCH_SIZE)
        return len(known)

    def _store_references(
        self, pairs: list[tuple[FoundStory, Story]], new: set[int]
    ) -> list[Mapping]:
        lacking = Story.objects.filter(reference=None, origin=StoryOrigin.IMPORT)
        # The file of an erased story would bring its text back.
        wanted = set(lacking.exclude(text="").values_list("id", flat=True))
        references, mappings = [], []
        for found, row in pairs:
            is_same = row.digest == text_digest(found.story.text)
            # Our own export of a story without a reference holds nothing new.
            is_export = row.pk not in new and not found.is_gold
            if found.reference and is_same and not is_export and row.pk in wanted:
                wanted.remove(row.pk)
                references.append(Reference.of(row, _without_personal_id(found, row.key)))
                mappings.append(Mapping(story_id=row.pk, mentions=pack_mentions(found.labelled)))
                summarise(mappings[-1], found.labelled)
        Reference.objects.bulk_create(references, BATCH_SIZE)
        Mapping.objects.bulk_create([one for one in mappings if one.pk in new], BATCH_SIZE)
        known = [one.pk for one in mappings if one.pk not in new]
        for start in range(0, len(known), BATCH_SIZE):
            _take_on_references(known[start : start + BATCH_SIZE])
        return mappings

    def _remarks(self) -> Iterator[str]:
        if self._replaced:
            yield REPLACED_STORY.about(self._replaced)
        if self._renamed:
            wanted, key = self._renamed[0]
            yield (
                f"Gave {counted(len(self._renamed), 'story')} a fresh id, as another story has "
                f'theirs: "{wanted}" is now "{key}".'
            )
        if any(one.labelled.events and not one.reference for one in self._found):
            yield "Left out the mentions in JSON Lines. Only InScript's XML brings its labels."

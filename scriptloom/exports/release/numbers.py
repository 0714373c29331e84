"""Numbering a release's sequences and stories anew, so that it holds no id from a file."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from acquisition.corpus.ids import release_ids, renamed_link
from acquisition.corpus.records import LinkRecord, SequenceRecord, StepKey
from acquisition.corpus.variables import Variables
from acquisition.models import Scenario
from alignment.script.structure import Description, Event, Script, Track, with_second_steps
from scriptloom.exports.selection import Selection
from textmapping.formats.inscript import InScriptFile
from textmapping.formats.story_files import id_attribute, release_story_ids
from textmapping.services.stories import StoredStory

Ids = dict[str, str]
"""Maps each id in the project to its id in the release."""


class NumberedStory(StoredStory):
    @cached_property
    def reference(self) -> InScriptFile | None:
        file = super().reference
        return file and file.with_id(id_attribute(self.row.key))


@dataclass(frozen=True)
class NumberedSelection(Selection):
    variables: Collection[str] = ()
    _sequence_ids: dict[int, Ids] = field(default_factory=dict)
    _story_ids: dict[int, Ids] = field(default_factory=dict)

    def sequence_ids(self, scenario: Scenario) -> Ids:
        if scenario.pk not in self._sequence_ids:
            keys = scenario.sequences.order_by("id").values_list("key", flat=True)
            self._sequence_ids[scenario.pk] = release_ids(keys)
        return self._sequence_ids[scenario.pk]

    def story_ids(self, scenario: Scenario) -> Ids:
        if scenario.pk not in self._story_ids:
            keys = scenario.stories.order_by("id").values_list("key", flat=True)
            self._story_ids[scenario.pk] = release_story_ids(scenario.slug, keys)
        return self._story_ids[scenario.pk]

    def sequences_of(self, scenario: Scenario) -> Iterator[SequenceRecord]:
        ids = self.sequence_ids(scenario)
        for one in super().sequences_of(scenario):
            yield SequenceRecord(one.scenario, ids[one.id], one.steps, ids[one.id])

    def variables_of(self, scenario: Scenario) -> Variables:
        ids = self.sequence_ids(scenario)
        return {ids[key]: values for key, values in super().variables_of(scenario).items()}

    def story_variables_of(self, scenario: Scenario | None) -> Variables:
        assert scenario, "A release holds no story without a scenario."
        ids = self.story_ids(scenario)
        return {ids[key]: values for key, values in super().story_variables_of(scenario).items()}

    def writers_of(self, scenario: Scenario) -> dict[str, str]:
        ids = self.sequence_ids(scenario)
        return {ids[key]: person for key, person in super().writers_of(scenario).items()}

    def links_of(self, scenario: Scenario) -> list[LinkRecord]:
        new_id = self.sequence_ids(scenario).__getitem__
        return [renamed_link(link, new_id) for link in super().links_of(scenario)]

    def script_of(self, scenario: Scenario) -> Script | None:
        script = super().script_of(scenario)
        return script and _renamed_script(script, self.sequence_ids(scenario))

    def stories_of(self, scenario: Scenario | None) -> Iterator[StoredStory]:
        assert scenario, "A release holds no story without a scenario."
        ids = self.story_ids(scenario)
        for stored in super().stories_of(scenario):
            stored.row.key = ids[stored.row.key]  # This copy of the row is never saved.
            yield NumberedStory(stored.row, stored.mapping, stored.types, stored.lines)


def _renamed_script(script: Script, ids: Ids) -> Script:
    def steps(descriptions: Iterable[Description]) -> tuple[Description, ...]:
        return tuple(replace(step, sequence=ids[step.sequence]) for step in descriptions)

    def source(one: Event | Track) -> StepKey | None:
        return one.label_source and StepKey(ids[one.label_source[0]], one.label_source[1])

    def event(one: Event) -> Event:
        return replace(one, descriptions=steps(one.descriptions), label_source=source(one))

    def track(one: Track) -> Track:
        # Their old order would tell of the old ids.
        sequences = sorted((ids[id] for id in one.sequences), key=lambda id: (len(id), id))
        return replace(one, sequences=tuple(sequences), label_source=source(one))

    return replace(
        script,
        events=with_second_steps(map(event, script.events)),
        unassigned=steps(script.unassigned),
        tracks=tuple(map(track, script.tracks)),
    )

"""What an export holds. Every writer reads it here, so that a release can number it once."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field

from django.db.models import QuerySet

from acquisition.corpus.records import LinkRecord, SequenceRecord
from acquisition.corpus.variables import Variables, only
from acquisition.models import Scenario, Sequence, Step, Story
from acquisition.services.sequences import load_links, stream_sequences
from acquisition.services.variables import load_story_variables, load_variables, load_writers
from alignment.models import ScriptVersion
from alignment.script.structure import Script
from textmapping.services.stories import StoredStory, included_stories, load_stories


@dataclass(frozen=True)
class Selection:
    scenarios: list[Scenario]
    load_script: Callable[[Scenario], Script | None]
    """Exports hold the script as it stands, and releases the approved one."""
    with_unassigned: bool = False
    """Whether the stories that have no scenario are exported too."""
    full_graphs: bool = False
    """Whether pictures show every event, or the core script."""
    variables: Collection[str] | None = None
    """The names of the variables that it holds, or None for all."""
    versions: Mapping[Scenario, ScriptVersion | None] = field(default_factory=dict)
    """Where `load_script` gives stored versions, these."""

    @property
    def sequences(self) -> QuerySet[Sequence]:
        return Sequence.objects.filter(scenario__in=self.scenarios, included=True)

    @property
    def steps(self) -> QuerySet[Step]:
        return Step.objects.filter(sequence__scenario__in=self.scenarios, sequence__included=True)

    @property
    def stories(self) -> QuerySet[Story]:
        """The included stories of the scenarios, without those that have none."""
        return included_stories().filter(scenario__in=self.scenarios)

    def stream_sequences(self) -> Iterator[SequenceRecord]:
        for scenario in self.scenarios:
            yield from self.sequences_of(scenario)

    def sequences_of(self, scenario: Scenario) -> Iterator[SequenceRecord]:
        return stream_sequences(scenario)

    def variables_of(self, scenario: Scenario) -> Variables:
        return self._chosen(load_variables(scenario))

    def story_variables_of(self, scenario: Scenario | None) -> Variables:
        return self._chosen(load_story_variables(scenario))

    def writers_of(self, scenario: Scenario) -> dict[str, str]:
        return load_writers(scenario)

    def links_of(self, scenario: Scenario) -> list[LinkRecord]:
        return load_links(scenario)

    def script_of(self, scenario: Scenario) -> Script | None:
        return self.load_script(scenario)

    def stories_of(self, scenario: Scenario | None) -> Iterator[StoredStory]:
        return load_stories(scenario)

    def _chosen(self, variables: Variables) -> Variables:
        return variables if self.variables is None else only(variables, self.variables)

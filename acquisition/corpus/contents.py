"""What each file holds, and the one corpus that several files make together."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import TypeVar

from acquisition.corpus.cleaning import MAX_STEPS_IN_SEQUENCE, name_key
from acquisition.corpus.identity import Register, steps_digest
from acquisition.corpus.lists import is_json
from acquisition.corpus.records import (
    LabelRecord,
    LinkRecord,
    Origin,
    SequenceRecord,
    StepKey,
    StepRecord,
)
from acquisition.corpus.variables import Variables, check_same_writer, unified
from loomcore.messages.refusal import Place

Record = TypeVar("Record", SequenceRecord, LinkRecord, LabelRecord)


@dataclass(slots=True)
class SequenceDraft:
    """Collects one sequence's steps, which a file may give in any order."""

    scenario: str
    id: str
    source_id: str
    steps: dict[int, StepRecord] = field(default_factory=dict)
    last_position: int = 0
    is_verbatim: bool = False
    """Whether its steps are known to be as they were written, whatever they look like."""
    writer_ids: tuple[str, ...] = ()
    variables: dict[str, str] = field(default_factory=dict)
    has_revoked: bool = False

    def add(self, step: StepRecord, place: Place) -> None:
        if is_json(step.text) and not self.is_verbatim:
            raise place.refusal("A step is raw JSON. Give JSON a cell or a file of its own.")
        if self.steps.setdefault(step.position, step) != step:
            raise place.refusal(
                f'Sequence "{self.id}" of "{self.scenario}" already has another step at position '
                f"{step.position}. Give each step its own position, and each sequence its own id."
            )
        if len(self.steps) > MAX_STEPS_IN_SEQUENCE:
            raise place.refusal(
                f'Sequence "{self.id}" is over the limit of {MAX_STEPS_IN_SEQUENCE} steps. '
                "Give each person's steps their own sequence id."
            )
        self.last_position = step.position

    def finish(self) -> SequenceRecord:
        steps = tuple(self.steps[position] for position in sorted(self.steps))
        return SequenceRecord(
            self.scenario,
            self.id,
            steps,
            self.source_id,
            self.writer_ids,
            variables={} if self.has_revoked else self.variables,
            has_revoked=self.has_revoked,
        )


@dataclass(frozen=True)
class FileContent:
    file: str
    sequences: list[SequenceRecord] = field(default_factory=list)
    links: list[LinkRecord] = field(default_factory=list)
    labels: list[LabelRecord] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What the reader left out or assumed."""


@dataclass
class ScenarioCorpus:
    name: str
    place: Place
    """The first file that speaks of this scenario."""
    sequences_by_id: dict[str, SequenceRecord] = field(default_factory=dict)
    links: list[LinkRecord] = field(default_factory=list)
    labels: dict[StepKey, str] = field(default_factory=dict)
    quoted: dict[StepKey, str] = field(default_factory=dict)
    """The texts that files of labels give for their steps."""
    _register: Register = field(default_factory=Register)

    @property
    def sequences(self) -> list[SequenceRecord]:
        """The sequences, with the reference's events on their steps."""
        found = list(self.sequences_by_id.values())
        if variables := self.variables:
            found = [replace(one, variables=variables.get(one.id, {})) for one in found]
        return [self._labelled(sequence) for sequence in found] if self.labels else found

    @property
    def variables(self) -> Variables:
        return unified({key: one.variables for key, one in self.sequences_by_id.items()})

    def add_sequences(self, records: list[SequenceRecord], file: FileContent, title: str) -> None:
        mark = steps_digest(file.sequences[0].steps)  # A later export of the survey starts alike.
        for record, identity, is_new in self._register.admit(records):
            origin = _origin(record, title, identity.id)
            if is_new:
                self.sequences_by_id[identity.id] = replace(
                    record, scenario=self.name, id=identity.id, file_mark=mark, origins=(origin,)
                )
            else:
                known = self.sequences_by_id[identity.id]
                check_same_writer(record, known.variables, Place(file.file))
                self.sequences_by_id[identity.id] = _merged(known, record, origin)
            for step in record.steps:
                if step.event:
                    self.labels[StepKey(identity.id, step.position)] = step.event

    def add_labels(self, records: list[LabelRecord]) -> None:
        self.labels.update({one.step: one.event for one in records})
        self.quoted.update({one.step: one.text for one in records if one.text})

    def _labelled(self, sequence: SequenceRecord) -> SequenceRecord:
        steps = (
            replace(step, event=self.labels.get(StepKey(sequence.id, step.position), ""))
            for step in sequence.steps
        )
        return replace(sequence, steps=tuple(steps))


@dataclass(frozen=True)
class Corpus:
    scenarios: list[ScenarioCorpus]
    notes: list[str]

    @property
    def sequences(self) -> list[SequenceRecord]:
        return [sequence for scenario in self.scenarios for sequence in scenario.sequences]


def gather(contents: Iterable[FileContent]) -> Corpus:
    """Join the contents by scenario, with unique ids. A sequence in several files counts once."""
    scenarios: dict[str, ScenarioCorpus] = {}
    notes: list[str] = []

    def scenario_of(records: list[Record], file: str) -> ScenarioCorpus:
        name = records[0].scenario
        return scenarios.setdefault(name_key(name), ScenarioCorpus(name, Place(file)))

    met = Counter[str]()
    for content in contents:
        met[content.file] += 1  # DataFrames all have one name.
        title = content.file + f" ({met[content.file]})" * (met[content.file] > 1)
        for sequences in _by_scenario(content.sequences):
            scenario_of(sequences, content.file).add_sequences(sequences, content, title)
        for links in _by_scenario(content.links):
            scenario_of(links, content.file).links.extend(links)
        for labels in _by_scenario(content.labels):
            scenario_of(labels, content.file).add_labels(labels)
        notes += [f"{content.file}: {note}" for note in content.notes]
    return Corpus([scenarios[key] for key in sorted(scenarios)], notes)


def _origin(record: SequenceRecord, file: str, read_as: str) -> Origin:
    found = record.origins[0] if record.origins else Origin(file, f"list-{record.id}")
    own_id = record.id if record.source_id == record.id else ""
    return Origin(file, found.spot, found.ids, own_id, read_as)


def _merged(known: SequenceRecord, again: SequenceRecord, origin: Origin) -> SequenceRecord:
    has_revoked = known.has_revoked or again.has_revoked
    return replace(
        known,
        writer_ids=tuple({*known.writer_ids, *again.writer_ids}),
        variables={} if has_revoked else {**known.variables, **again.variables},
        has_revoked=has_revoked,
        origins=(*known.origins, origin),
    )


def _by_scenario(records: list[Record]) -> Iterable[list[Record]]:
    keys = {name: name_key(name) for name in {record.scenario for record in records}}
    groups: dict[str, list[Record]] = defaultdict(list)
    for record in records:
        groups[keys[record.scenario]].append(record)
    return groups.values()

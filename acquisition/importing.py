"""Storing a corpus: all or nothing, and only what is new."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from django.db import transaction

from acquisition.corpus.gathering import Corpus, ScenarioCorpus
from acquisition.corpus.identity import (
    Admission,
    Identity,
    Register,
    are_two,
    as_hidden,
    kept_of,
    writer_digest,
)
from acquisition.corpus.ids import is_harmless_among
from acquisition.corpus.records import StepKey, StepRecord, is_model_written
from acquisition.formats.report import ImportReport
from acquisition.importing_links import import_links
from acquisition.models import Scenario, Sequence, Step
from acquisition.scenarios import ensure_scenarios, lock_scenarios, mark_changed
from loomcore.wording import counted

BATCH_SIZE = 2_000
SCENARIOS_AT_ONCE = 200
EXAMPLES = 3
IDENTITY = ("key", "source_id", "digest")
BY_MODEL, REPLACED, ERASED = "model-written sequence", "replaced id", "erased sequence"

Erased = dict[str, list[tuple[int, Identity]]]
"""By the digest of their steps, the erased sequences with their scenarios' ids."""


class NewSequence(NamedTuple):
    row: Sequence
    steps: tuple[StepRecord, ...]


@transaction.atomic
def import_corpus(corpus: Corpus) -> ImportReport:
    added = Counter(dict.fromkeys(["sequence", "step", "reference label", "link"], 0))
    noted: Counter[str] = Counter()
    scenarios = ensure_scenarios(content.name for content in corpus.scenarios)
    imports = (
        ScenarioImport(scenario, content, added, noted)
        for scenario, content in zip(scenarios, corpus.scenarios, strict=True)
    )
    erased = _erased_sequences()
    while some := list(islice(imports, SCENARIOS_AT_ONCE)):
        _store_together(some, erased)
    notes = [_note(noun, number) for noun, number in (+noted).items()]
    sequences = (one for found in corpus.scenarios for one in found.sequences_by_id.values())
    return ImportReport(added, (*corpus.notes, *notes), tuple(islice(sequences, EXAMPLES)))


def replaced_ids_note(number: int, noun: str) -> str:
    return (
        f"Numbered {counted(number, noun)} afresh, in the order of the files, as the ids there "
        "could name people. Only short ids such as 17 or P001 are kept."
    )


def _note(noun: str, number: int) -> str:
    if noun == REPLACED:
        return replaced_ids_note(number, "sequence")
    if noun == ERASED:
        return f"Left out {counted(number, 'sequence')} that had been erased."
    if noun != BY_MODEL:
        return f"Skipped {counted(number, noun)} to unknown steps."
    return (
        f"Scripts, exports and releases leave out the {counted(number, noun)}, unless you choose "
        "Include again on the Sequences page."
    )


def _erased_sequences() -> Erased:
    erased: Erased = defaultdict(list)
    rows = Sequence.objects.filter(included=False, steps__text="").distinct()
    for scenario_id, key, source_id, digest in rows.values_list("scenario", *IDENTITY):
        erased[digest].append((scenario_id, Identity(key, source_id, digest)))
    return erased


def _store_together(imports: list["ScenarioImport"], erased: Erased) -> None:
    """Scenarios without links or labels share their queries."""
    lock_scenarios(scenarios := [one.scenario for one in imports])
    known: dict[int, list[Identity]] = defaultdict(list)
    rows = Sequence.objects.filter(scenario__in=scenarios).order_by("id")
    for scenario_id, *identity in rows.values_list("scenario", *IDENTITY):
        known[scenario_id].append(Identity._make(identity))
    new = (x for one in imports for x in one.admit(known[one.scenario.pk], erased))
    while batch := list(islice(new, BATCH_SIZE)):
        Sequence.objects.bulk_create(one.row for one in batch)
        steps = (
            Step(sequence_id=one.row.pk, position=step.position, text=step.text)
            for one in batch
            for step in one.steps
        )
        Step.objects.bulk_create(steps, BATCH_SIZE)
    for one in imports:
        one.store_labels_and_links()
    mark_changed(*(one.scenario for one in imports if one.has_new_inputs))


class ScenarioImport:
    def __init__(
        self, scenario: Scenario, content: ScenarioCorpus, added: Counter[str], noted: Counter[str]
    ) -> None:
        self.scenario, self._content, self._added, self._noted = scenario, content, added, noted
        self.has_new_inputs = False
        self._known: list[Identity] = []
        self._admissions: list[Admission] = []

    def admit(self, known: list[Identity], erased: Erased) -> Iterator[NewSequence]:
        records = list(self._content.sequences_by_id.values())
        self._known = known
        self._admissions = Register(known).admit(records, self._is_harmless)
        self._add_writers()
        for one in (one for one in self._admissions if one.is_new):
            if self._was_erased(one, erased):
                self._noted[ERASED] += 1
            else:
                yield self._new_sequence(one)

    def store_labels_and_links(self) -> None:
        if self._content.labels or self._content.links:
            self._store_labels(self._stored_steps())
        if self._content.links:
            added, skipped = import_links(self.scenario, self._content.links, self._stored_id)
            self._added["link"] += added
            self._noted["link"] += skipped
            self.has_new_inputs |= bool(added)

    def _is_harmless(self, file_id: str) -> bool:
        total = len(self._known) + len(self._content.sequences_by_id)
        return is_harmless_among(total, file_id, self.scenario.name)

    def _was_erased(self, new: Admission, erased: Erased) -> bool:
        """Whether it was erased from another scenario, such as one that has been renamed."""
        alike = [x for pk, x in erased.get(new.identity.digest, ()) if pk != self.scenario.pk]
        source_id = kept_of(new.record.source_id, self.scenario.name)[0] if alike else ""
        return not all(are_two(other.source_id, source_id) for other in alike)

    def _new_sequence(self, admission: Admission) -> NewSequence:
        record, (key, source_id, digest), _ = admission
        source_id, writers = kept_of(source_id, self.scenario.name)
        by_model = is_model_written(key)
        self.has_new_inputs |= not by_model
        self._added.update(sequence=1, step=len(record.steps))
        self._noted[BY_MODEL] += by_model
        self._noted[REPLACED] += key != record.id and not self._is_harmless(record.id)
        row = Sequence(
            scenario=self.scenario,
            key=key,
            source_id=source_id,
            writer_digests=" ".join(sorted(writers.union(map(writer_digest, record.writer_ids)))),
            digest=digest,
            origin=Sequence.Origin.MODEL if by_model else Sequence.Origin.IMPORT,
            included=not by_model,
        )
        return NewSequence(row, record.steps)

    def _add_writers(self) -> None:
        """A later export may have a column of ids that the first one lacked."""
        known = (one for one in self._admissions if not one.is_new)
        if not (given := {x.identity.id: d for x in known if (d := x.record.writer_ids)}):
            return
        changed = []
        for row in self.scenario.sequences.only("scenario", "key", "writer_digests"):
            digests = set(row.writer_digests.split())
            if more := set(map(writer_digest, given.get(row.key, ()))) - digests:
                row.writer_digests = " ".join(sorted(digests | more))
                changed.append(row)
        Sequence.objects.bulk_update(changed, ["writer_digests"], 200)

    @cached_property
    def _stored_ids(self) -> dict[str, str]:
        """By the digest of what a file may call it. This import's own ids count the most."""
        pairs = [
            *((one.source_id, one.id) for one in reversed(self._known) if one.source_id),
            *((one.id, one.id) for one in self._known),
            *((one.record.id, one.identity.id) for one in self._admissions),
        ]
        return {as_hidden(file_id): key for file_id, key in pairs}

    def _stored_id(self, file_id: str) -> str:
        return self._stored_ids.get(as_hidden(file_id), file_id)

    def _stored_steps(self) -> dict[StepKey, tuple[int, str]]:
        rows = Step.objects.filter(sequence__scenario=self.scenario).exclude(text="").order_by()
        columns = rows.values_list("sequence__key", "position", "id", "reference_event")
        if not (self._known or self._admissions):
            raise self._content.place.refusal(
                f'It refers to steps of "{self.scenario}", which has none. '
                "Import the sequences first, or together with this file."
            )
        return {StepKey(key, at): (pk, event) for key, at, pk, event in columns}

    def _store_labels(self, steps: dict[StepKey, tuple[int, str]]) -> None:
        changes: dict[str, list[int]] = defaultdict(list)
        for (file_id, position), event in self._content.labels.items():
            step_id, stored_event = steps.get(StepKey(self._stored_id(file_id), position), (0, ""))
            if not step_id:
                self._noted["reference label"] += 1
            elif event != stored_event:
                changes[event].append(step_id)
                self._added["reference label"] += 1
        for event, ids in changes.items():
            for start in range(0, len(ids), BATCH_SIZE):
                batch = Step.objects.filter(pk__in=ids[start : start + BATCH_SIZE])
                batch.update(reference_event=event)

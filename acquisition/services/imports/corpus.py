"""Storing the sequences, labels and links of a corpus that the project doesn't have yet."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from django.db import transaction

from acquisition.corpus import import_notes
from acquisition.corpus.contents import Corpus, ScenarioCorpus
from acquisition.corpus.identity import (
    Admission,
    Identity,
    Register,
    as_hidden,
    kept_of,
    sequences_meant,
    shown_id,
    under_writers_ids,
    writer_digest,
)
from acquisition.corpus.ids import is_harmless_among, release_ids
from acquisition.corpus.near_duplicates import has_long_id, is_same_answer, namesakes
from acquisition.corpus.records import SequenceRecord, StepKey, StepRecord, is_model_written
from acquisition.corpus.variables import check_same_writer
from acquisition.corpus.writers import person_marks
from acquisition.formats.report import ImportReport
from acquisition.models import Scenario, Sequence, SequenceOrigin, Step
from acquisition.services.imports.erased_people import ErasedPeople
from acquisition.services.imports.links import import_links
from acquisition.services.scenarios import ensure_scenarios, lock_scenarios, mark_changed
from acquisition.services.variables import revoke_values, store_values

BATCH_SIZE = 2_000
SCENARIOS_AT_ONCE = 200
EXAMPLES = 3


class StoredStep(NamedTuple):
    id: int
    event: str
    text: str


@transaction.atomic
def import_corpus(corpus: Corpus, variables: Collection[str] = ()) -> ImportReport:
    """`variables` are the names of the columns that were kept, even if they are empty."""
    added = Counter(dict.fromkeys(["sequence", "step", "reference label", "link"], 0))
    noted: Counter[import_notes.ImportNote] = Counter()
    scenarios = ensure_scenarios(content.name for content in corpus.scenarios)
    erased = ErasedPeople()
    imports = (
        ScenarioImport(scenario, content, variables, erased, added, noted)
        for scenario, content in zip(scenarios, corpus.scenarios, strict=True)
    )
    while some := list(islice(imports, SCENARIOS_AT_ONCE)):
        _store_together(some)
    notes = [note.about(number) for note, number in (+noted).items()]
    sequences = (one for found in corpus.scenarios for one in found.sequences_by_id.values())
    return ImportReport(added, (*corpus.notes, *notes), tuple(islice(sequences, EXAMPLES)))


def _store_together(imports: list["ScenarioImport"]) -> None:
    """Store several scenarios' sequences in shared queries, then each one's labels and links."""
    lock_scenarios(scenarios := [one.scenario for one in imports])
    known: dict[int, list[Identity]] = defaultdict(list)
    rows = Sequence.objects.filter(scenario__in=scenarios).order_by("id")
    for scenario_id, *identity in rows.values_list("scenario", "key", "source_id", "digest"):
        known[scenario_id].append(Identity._make(identity))
    new = (x for one in imports for x in one.admit(known[one.scenario.pk]))
    while batch := list(islice(new, BATCH_SIZE)):
        Sequence.objects.bulk_create(row for row, _ in batch)
        steps = (
            Step(sequence_id=row.pk, position=step.position, text=step.text)
            for row, own in batch
            for step in own
        )
        Step.objects.bulk_create(steps, BATCH_SIZE)
    for one in imports:
        one.store_labels_and_links()
    mark_changed(*(one.scenario for one in imports if one.has_new_inputs))


class ScenarioImport:
    """Decides what is new in one scenario's part of a corpus, and counts it for the report."""

    def __init__(
        self,
        scenario: Scenario,
        content: ScenarioCorpus,
        variables: Collection[str],
        erased: ErasedPeople,
        added: Counter[str],
        noted: Counter[import_notes.ImportNote],
    ) -> None:
        self.scenario, self._content, self._added, self._noted = scenario, content, added, noted
        self._erased, self._variables = erased, variables
        self.has_new_inputs = False
        self._known: list[Identity] = []
        self._admissions: list[Admission] = []

    def admit(self, known: list[Identity]) -> Iterator[tuple[Sequence, tuple[StepRecord, ...]]]:
        """Yield the unsaved row and the steps of each new sequence."""
        records = list(self._content.sequences_by_id.values())
        if self.scenario.is_for_scoring:
            records = under_writers_ids(records)
        self._known, register = known, Register(known, by_files_ids=self.scenario.is_for_scoring)
        self._admissions = register.admit(records, self._is_harmless)
        erased = self._erased.sequences_among(self.scenario, self._admissions)
        new = [one for one in self._admissions if one.is_new]
        writers = {x.identity.id: x.record.writer_ids for x in self._admissions}
        near_duplicates = self._near_duplicates(new)
        for key, earlier in near_duplicates.items():
            # An id that only the two share leads an erasure from one to the other.
            writers[key] = writers[earlier] = (*writers[key], f"{self.scenario.pk}/{earlier}")
        self._add_writers({one.id: writers[one.id] for one in known if writers.get(one.id)})
        self._add_variables(erased)
        missed = {near_duplicates.get(key, key) for key in erased}
        self._noted[import_notes.MISSED] += sum(one.id in missed for one in known)
        for one in new:
            if (key := one.identity.id) in erased:
                self._noted[import_notes.ERASED] += 1
            else:
                row = self._new_row(one, writers[key], is_near_duplicate=key in near_duplicates)
                yield row, one.record.steps

    def store_labels_and_links(self) -> None:
        if self._content.labels or self._content.links:
            self._store_labels(self._stored_steps())
        erased = self._erased.among({link.contributor for link in self._content.links})
        links = [link for link in self._content.links if link.contributor not in erased]
        self._noted[import_notes.ERASED_LINK] += len(self._content.links) - len(links)
        if links:
            added, skipped = import_links(self.scenario, links, self._stored_id)
            self._added["link"] += added
            self._noted[import_notes.SKIPPED_LINK] += skipped
            self.has_new_inputs |= bool(added)

    def _is_harmless(self, file_id: str) -> bool:
        total = len(self._known) + len(self._content.sequences_by_id)
        return is_harmless_among(total, file_id, self.scenario.name)

    def _near_duplicates(self, new: list[Admission]) -> dict[str, str]:
        """Map each new sequence to the stored one that is the same answer, read differently.

        People to score have none: another order, or a retest, is just what their scores measure.
        """
        if not (alike := namesakes(new, self._known, self._admissions)):
            return {}
        texts = defaultdict(list)
        rows = Step.objects.filter(sequence__scenario=self.scenario).exclude(text="")
        for key, text in rows.values_list("sequence__key", "text"):
            texts[key].append(text)
        same, doubtful = {}, set()
        may_be_same = not self.scenario.is_for_scoring
        for one, known in (pair for pair in alike if pair[1].id in texts):
            if may_be_same and is_same_answer(one.record, known.source_id, texts[known.id]):
                same[one.identity.id] = known.id
            elif has_long_id(one.record, known.source_id):
                doubtful.add(one.identity.id)
        self._noted[import_notes.SAME_ID] += len(doubtful - same.keys())
        return same

    def _new_row(
        self, admission: Admission, writer_ids: tuple[str, ...], *, is_near_duplicate: bool
    ) -> Sequence:
        record, (key, source_id, digest), _ = admission
        source_id, writers = kept_of(source_id, self.scenario.name)
        writers |= person_marks(record)
        by_model = is_model_written(key)
        is_included = not (by_model or is_near_duplicate)
        self.has_new_inputs |= is_included
        self._added.update(sequence=1, step=len(record.steps))
        self._added["variable value"] += len(record.variables)
        self._noted[import_notes.BY_MODEL] += by_model
        self._noted[import_notes.NEAR_DUPLICATE] += is_near_duplicate
        self._note_new_id(record, key)
        return Sequence(
            scenario=self.scenario,
            key=key,
            source_id=source_id,
            writer_digests=" ".join(sorted(writers.union(map(writer_digest, writer_ids)))),
            digest=digest,
            origin=SequenceOrigin.MODEL if by_model else SequenceOrigin.IMPORT,
            included=is_included,
            variables=record.variables,
        )

    def _note_new_id(self, record: SequenceRecord, key: str) -> None:
        if not self.scenario.is_for_scoring:
            is_replaced = key != record.id and not self._is_harmless(record.id)
            self._noted[import_notes.REPLACED] += is_replaced
        elif own := shown_id(record.source_id, self.scenario.name):
            self._noted[import_notes.ID_TAKEN] += key != own
        else:
            self._noted[import_notes.NO_SHORT_ID] += 1

    def _add_writers(self, given: dict[str, tuple[str, ...]]) -> None:
        """Add writers' digests to stored sequences, as a later export may have more id columns."""
        if not given:
            return
        changed = []
        records = {one.identity.id: one.record for one in self._admissions}
        for row in self.scenario.sequences.only("scenario", "key", "writer_digests"):
            digests = set(row.writer_digests.split())
            marks = person_marks(records[row.key]) if row.key in records else set()
            if more := marks.union(map(writer_digest, given.get(row.key, ()))) - digests:
                row.writer_digests = " ".join(sorted(digests | more))
                changed.append(row)
        Sequence.objects.bulk_update(changed, ["writer_digests"], 200)

    def _add_variables(self, erased: set[str]) -> None:
        """Give the sequences that are already stored the values that their file has now."""
        known = {x.identity.id: x.record for x in self._admissions if not x.is_new}
        has_news = self._variables or any(x.variables or x.has_revoked for x in known.values())
        if not (known and has_news):
            return
        given, revoked = {}, []
        for pk, key, stored in self.scenario.sequences.values_list("id", "key", "variables"):
            if (record := known.get(key)) and record.has_revoked:
                revoked.append(pk)
            elif record and key not in erased:
                check_same_writer(record, stored, self._content.place)
                given[pk] = record.variables
        revoke_values(Sequence, revoked, self._noted)
        self._added["variable value"] += store_values(Sequence, given, self._noted, self._variables)

    @cached_property
    def _stored_ids(self) -> dict[str, str]:
        """Each sequence's id, by the digest of what a file may call it. This import's ids win."""
        admitted = (one.identity.id for one in self._admissions)
        pairs = [
            *((one.source_id, one.id) for one in reversed(self._known) if one.source_id),
            *((one.id, one.id) for one in self._known),
            *zip(self._content.sequences_by_id, admitted, strict=True),
        ]
        return {as_hidden(file_id): key for file_id, key in pairs}

    def _stored_id(self, file_id: str) -> str:
        return self._stored_ids.get(as_hidden(file_id), file_id)

    def _stored_steps(self) -> dict[StepKey, StoredStep]:
        rows = Step.objects.filter(sequence__scenario=self.scenario).exclude(text="").order_by()
        columns = rows.values_list("sequence__key", "position", "id", "reference_event", "text")
        if not (self._known or self._admissions):
            raise self._content.place.refusal(
                f'It refers to steps of "{self.scenario}", which has none. '
                "Import the sequences first, or together with this file."
            )
        return {StepKey(key, at): StoredStep._make(step) for key, at, *step in columns}

    def _labelled_ids(self, steps: dict[StepKey, StoredStep]) -> dict[str, str]:
        """Resolve a gold set's ids, which may be a release's numbers or a later file's ids."""
        ids = {name: self._stored_id(name) for name, _ in self._content.labels}
        given = self._content.sequences_by_id
        if not (quoted := {k: x for k, x in self._content.quoted.items() if k[0] not in given}):
            return ids
        released = {new: old for old, new in release_ids(x.id for x in self._known).items()}
        latest = {one.source_id: one.id for one in self._known}
        texts = {key: step.text for key, step in steps.items()}
        meant = sequences_meant(quoted, texts, [ids, released, latest])
        return ids | {name: meant.get(name, "") for name, _ in quoted}

    def _store_labels(self, steps: dict[StepKey, StoredStep]) -> None:
        changes: dict[str, list[int]] = defaultdict(list)
        keys = self._labelled_ids(steps)
        for (file_id, position), event in self._content.labels.items():
            if not (step := steps.get(StepKey(keys[file_id], position))):
                self._noted[import_notes.SKIPPED_LABEL] += 1
            elif event != step.event:
                changes[event].append(step.id)
                self._added["reference label"] += 1
        for event, ids in changes.items():
            for start in range(0, len(ids), BATCH_SIZE):
                batch = Step.objects.filter(pk__in=ids[start : start + BATCH_SIZE])
                batch.update(reference_event=event)

"""Storing a corpus: all or nothing, and only what is new."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import islice

from django.db import transaction

from acquisition.corpus.gathering import Corpus, ScenarioCorpus
from acquisition.corpus.identity import Admission, Identity, Register
from acquisition.corpus.records import StepKey, is_model_written
from acquisition.formats.report import ImportReport
from acquisition.importing_links import import_links
from acquisition.models import Sequence, Step
from acquisition.scenarios import ensure_scenario, lock_scenario, mark_changed
from loomcore.wording import counted

BATCH_SIZE = 2_000
EXAMPLES = 3
BY_MODEL = "model-written sequence"


@transaction.atomic
def import_corpus(corpus: Corpus) -> ImportReport:
    added = Counter(dict.fromkeys(["sequence", "step", "reference label", "link"], 0))
    skipped: Counter[str] = Counter()
    for content in corpus.scenarios:
        ScenarioImport(content, added, skipped).store()
    notes = [_note(noun, number) for noun, number in (+skipped).items()]
    sequences = (one for found in corpus.scenarios for one in found.sequences_by_id.values())
    return ImportReport(added, (*corpus.notes, *notes), tuple(islice(sequences, EXAMPLES)))


def _note(noun: str, number: int) -> str:
    if noun != BY_MODEL:
        return f"Skipped {counted(number, noun)} to unknown steps."
    return (
        f"Scripts, exports and releases leave out the {counted(number, noun)}, unless you choose "
        "Include again on the Sequences page."
    )


class ScenarioImport:
    def __init__(self, content: ScenarioCorpus, added: Counter[str], skipped: Counter[str]) -> None:
        self._content, self._added, self._skipped = content, added, skipped
        self._scenario = ensure_scenario(content.name)
        self._stored_ids: dict[str, str] = {}

    def store(self) -> None:
        lock_scenario(self._scenario)
        new_inputs = self._store_sequences()
        if self._content.labels or self._content.links:
            self._store_labels(self._stored_steps())
            new_inputs += self._store_links()
        if new_inputs:
            mark_changed(self._scenario)

    def _store_sequences(self) -> int:
        known = self._scenario.sequences.values_list("key", "source_id", "digest")
        records = list(self._content.sequences_by_id.values())
        admissions = Register(map(Identity._make, known)).admit(records)
        self._stored_ids = {a.record.id: a.identity.id for a in admissions}
        new = [admission for admission in admissions if admission.is_new]
        for start in range(0, len(new), BATCH_SIZE):
            batch = new[start : start + BATCH_SIZE]
            rows = Sequence.objects.bulk_create(map(self._row, batch))
            steps = [
                Step(sequence_id=row.pk, position=step.position, text=step.text)
                for row, admission in zip(rows, batch, strict=True)
                for step in admission.record.steps
            ]
            Step.objects.bulk_create(steps, BATCH_SIZE)
            self._added.update(sequence=len(rows), step=len(steps))
        self._add_writers([one for one in admissions if not one.is_new])
        by_model = sum(is_model_written(admission.identity.id) for admission in new)
        self._skipped[BY_MODEL] += by_model
        return len(new) - by_model

    def _add_writers(self, known: list[Admission]) -> None:
        """A later export may have a column of ids that the first one lacked."""
        if not (given := {x.identity.id: d for x in known if (d := x.record.writer_digests)}):
            return
        changed = []
        for row in self._scenario.sequences.only("scenario", "key", "writer_digests"):
            digests = set(row.writer_digests.split())
            if not digests.issuperset(given.get(row.key, ())):
                row.writer_digests = " ".join(sorted(digests.union(given[row.key])))
                changed.append(row)
        Sequence.objects.bulk_update(changed, ["writer_digests"], 200)

    def _row(self, admission: Admission) -> Sequence:
        identity = admission.identity
        by_model = is_model_written(identity.id)
        return Sequence(
            scenario=self._scenario,
            key=identity.id,
            source_id=identity.source_id,
            writer_digests=" ".join(sorted(set(admission.record.writer_digests))),
            digest=identity.digest,
            origin=Sequence.Origin.MODEL if by_model else Sequence.Origin.IMPORT,
            included=not by_model,
        )

    def _stored_steps(self) -> dict[StepKey, tuple[int, str]]:
        rows = Step.objects.filter(sequence__scenario=self._scenario).order_by()
        columns = rows.values_list("sequence__key", "position", "id", "reference_event")
        if not (steps := {StepKey(key, at): (pk, event) for key, at, pk, event in columns}):
            raise self._content.place.refusal(
                f'It refers to steps of "{self._scenario}", which has none. '
                "Import the sequences first, or together with this file."
            )
        return steps

    def _stored_key(self, sequence_id: str, position: int) -> StepKey:
        return StepKey(self._stored_ids.get(sequence_id, sequence_id), position)

    def _store_labels(self, steps: dict[StepKey, tuple[int, str]]) -> None:
        changes: dict[str, list[int]] = defaultdict(list)
        for step, event in self._content.labels.items():
            step_id, stored_event = steps.get(self._stored_key(*step), (0, ""))
            if not step_id:
                self._skipped["reference label"] += 1
            elif event != stored_event:
                changes[event].append(step_id)
                self._added["reference label"] += 1
        for event, ids in changes.items():
            for start in range(0, len(ids), BATCH_SIZE):
                batch = Step.objects.filter(pk__in=ids[start : start + BATCH_SIZE])
                batch.update(reference_event=event)

    def _store_links(self) -> int:
        links = [
            replace(
                link,
                step=self._stored_key(*link.step),
                other_sequence=self._stored_ids.get(link.other_sequence, link.other_sequence),
            )
            for link in self._content.links
        ]
        added, skipped = import_links(self._scenario, links) if links else (0, 0)
        self._added["link"] += added
        self._skipped["link"] += skipped
        return added

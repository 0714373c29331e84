"""Sequences' scores with their percentiles, and the tables that hold them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import Any

import numpy as np

from acquisition.corpus.records import SequenceRecord, StepKey
from alignment.scores.measures import Assessment, Measures, assess
from alignment.scores.naming import naming_notes, origin_columns
from alignment.scores.norm import MIN_SEQUENCES, Norm, sequence_language
from alignment.scores.placement import PlacedSequence, Placement
from alignment.scores.placing import Placer
from loomcore.files.tidy import TidyTable
from loomcore.language.languages import SEVERAL, base_of, language_name
from loomcore.messages.progress import Progress, no_progress, part_of
from loomcore.messages.wording import applicable, counted

CAUTION = "These scores are a research measure, not a diagnosis."
SCORE_COLUMNS = (
    *Measures._fields,
    *(f"{name}_percentile" for name in Measures._fields),
    *("omitted", "omitted_labels", "in_norm", "corrections", "language"),
)
PLACEMENT_COLUMNS = (
    *("sequence", "position", "text", "event", "also", "label", "also_label"),
    *("kind", "repetition", "sequencing_errors", "confidence", "corrected"),
    *("model_event", "model_also", "norm"),
)

Percentiles = dict[str, float | None]


@dataclass(frozen=True, repr=False)
class Scores:
    """Sequences scored against a norm. These are a research measure, not a diagnosis."""

    norm: Norm
    assessments: Sequence[Assessment]
    reference: Mapping[str, Measures] = field(default_factory=dict)
    """The measures of the norm's own sequences, each scored without itself."""

    caution = CAUTION

    @cached_property
    def percentiles(self) -> list[Percentiles]:
        """For each sequence, the norm's share below it on each measure, with half of the ties."""
        if not (self.reference and self.assessments):
            return [dict.fromkeys(Measures._fields) for _ in self.assessments]
        from scipy.stats import percentileofscore  # It is slow to import.

        given = np.array([one.measures for one in self.assessments])
        columns = []
        for theirs, ours in zip(np.array(list(self.reference.values())).T, given.T, strict=True):
            values, rows = np.unique(ours, return_inverse=True)
            columns.append(percentileofscore(theirs, values, kind="mean")[rows].round(1))
        rows = np.transpose(columns).tolist()
        return [dict(zip(Measures._fields, row, strict=True)) for row in rows]

    @cached_property
    def labels(self) -> dict[str, str]:
        return {event.id: event.label for event in self.norm.script.events}

    @cached_property
    def table(self) -> TidyTable:
        """A row for each sequence, with its variables last."""
        records = self._records
        whose = {"sequence": [one.id for one in records], **origin_columns(records)}
        names = sorted({name for one in records for name in one.variables})
        scores = map(self._score_row, self.assessments, self.percentiles, self._languages)
        rows = [
            [*ids, *row, *map(one.variables.get, names)]
            for one, row, *ids in zip(records, scores, *whose.values(), strict=True)
        ]
        columns = (*whose, *SCORE_COLUMNS)
        titles = (f"variable_{name}" if name in columns else name for name in names)
        return TidyTable((*columns, *titles), rows)

    @cached_property
    def placements(self) -> TidyTable:
        """A row for each step. With `event` and `also` corrected, it can be scored again."""
        rows = [row for one in self.assessments for row in self._placement_rows(one)]
        return TidyTable(PLACEMENT_COLUMNS, rows)

    @cached_property
    def norm_table(self) -> TidyTable:
        """The measures of the norm's own sequences, which the percentiles are among."""
        rows = [(id, *measures) for id, measures in self.reference.items()]
        return TidyTable(("sequence", *Measures._fields), rows)

    @property
    def notes(self) -> list[str]:
        """What a reader of the tables should know."""
        own = sum(one.placed.in_norm is not None for one in self.assessments)
        language = base_of(self.norm.script.language)
        others = [x for x in self._languages if x and language not in (x, SEVERAL)]
        listed = ", ".join(sorted(set(map(language_name, others))))
        return naming_notes(self._records) + applicable(
            {
                f"The norm is in {language_name(language)}, unlike "
                f"{counted(len(others), 'sequence')} in {listed}. Such steps are placed less "
                "accurately, so compare their scores with care.": others,
                f"A norm of fewer than {MIN_SEQUENCES} sequences gives no percentiles.": (
                    not self.norm.is_a_crowd
                ),
                f"The norm itself holds {counted(own, 'sequence')} of these. Each is scored "
                "without its own steps.": own,
                "No event is named by half of the norm's sequences, so none is central.": (
                    not self.norm.central_events()
                ),
                CAUTION: True,
            }
        )

    def __repr__(self) -> str:
        counts = f"{len(self.assessments):,} against a norm of {len(self.norm.sequences):,}"
        return f"<Scores of {counts}: see table, placements and norm_table. {CAUTION}>"

    @property
    def _records(self) -> list[SequenceRecord]:
        return [one.placed.record for one in self.assessments]

    @cached_property
    def _languages(self) -> list[str | None]:
        return list(map(sequence_language, self._records))

    def _score_row(
        self, one: Assessment, percentiles: Percentiles, language: str | None
    ) -> list[Any]:
        return [
            *one.measures,
            *percentiles.values(),
            "; ".join(one.omitted),
            "; ".join(self.labels[id] for id in one.omitted),
            int(one.placed.in_norm is not None),
            sum(placement.is_corrected for placement in one.placed.placements),
            language,
        ]

    def _placement_rows(self, one: Assessment) -> Iterator[list[Any]]:
        record = one.placed.record
        steps = zip(record.steps, one.placed.placements, one.placed.by_model, strict=True)
        for step, placement, by_model in steps:
            yield [
                *(record.id, step.position, step.text, placement.name, placement.also),
                *(self.labels.get(id or "") for id in (placement.event, placement.also)),
                _kind(placement, one),
                int(step.position in one.repeating),
                sum(step.position in (x.first_position, x.second_position) for x in one.reversals),
                placement.confidence,
                int(placement.is_corrected),
                *(by_model.name, by_model.also, self.norm.digest),
            ]


TABLES: dict[str, Callable[[Scores], TidyTable]] = {
    "scores": attrgetter("table"),
    "placements": attrgetter("placements"),
    "norm": attrgetter("norm_table"),
}


def score_sequences(
    sequences: Sequence[SequenceRecord],
    placer: Placer,
    corrections: Mapping[StepKey, Placement] | None = None,
    report: Progress = no_progress,
) -> Scores:
    """Places the steps and measures each sequence. None depends on the others or their order."""
    norm = placer.norm
    share = len(sequences) / max(len(sequences) + len(norm.sequences), 1)
    placed = placer.place(sequences, part_of(report, 0, share))
    reference = measure_norm(placer, part_of(report, share, 1))
    corrected = (_with_changes(one, corrections) if corrections else one for one in placed)
    return Scores(norm, [assess(one, norm) for one in corrected], reference)


def measure_norm(placer: Placer, report: Progress = no_progress) -> dict[str, Measures]:
    """Scores each of the norm's own sequences as a new person's, against all the others."""
    placed = placer.place_own(report) if placer.norm.is_a_crowd else []
    return {one.record.id: assess(one, placer.norm).measures for one in placed}


def _with_changes(placed: PlacedSequence, given: Mapping[StepKey, Placement]) -> PlacedSequence:
    """A row that agrees with the model corrects nothing."""
    changed = (key for key, own in placed.by_step() if not given.get(key, own).equals(own))
    return placed.corrected({key: given[key] for key in changed})


def _kind(placement: Placement, assessment: Assessment) -> str:
    if placement.event is None:
        return "intrusion" if placement.is_intrusion else "unplaced"
    return "central" if assessment.central.intersection(placement.events) else "other"

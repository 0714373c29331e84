"""The stored scores of a scenario's new people: reading them, the job, and corrections."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from acquisition.corpus.identity import shown_id
from acquisition.corpus.records import SequenceRecord, StepKey, StepRecord
from acquisition.models import Scenario, Step
from acquisition.models import Sequence as StoredSequence
from acquisition.services.scenarios import lock_scenario, lock_scenarios
from acquisition.services.variables import load_variables
from alignment.models import PlacementCorrection, Scoring, StoredPlacements
from alignment.scores.measures import Measures, assess
from alignment.scores.networks import NETWORKS_FILE
from alignment.scores.norm import Norm
from alignment.scores.placement import Names, PlacedSequence, Placement
from alignment.scores.placing import Placer
from alignment.scores.results import CAUTION, Scores, measure_norm
from alignment.services.reviews import load_script
from alignment.services.scores import request_scoring, require_scoring, scoring_of
from loomcore.files.tidy import TidyTable
from loomcore.jobs.kinds import Store
from loomcore.language.encoder import file_digest, load_encoder
from loomcore.messages.progress import Progress, part_of
from loomcore.messages.refusal import Conflict, Refusal
from loomcore.messages.wording import counted
from loomcore.models import Job

BATCH_SIZE = 500
FILE_ID = "file_id"

People = QuerySet[StoredSequence]


class StoredScores(Scores):
    """Scores whose tables also give each person's id in their file, as ids can clash."""

    @cached_property
    def table(self) -> TidyTable:
        return self._with_file_ids(super().table)

    @cached_property
    def placements(self) -> TidyTable:
        return self._with_file_ids(super().placements)

    def _with_file_ids(self, table: TidyTable) -> TidyTable:
        ids = {one.placed.record.id: one.placed.record.source_id for one in self.assessments}
        first, *others = (f"variable_{x}" if x == FILE_ID else x for x in table.columns)
        rows = [[key, ids[key] or None, *rest] for key, *rest in table.rows]
        return TidyTable((first, FILE_ID, *others), rows)


class Sheet:
    """A scoring as it stands. Measures are worked out on reading, so corrections show at once."""

    def __init__(self, scoring: Scoring) -> None:
        self.scoring, self.script = scoring, load_script(scoring.version)

    @cached_property
    def norm(self) -> Norm:
        return Norm(self.script)

    @cached_property
    def norm_key(self) -> str:
        """It changes if one of the norm's sequences is left out, or the method is upgraded."""
        parts = [self.scoring.version_id, _method_digest(), sorted(self.script.sequence_ids)]
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    @property
    def is_current(self) -> bool:
        return self.scoring.norm_key == self.norm_key

    @property
    def everyone(self) -> People:
        return self.scoring.people.sequences.filter(included=True).order_by("id")

    @property
    def left_out(self) -> People:
        return self.scoring.people.sequences.filter(included=False)

    @property
    def scored(self) -> People:
        placed = self.everyone.filter(pk__in=self.scoring.placed.values("sequence"))
        return placed if self.is_current else placed.none()

    @property
    def waiting(self) -> People:
        everyone = self.everyone
        placed = self.scoring.placed.values("sequence")
        return everyone.exclude(pk__in=placed) if self.is_current else everyone

    def scores(self, people: People, *, with_variables: bool) -> Scores:
        """The scores of some of those that are `scored`, with the corrections in force."""
        ids = people.values("id")
        stored = self.scoring.placed.filter(sequence__in=ids)
        rows = {pk: row for pk, *row in stored.values_list("sequence", "placements", "in_norm")}
        latest = self.latest_corrections(people).items()
        corrections = {key: one for key, line in latest if (one := self.in_force(line))}
        variables = load_variables(self.scoring.people) if with_variables else {}
        placed = (
            PlacedSequence(
                replace(record, variables=variables.get(record.id, {})),
                tuple(map(Placement._make, rows[pk][0])),
                rows[pk][1] or None,
            ).corrected(corrections)
            for pk, record in _records(people, self.script.scenario).items()
            if pk in rows
        )
        own = self.scoring.reference if self.is_current else []
        reference = {id: Measures._make(measures) for id, *measures in own}
        return StoredScores(self.norm, [assess(one, self.norm) for one in placed], reference)

    def all_scores(self, *, with_variables: bool) -> Scores:
        """Refuses while anyone waits, as a table that lacks people would pass for whole."""
        if (waiting := self.waiting.count()) or not self.is_current:
            who = counted(waiting, "sequence") if waiting else "The norm"
            raise Refusal(f"{who} must be scored first. Start that under Scores, and try again.")
        return self.scores(self.scored, with_variables=with_variables)

    def latest_corrections(self, people: People) -> dict[StepKey, PlacementCorrection]:
        lines = self.scoring.corrections.filter(step__sequence__in=people.values("id"))
        lines = lines.select_related("step__sequence")
        return {StepKey(line.step.sequence.key, line.step.position): line for line in lines}

    def in_force(self, line: PlacementCorrection | None) -> Placement | None:
        """A correction lapses while the pinned version lacks its event."""
        if not line or line.takes_back:
            return None
        placement = Placement(line.event or None, line.also or None, line.is_intrusion)
        return placement if all(id in self.norm.numbers for id in placement.events) else None

    def step(self, sequence: str, position: int) -> Step:
        steps = Step.objects.filter(sequence__in=self.everyone, sequence__key=sequence)
        if step := steps.filter(position=position).first():
            return step
        raise Refusal(f"There is no {StepKey(sequence, position)} among the people to score.")


def load_sheet(scenario: Scenario) -> Sheet:
    return Sheet(require_scoring(scenario))


def score(job: Job, report: Progress) -> Store:
    """The job that places those who wait, and scores the norm's own sequences once."""
    if not (scenario := Scenario.objects.filter(pk=int(job.subject)).first()):
        raise Refusal("The scenario has been deleted.")
    sheet = load_sheet(scenario)
    placer, records = Placer(sheet.norm, load_encoder()), _records(sheet.waiting, scenario.name)
    reference = None if sheet.is_current else measure_norm(placer, part_of(report, 0, 0.5))
    placed = placer.place(list(records.values()), part_of(report, 0.5, 1))

    def store() -> str:
        lock_scenarios([scenario, sheet.scoring.people])
        if not (scoring := scoring_of(scenario)):
            raise Refusal("The people's scenario has been deleted.")
        now = Sheet(scoring)
        if now.norm_key != sheet.norm_key or (reference is None and not now.is_current):
            request_scoring(scenario)
            return "The norm changed meanwhile, so scoring starts again."
        if reference is not None:
            scoring.placed.all().delete()
            scoring.norm_key = now.norm_key
            scoring.reference = [[id, *measures] for id, measures in reference.items()]
            scoring.save(update_fields=["norm_key", "reference"])
        stored = _store_placements(now, zip(records, placed, strict=True))
        return f"Scored {counted(stored, 'sequence')}. {CAUTION}"

    return store


@transaction.atomic
def correct(
    scenario: Scenario,
    user: User | None,
    key: StepKey,
    event: str | None,
    also: str = "",
    *,
    seen: int | None = None,
) -> PlacementCorrection | None:
    """Places a step in an event, "none" or "intrusion". With None, takes the correction back.

    `seen` is the id of the step's latest correction as the user saw it, or 0. Returns the latest.
    """
    lock_scenario(require_scoring(scenario).people)
    sheet = load_sheet(scenario)
    step = sheet.step(*key)
    wanted = None if event is None else Names(sheet.script).placement(event, also)
    latest = sheet.scoring.corrections.filter(step=step).last()
    is_taken_back = not latest or latest.takes_back
    if (is_taken_back and not wanted) or (wanted and wanted == sheet.in_force(latest)):
        return latest
    if latest and seen is not None and latest.pk > seen and latest.author != user:
        raise Conflict(
            f"{latest.author_name or 'Someone'} has changed the placement of {key} meanwhile, so "
            "yours wasn't saved. Look at it as it is now, and save again if you still mean to."
        )
    placement = wanted or Placement()
    return sheet.scoring.corrections.create(
        step=step,
        event=placement.event or "",
        also=placement.also or "",
        is_intrusion=placement.is_intrusion,
        takes_back=wanted is None,
        author=user,
        author_name=user.get_username() if user else "",
    )


def _store_placements(sheet: Sheet, placed: Iterable[tuple[int, PlacedSequence]]) -> int:
    """Leaves out whoever was erased or excluded meanwhile."""
    waiting = set(sheet.waiting.values_list("id", flat=True))
    rows: Sequence[StoredPlacements] = [
        StoredPlacements(
            scoring=sheet.scoring,
            sequence_id=pk,
            placements=one.placements,
            in_norm=one.in_norm or "",
        )
        for pk, one in placed
        if pk in waiting
    ]
    return len(StoredPlacements.objects.bulk_create(rows, BATCH_SIZE))


def _records(people: People, scenario: str) -> dict[int, SequenceRecord]:
    steps = Step.objects.filter(sequence__in=people.values("id"))
    rows = steps.order_by("sequence_id", "position").values_list(
        "sequence", "sequence__key", "sequence__source_id", "position", "text"
    )
    own = defaultdict(list)
    for pk, key, source_id, position, text in rows:
        own[pk, key, source_id].append(StepRecord(position, text))
    return {
        pk: SequenceRecord(scenario, key, tuple(some), shown_id(source_id, scenario))
        for (pk, key, source_id), some in own.items()
    }


@cache
def _method_digest() -> str:
    return file_digest(NETWORKS_FILE)

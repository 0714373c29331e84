"""Scores against a frozen norm: how right they are, and how quick. `python -m benchmarks.scores`

Each norm is induced from 70% of a scenario's sequences, and the others are the new people. Where a
scenario has labels, the encoder and the induction's weights were fitted without it.
"""

import argparse
import random
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product
from pathlib import Path
from statistics import fmean

import numpy as np
from sklearn.metrics import roc_auc_score

from acquisition.corpus.records import SequenceRecord, StepKey, StepRecord
from acquisition.formats.reading import read_corpus
from alignment.induction.pipeline import induce_script
from alignment.scores.measures import Assessment, Measures, assess
from alignment.scores.norm import Norm
from alignment.scores.placement import PlacedSequence, Placement
from alignment.scores.placing import Placer
from alignment.scores.results import Scores, measure_norm, score_sequences
from alignment.script.scoring import names_an_event
from benchmarks.corpora import DESCRIPT_GOLD, Case, corpora_folder, descript, gold_cases
from benchmarks.induction_fitting.fits import Fit, Fits
from benchmarks.induction_fitting.scenarios import silver_cases
from benchmarks.markdown import Cell, section
from benchmarks.scores_refit import foreign_steps, labels_of_events
from loomcore.language.encoder import RememberingEncoder, load_encoder
from loomcore.language.steps.encoder import for_steps
from prediction.generator.evaluation.crowd_events import CrowdEvents

NORM_PERCENT, SHUFFLES = 70, 5
OURS, BASELINE = METHODS = "Scriptloom", "Nearest neighbours"
SIZES = ((100, 1), (100, 100), (100, 5_000), (5_000, 1), (5_000, 5_000))
OPENINGS = ("", "Then ", "Next, ", "Now ", "You ", "I ", "We ", "After that ")
ENDINGS = ("", " now", " next", " too", " then", " as usual", " after that")


class Study:
    """One split of a scenario into a norm and new people."""

    def __init__(self, case: Case, seed: int, fit: Fit | None = None) -> None:
        self.case, self.generator = case, random.Random(seed)
        drawn = self.generator.sample(case.sequences, len(case.sequences))
        size = len(drawn) * NORM_PERCENT // 100
        self.people = drawn[size:]
        encoder = fit.encoder if fit else RememberingEncoder(load_encoder())
        known = replace(case, sequences=drawn[:size])
        self.norm = Norm(fit.induce(known) if fit else induce_script(known.sequences, encoder))
        self.placer = Placer(self.norm, encoder)
        self._encoder = for_steps(encoder, self.norm.script.language)

    @cached_property
    def shuffled(self) -> list[SequenceRecord]:
        return [
            _with_texts(one, self.generator.sample(_texts(one), len(one.steps)))
            for one in self.people * SHUFFLES
        ]

    def assessed(self, sequences: Sequence[SequenceRecord], method: str = OURS) -> list[Assessment]:
        placed = self.placer.place(sequences) if method == OURS else self._by_neighbours(sequences)
        return [assess(one, self.norm) for one in placed]

    def _by_neighbours(self, sequences: Sequence[SequenceRecord]) -> Iterator[PlacedSequence]:
        """The five nearest steps vote. A step that is like none is an intrusion."""
        crowd, ids = CrowdEvents(self.norm.script, self._encoder), list(self.norm.numbers)
        for one in sequences:
            found = crowd.find(_texts(one))
            events = (
                Placement(None, None, True) if n is None else Placement(ids[n]) for n in found
            )
            yield PlacedSequence(one, tuple(events))


Groups = dict[str, list[Study]]


def studies(corpora: Path, splits: int) -> Groups:
    fits, silver, gold = Fits(corpora), silver_cases(corpora), gold_cases(corpora)
    gold = [case for case in gold if case.name in DESCRIPT_GOLD]
    labelled = {step.text for case in gold for one in case.sequences for step in one.steps}
    unlabelled = [
        case
        for case in descript(corpora)
        if all(case.name != one.name for one in silver)
        and fmean(step.text in labelled for one in case.sequences for step in one.steps) < 0.5
    ]
    # The first split of the model-labelled scenarios chose the settings.
    seeds = range(1, splits + 1)
    return {
        "Unlabelled": [Study(case, seed) for case, seed in product(unlabelled, seeds)],
        "Gold": [Study(x, seed, fits.without(x.name)) for x, seed in product(gold, seeds)],
        "Model-labelled": [Study(case, 0, fits.without(case.name)) for case in silver],
    }


def order(groups: Groups) -> str:
    rows: list[list[Cell]] = []
    for (name, some), method in product(groups.items(), METHODS):
        errors = _errors_by_scenario(some, method)
        each = [_auc(pairs) for pairs in errors.values()]
        pooled = _auc([pair for pairs in errors.values() for pair in pairs])
        rows.append([f"{name} ({len(each)})", method, pooled, fmean(each), min(each), max(each)])
    each_scenario = _errors_by_scenario(groups["Unlabelled"] + groups["Gold"], OURS)
    return section(
        "Shuffled against real sequences",
        f"The AUC of sequencing_errors, with {SHUFFLES} shuffles of each new person's steps.",
        ["Scenarios", "Placed by", "Pooled", "Mean", "Lowest", "Highest"],
        rows,
    ) + section(
        "By scenario",
        "The same AUC.",
        ["Scenario", "AUC"],
        ([x, _auc(y)] for x, y in each_scenario.items()),
    )


def _errors_by_scenario(some: Sequence[Study], method: str) -> dict[str, list[tuple[bool, int]]]:
    errors = defaultdict(list)
    for study, is_shuffled in product(some, (False, True)):
        found = study.assessed(study.shuffled if is_shuffled else study.people, method)
        errors[study.case.name] += [(is_shuffled, one.measures.sequencing_errors) for one in found]
    return errors


def _auc(pairs: Sequence[tuple[bool, int]]) -> float:
    return float(roc_auc_score(*zip(*pairs, strict=True)))


def placement(groups: Groups) -> str:
    rows: list[list[Cell]] = []
    for name, method in product(("Gold", "Model-labelled"), METHODS):
        right, said, meant = zip(
            *(x for y in groups[name] for x in _judged(y, method)), strict=True
        )
        found = sum(a is not None and a == b for a, b in zip(said, meant, strict=True))
        total = sum(pair is not None for pair in (*said, *meant))
        rows.append([name, method, fmean(right), 2 * found / total if any(meant) else None])
    return section(
        "Placement",
        "Of the new people's steps that are labelled with an event, the share placed in an event "
        "whose commonest label is that one. Then the F1 of finding both events of a step.",
        ["Labels", "Placed by", "Right", "Two events"],
        rows,
    )


def _judged(study: Study, method: str) -> Iterator[tuple[bool, set[str] | None, set[str] | None]]:
    labels = dict(
        zip(study.norm.numbers, labels_of_events(study.norm.script, study.case), strict=True)
    )
    for one in study.assessed(study.people, method):
        record = one.placed.record
        for step, placed in zip(record.steps, one.placed.placements, strict=True):
            if names_an_event(step.event):
                second = study.case.second_events.get(StepKey(record.id, step.position))
                said, meant = (
                    {labels[id] for id in placed.events},
                    {step.event, second or step.event},
                )
                is_right = labels.get(placed.event or "") in meant
                yield is_right, said if placed.also else None, meant if second else None


def intrusions(groups: Groups) -> str:
    rows: list[list[Cell]] = []
    for name, some in groups.items():
        cases = list({study.case.name: study.case for study in some}.values())
        planted = [_with_planted(study, cases) for study in some]
        for method in METHODS:
            flags = [
                [placed.is_intrusion for placed in one.placed.placements]
                for study, people in zip(some, planted, strict=True)
                for one in study.assessed(people, method)
            ]
            own = fmean(flag for row in flags for flag in row[:-1])
            rows.append([name, method, fmean(row[-1] for row in flags), own])
    return section(
        "Intrusions",
        "Each new person gets one step from another scenario, unless someone wrote the same words "
        "for theirs. The shares of those steps, and of their own, that count as intrusions.",
        ["Scenarios", "Placed by", "Planted steps", "Own steps"],
        rows,
    )


def _with_planted(study: Study, cases: Sequence[Case]) -> list[SequenceRecord]:
    foreign, generator = foreign_steps(study.case, cases), random.Random(study.people[0].id)
    return [_with_texts(one, [*_texts(one), generator.choice(foreign)]) for one in study.people]


def calibration(groups: Groups) -> str:
    rows: list[list[Cell]] = []
    for name, some in groups.items():
        scores = (Scores(x.norm, x.assessed(x.people), measure_norm(x.placer)) for x in some)
        table = np.array([list(row.values()) for one in scores for row in one.percentiles], float)
        rows.append([name, *(f"{mean:.1f}" for mean in table.mean(axis=0))])
    method = "The new people's mean percentile. They come from the norm's crowd, so 50 is right."
    return section("Percentiles", method, ["Scenarios", *Measures._fields], rows)


def languages(corpora: Path, splits: int) -> str:
    (bus,) = (case for case in gold_cases(corpora) if case.name == "bus")
    english, rows = Case("English", bus.labelled()), list[list[Cell]]()
    files = sorted((corpora / "translated").glob("bus-*.csv"))
    others = [Case(path.stem[-2:], read_corpus([path]).sequences) for path in files]
    for norm, people in [(x, x) for x in (english, *others)] + [(english, x) for x in others]:
        some, by_id = [Study(norm, n) for n in range(splits)], {x.id: x for x in people.sequences}
        for study in some:
            study.people = [by_id[one.id] for one in study.people]
        right = fmean(is_right for x in some for is_right, *_ in _judged(x, OURS))
        placed = [x for y in some for one in y.assessed(y.people) for x in one.placed.placements]
        auc = _auc(_errors_by_scenario(some, OURS)[norm.name])
        rows.append([norm.name, people.name, right, fmean(x.is_intrusion for x in placed), auc])
    return section(
        "Other languages",
        "The 50 labelled bus sequences, model-translated. The shipped encoders have seen them in "
        "English.",
        ["Norm", "New people", "Right", "Own steps as intrusions", "AUC"],
        rows,
    )


def speed(corpora: Path) -> str:
    (bus,) = (case for case in gold_cases(corpora) if case.name == "bus")
    sizes = dict.fromkeys(size for size, _ in SIZES)
    scripts = {n: induce_script(_reworded(bus, n, seed=0), load_encoder()) for n in sizes}
    rows: list[list[Cell]] = []
    # The first run loads what all need.
    for size, count in (SIZES[0], *SIZES):
        people, clocks = _reworded(bus, count, seed=1), (time.perf_counter, time.process_time)
        starts = [clock() for clock in clocks]
        score_sequences(people, Placer(Norm(scripts[size]), load_encoder())).table.csv()
        spans = (clock() - start for clock, start in zip(clocks, starts, strict=True))
        rows.append([size, count, *(f"{span:.1f}" for span in spans)])
    method = "From records to the CSV, with percentiles. The sequences are the bus's, reworded."
    return section(
        "Speed", method, ["Norm", "New people", "Seconds", "Processor seconds"], rows[1:]
    )


def _reworded(case: Case, count: int, seed: int) -> list[SequenceRecord]:
    pick: Callable[[Sequence[str]], str] = random.Random(seed).choice
    originals = (case.sequences[n % len(case.sequences)] for n in range(count))
    return [
        _with_texts(replace(x, id=str(n)), [pick(OPENINGS) + t + pick(ENDINGS) for t in _texts(x)])
        for n, x in enumerate(originals)
    ]


def _texts(sequence: SequenceRecord) -> list[str]:
    return [step.text for step in sequence.steps]


def _with_texts(sequence: SequenceRecord, texts: Sequence[str]) -> SequenceRecord:
    return replace(sequence, steps=tuple(StepRecord(n, text) for n, text in enumerate(texts, 1)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--splits", type=int, default=5, help="of each scenario")
    splits, corpora = parser.parse_args().splits, corpora_folder()
    groups = studies(corpora, splits)
    for part in (order, placement, intrusions, calibration):
        print(part(groups), flush=True)
    print(languages(corpora, splits), flush=True)
    print(speed(corpora))


if __name__ == "__main__":
    main()

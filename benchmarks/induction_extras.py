"""Checks on what comes with a script: its participants, and the saturation forecast."""

from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean
from xml.etree import ElementTree

from acquisition.corpus.records import SequenceRecord, StepKey
from alignment.induction.saturation import saturation
from alignment.script.participants import find_participants
from alignment.script.scoring import names_an_event
from benchmarks.corpora import DESCRIPT_GOLD, Case, descript, gold_cases
from benchmarks.induction_accuracy import PILOT_SIZES, induce_case
from benchmarks.induction_setup import InductionSetup
from benchmarks.markdown import Cell, section
from benchmarks.structure_scores import purity

PARTICIPANT = "ScrPart_"
MIN_FURTHER_SEQUENCES = 8

Labels = dict[StepKey, str]


def participants(setup: InductionSetup) -> str:
    rows: list[list[Cell]] = []
    for case in gold_cases(setup.corpora):
        if case.name in DESCRIPT_GOLD:
            roles = _inscript_roles(setup.corpora / "bench" / case.name / "train")
            found = find_participants(
                induce_case(setup, case), setup.fits.without(case.name).encoder
            )
            nouns = [(_head(noun), one.id) for one in found for noun in one.nouns]
            pairs = [(roles[head], role) for head, role in nouns if head in roles]
            precision, recall = purity(pairs, side=1), purity(pairs, side=0)
            rows.append([case.name, len(found), len(nouns), len(pairs), precision, recall])
    return section(
        "Participants",
        "B-cubed over the nouns that InScript's training stories label too, each with its most "
        "frequent type there.",
        ["Scenario", "Participants", "Nouns", "Nouns scored", "Precision", "Recall"],
        rows,
    )


def saturation_forecasts(setup: InductionSetup) -> str:
    references = {
        "Gold labels": [_by_gold(case) for case in gold_cases(setup.corpora)],
        "Script of all sequences": [_by_script(setup, case) for case in descript(setup.corpora)],
    }
    rows: list[list[Cell]] = []
    for title, labelled in references.items():
        for size in PILOT_SIZES:
            trials = [
                _trial(setup, case, labels, size, seed)
                for case, labels in labelled
                if len(case.sequences) >= size + MIN_FURTHER_SEQUENCES
                for seed in range(setup.repeats)
            ]
            error = fmean(abs(forecast - actual) for forecast, actual in trials)
            rows.append([title, size, len(trials), *map(fmean, zip(*trials, strict=True)), error])
    return section(
        "Saturation",
        "The share of new steps that a sample's script forecasts, beside the share of the other "
        "sequences' steps that have no event, or one that fewer than two of the sample hold.",
        ["Events from", "Sequences", "Samples", "Forecast", "Actual", "Mean absolute error"],
        rows,
    )


def _inscript_roles(folder: Path) -> dict[str, str]:
    types = defaultdict[str, Counter[str]](Counter)
    for path in sorted(folder.glob("*.xml")):
        for label in ElementTree.parse(path).iterfind("annotations/participants/label"):
            name = label.attrib["name"]
            if name.startswith(PARTICIPANT) and name != f"{PARTICIPANT}other":
                types[_head(label.attrib["text"])][name] += 1
    return {head: seen.most_common(1)[0][0] for head, seen in types.items() if seen.total() > 1}


def _head(phrase: str) -> str:
    return phrase.lower().split()[-1].rstrip("s")


def _by_gold(case: Case) -> tuple[Case, Labels]:
    steps = ((one.id, step) for one in case.sequences for step in one.steps)
    labels = {StepKey(id, s.position): s.event for id, s in steps if names_an_event(s.event)}
    return Case(case.name, case.labelled()), labels


def _by_script(setup: InductionSetup, case: Case) -> tuple[Case, Labels]:
    placements = induce_case(setup, case).placements()
    return case, {step.key: event.id for step, event in placements if event}


def _trial(
    setup: InductionSetup, case: Case, labels: Labels, size: int, seed: int
) -> tuple[float, float]:
    def events(sequence: SequenceRecord) -> list[str | None]:
        return [labels.get(StepKey(sequence.id, step.position)) for step in sequence.steps]

    sample = case.sample(size, seed)
    holders = Counter(event for one in sample.sequences for event in set(events(one)) if event)
    further = [
        event for one in case.sequences if one not in sample.sequences for event in events(one)
    ]
    actual = fmean(event is None or holders[event] < 2 for event in further)
    return saturation(induce_case(setup, sample)).new_share, actual

"""The labelled scenarios, and the folds in which they are left out."""

import csv
import json
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from acquisition.corpus.cleaning import free_slug
from acquisition.corpus.records import SequenceRecord, StepKey, StepRecord
from alignment.script.scoring import UNRELATED
from benchmarks.corpora import Case, descript

DATA = Path(__file__).with_name("data")
FOLDS = 3
KEPT_FOR_NETWORKS = 4
ENGLISH_BESIDE = 3
TWIN_OF_GAS = "fueling a car"
"""The silver scenario that is the same activity as the gold corpus `gas`."""


@cache
def silver_cases(corpora: Path) -> list[Case]:
    """DeScript's scenarios that a model has labelled."""
    by_slug = {free_slug(case.name): case for case in descript(corpora)}
    cases = []
    for path in sorted((DATA / "silver").glob("*.csv")):
        with path.open(encoding="utf-8", newline="") as file:
            rows = {StepKey(r["sequence"], int(r["position"])): r for r in csv.DictReader(file)}
        labels = {key: row["event"] for key, row in rows.items()}
        labelled = [
            replace(
                q, steps=tuple(replace(s, event=labels[StepKey(q.id, s.position)]) for s in q.steps)
            )
            for q in by_slug[path.stem].sequences
        ]
        seconds = {key: row["also"] for key, row in rows.items() if row["also"]}
        tracks = {key.sequence: row["track"] for key, row in rows.items() if row["track"]}
        cases.append(Case(by_slug[path.stem].name, labelled, (), seconds, tracks))
    return cases


@cache
def written_cases() -> list[Case]:
    cases = []
    for path in sorted((DATA / "sequences").glob("*.txt")):
        for activity in re.split("^# ", path.read_text(encoding="utf-8"), flags=re.M)[1:]:
            name, *lines = filter(None, activity.splitlines())
            cases.append(_written_case(f"{path.stem}: {name}", lines))
    return cases


def written_for_networks() -> list[Case]:
    """These stay out of the encoder's first stage, so that the networks meet them as new."""
    return written_cases()[::KEPT_FOR_NETWORKS]


@cache
def paraphrase_cases() -> list[Case]:
    """Each activity's wordings, as sequences that hold every event."""
    return [_of_wordings(*one) for one in _paraphrase_sets("paraphrase-sets").items()]


@cache
def translated_cases() -> list[Case]:
    """The same activities, with wordings in three other languages beside two English ones."""
    english = _paraphrase_sets("paraphrase-sets")
    return [
        _of_wordings(name, [own + en[:2] for own, en in zip(events, english[name], strict=True)])
        for name, events in _paraphrase_sets("paraphrase-sets-translated").items()
    ]


@cache
def translated_sequence_cases() -> list[Case]:
    """Each written activity's first sequences in another language, beside some English ones."""
    english, cases = {case.name: case for case in written_cases()}, []
    for name, activity in _activities("sequences-translated").items():
        originals, translations = english[name].sequences, activity["sequences"]
        labelled = [
            [(step.event, text) for step, text in zip(one.steps, texts, strict=True)]
            for one, texts in zip(originals, translations, strict=False)
        ]
        labelled += ([(x.event, x.text) for x in one.steps] for one in originals[-ENGLISH_BESIDE:])
        cases.append(_case(name, labelled))
    return cases


def _activities(stem: str) -> dict[str, dict[str, Any]]:
    lines = (DATA / f"{stem}.jsonl").read_text(encoding="utf-8").splitlines()
    return {activity["scenario"]: activity for activity in map(json.loads, lines)}


def _paraphrase_sets(stem: str) -> dict[str, list[list[str]]]:
    return {name: activity["events"] for name, activity in _activities(stem).items()}


def _of_wordings(name: str, wordings: list[list[str]]) -> Case:
    events = [[(str(n), text) for text in texts] for n, texts in enumerate(wordings)]
    return _case(name, zip(*events, strict=False))


def _written_case(name: str, lines: Iterable[str]) -> Case:
    sequences, seconds, tracks = [], {}, {}
    for number, line in enumerate(lines, 1):
        if track := re.match(r"\[(.+?)] ", line):
            tracks[str(number)], line = track[1], line[track.end() :]
        steps = []
        for position, step in enumerate(line.split(" | "), 1):
            events, text = step.split("=", 1)
            event, *others = events.split("+")
            seconds |= {StepKey(str(number), position): other for other in others}
            steps.append((UNRELATED if event == "-" else event, text))
        sequences.append(steps)
    return replace(_case(name, sequences), second_events=seconds, tracks=tracks)


def _case(name: str, sequences: Iterable[Iterable[tuple[str, str]]]) -> Case:
    def steps(labelled: Iterable[tuple[str, str]]) -> tuple[StepRecord, ...]:
        return tuple(StepRecord(n, text, event) for n, (event, text) in enumerate(labelled, 1))

    return Case(name, [SequenceRecord(name, str(n), steps(q)) for n, q in enumerate(sequences, 1)])

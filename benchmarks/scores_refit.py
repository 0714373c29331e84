"""Fits the networks that place a step in a norm: `python -m benchmarks.scores_refit`.

They learn from the model-labelled scenarios, each with an encoder that never saw it, and never from
the gold ones. A step planted from another scenario belongs to no event, and is an intrusion.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from acquisition.corpus.records import SequenceRecord, StepKey
from alignment.scores.evidence import CHOICES, STRANGER, Evidence, examples_of, sample_of
from alignment.scores.networks import NETWORKS_FILE, WITH_WORDS, WITHOUT_WORDS, Networks
from alignment.scores.norm import Norm
from alignment.scores.readings import Reader, Wording
from alignment.script.assembly import assemble
from alignment.script.scoring import names_an_event
from alignment.script.structure import Description, Event, Script
from benchmarks.corpora import Case, corpora_folder
from benchmarks.induction_fitting.fits import Fit, Fits
from benchmarks.induction_fitting.networks import choice_errors
from benchmarks.induction_fitting.scenarios import silver_cases
from benchmarks.lessons import Lessons, fit_network, joined, kept_lessons, yes_or_no_errors
from loomcore.language.arrays import floats, one_thread, shares
from loomcore.language.cues import write_networks
from loomcore.language.encoder import Encoder
from loomcore.language.languages import ENGLISH
from loomcore.language.words import plain

INDUCED_SIZES, LABELLED_SIZES = (70, 70, 30, 10), (50, 4, 1)
"""The norms have so many sequences. Those made from the labels stand for hand-written ones."""
NEW_SEQUENCES, PLANTED_STEPS = 30, 25
PLANTED = "planted"
BATCH, FEW_UNITS = 256, 8


class Labelled(NamedTuple):
    text: str
    event: str
    also: str


def labelled_script(sequences: Sequence[SequenceRecord]) -> Script:
    """The script whose events are the labels."""
    members = defaultdict(list)
    for one in sequences:
        for step in one.steps:
            label = step.event if names_an_event(step.event) else ""
            members[label].append(Description(one.id, step.position, step.text))
    unassigned = members.pop("", [])
    events = [Event(label, label, tuple(steps)) for label, steps in members.items()]
    return assemble(sequences[0].scenario, events, unassigned)


def labels_of_events(script: Script, case: Case) -> list[str]:
    """The commonest label of each event's steps, or nothing if they have none."""
    labels = {StepKey(one.id, x.position): x.event for one in case.sequences for x in one.steps}
    counts = (Counter(filter(None, map(labels.get, event.keys))) for event in script.events)
    return [max(some, key=some.__getitem__, default="") for some in counts]


def foreign_steps(case: Case, others: Sequence[Case]) -> list[str]:
    """The steps of other scenarios, less those that someone wrote for this one too: "go home"."""
    own = {plain(step.text) for one in case.sequences for step in one.steps}
    sequences = (one for other in others if other.name != case.name for one in other.sequences)
    return [step.text for one in sequences for step in one.steps if plain(step.text) not in own]


class Trial:
    """A norm, and labelled steps to place in it."""

    def __init__(
        self, script: Script, case: Case, steps: Sequence[Labelled], encoder: Encoder
    ) -> None:
        self._norm, self._steps, self._encoder = Norm(script), steps, encoder
        self._labels = np.array(labels_of_events(script, case))

    def lessons(self) -> tuple[Lessons, Lessons]:
        """Those of placing, and those of intrusions."""
        writers = {one.id: number for number, one in enumerate(self._norm.sequences)}
        sample = sample_of(examples_of(self._norm.script, writers))
        texts = [plain(step.text) for step in self._steps]
        choices, strangeness = Evidence(sample, len(self._labels), self._encoder).about(
            texts, self._encoder.encode(texts), [STRANGER] * len(texts)
        )
        given = np.array([step.event for step in self._steps])[:, None]
        right = (self._labels[choices.events] == given) & choices.is_open
        # Of two events with the step's label, the one that is more like it takes more.
        answers = shares(np.c_[right * (choices.cues["soft_share"] + 1e-4), ~right.any(axis=1)])
        weights, every = np.ones(len(texts), np.float32), np.ones(len(texts), bool)
        return (
            kept_lessons(choices.cues, answers, weights, choices.is_open, every),
            kept_lessons(strangeness, floats(given == PLANTED), weights, every[:, None], every),
        )

    def second_events(self, networks: Networks) -> Iterator[tuple[dict[str, float], bool]]:
        """Each candidate's cues, and whether it is one of its step's two events."""
        wordings = [Wording(step.text, ENGLISH, None) for step in self._steps]
        readings = Reader(self._norm, self._encoder, networks).read(wordings)
        for step, reading in zip(self._steps, readings, strict=True):
            for event, cues in reading.candidates():
                others = {step.event, step.also} - {self._labels[reading.main]}
                yield cues, bool(step.also) and self._labels[event] in others


def trials_of(case: Case, others: Sequence[Case], fit: Fit) -> Iterator[Trial]:
    foreign = foreign_steps(case, others)
    for seed, size in enumerate((*INDUCED_SIZES, *LABELLED_SIZES), start=1):
        generator = random.Random(seed)
        drawn = generator.sample(case.sequences, len(case.sequences))
        norm = replace(case, sequences=drawn[:size])
        script = fit.induce(norm) if seed <= len(INDUCED_SIZES) else labelled_script(drawn[:size])
        steps = [
            Labelled(x.text, x.event, case.second_events.get(StepKey(one.id, x.position), ""))
            for one in drawn[size:][:NEW_SEQUENCES]
            for x in one.steps
        ]
        steps += (Labelled(text, PLANTED, "") for text in generator.sample(foreign, PLANTED_STEPS))
        if len(script.events) >= CHOICES:
            yield Trial(script, case, steps, fit.encoder)


def fitted(trials: Sequence[Trial], placing: Lessons, intrusion: Lessons) -> Networks:
    placer = fit_network(placing, choice_errors, BATCH)
    judge = fit_network(intrusion, yes_or_no_errors, BATCH, FEW_UNITS)
    # Reading a step doesn't ask the third network, which learns from such readings.
    rows = [row for one in trials for row in one.second_events(Networks(placer, judge, judge))]
    table = {name: floats([cues[name] for cues, _ in rows]) for name in rows[0][0]}
    weights, every = np.ones(len(rows), np.float32), np.ones(len(rows), bool)
    seconds = Lessons(table, floats([is_right for _, is_right in rows]), weights, every)
    return Networks(placer, judge, fit_network(seconds, yes_or_no_errors, BATCH, FEW_UNITS))


def _without_words(lessons: Lessons) -> Lessons:
    return lessons._replace(cues={k: cue for k, cue in lessons.cues.items() if "word" not in k})


def main() -> None:
    cases, fits = silver_cases(corpora_folder()), Fits(corpora_folder())
    with one_thread():
        trials = [x for one in cases for x in trials_of(one, cases, fits.without(one.name))]
        lessons = [joined([some]) for some in zip(*(x.lessons() for x in trials), strict=True)]
        kinds = {
            WITH_WORDS: fitted(trials, *lessons),
            WITHOUT_WORDS: fitted(trials, *map(_without_words, lessons)),
        }
    by_name = {f"{k}.{name}": x for k, some in kinds.items() for name, x in some._asdict().items()}
    write_networks(NETWORKS_FILE, by_name)


if __name__ == "__main__":
    main()

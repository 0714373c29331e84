"""Scripts as a hidden Markov model, in the spirit of Orr, Tadepalli, Doppa, Fern and Dietterich
(2014).

A story picks a script and walks through its events. It may skip some, and tell unrelated ones in
between. Each told event emits its verb and nouns, so the context shows both the scenario and the
place in it. The paper learns the states by merging and EM. Here they are the events of scripts:
those that are given, and those induced for each other scenario or topic.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from loomcore.messages.refusal import Refusal
from prediction.chains.counts import row_of, slot_chains
from prediction.chains.events import SUBJECT, Narrative, Slot, StoryEvent, event_of
from prediction.chains.gaps import Query
from prediction.formats.model_file import SavedState, sparse_arrays
from prediction.predictors.hmm.emissions import Emissions, slots_of, told_events, words_of
from prediction.predictors.hmm.lattice import Causes, Lattice, lattice_of
from prediction.predictors.hmm.told_scripts import told_scripts
from prediction.predictors.interface import DEFAULT_SETUP, Predictor, Scores, Setup, vocabulary_of

WINDOW = 24
TEMPER = 0.5
"""The power to which a word's likelihood is raised, as a story's words are far from independent."""
REASONS = 2


@dataclass
class ScriptHmm(Predictor):
    name = "script_hmm"

    words: Sequence[str]
    scenarios: Sequence[str]
    labels: Sequence[str]
    """The label of each state's event. A script's start has none."""
    lattice: Lattice
    slot_emissions: Emissions
    word_emissions: Emissions
    leads: Scores
    """How often each slot is that of its narrative's main entity."""
    arguments: dict[str, list[str]]
    """The usual object, preposition and prepositional object, by state and slot."""

    def __post_init__(self) -> None:
        self._word_numbers = {word: number for number, word in enumerate(self.words)}
        self._causes_between = lru_cache(1)(self._find_causes)  # One prediction asks three times.

    @classmethod
    def fit(cls, narratives: Sequence[Narrative], setup: Setup = DEFAULT_SETUP) -> Self:
        """Scripts are induced for the narratives that belong to none of `setup.scripts`."""
        told = told_scripts(narratives, setup)
        tellings = [narrative for one in told for narrative in one.tellings]
        if not (vocabulary := slot_chains(tellings).vocabulary):
            raise Refusal("The scripts tell no event that anyone takes part in. Give English ones.")
        lattice, events = lattice_of(told), list(told_events(told))
        numbers = {slot: number for number, slot in enumerate(vocabulary)}
        told_slots = [(slot, state) for state, event in events for slot in slots_of(event)]
        told_words = [(word, state) for state, event in events for word in words_of(event)]
        words = list(dict.fromkeys(word for word, _ in told_words))
        led = [numbers[x] for one in tellings for chain in one.chains()[:1] for x in chain.slots]
        return cls(
            vocabulary,
            words,
            [one.script.scenario for one in told],
            [x for one in told for x in ("", *(event.label for event in one.script.events))],
            lattice,
            Emissions.of(told_slots, vocabulary, lattice.scripts),
            Emissions.of(told_words, words, lattice.scripts),
            np.bincount(led, minlength=len(vocabulary)).astype(float),
            _usual_arguments(events, numbers),
        )

    def causes(self, query: Query) -> Causes:
        """Find how likely each state is to tell the missing event, and each script an aside."""
        return self._causes_between(query.before[-WINDOW:], query.after[:WINDOW][::-1])

    def _find_causes(self, *sides: Sequence[StoryEvent]) -> Causes:
        return self.lattice.at_gap(*(map(self._lifts, map(words_of, side)) for side in sides))

    def score_all(self, query: Query) -> Scores:
        weights = self.slot_emissions.mixture(self.causes(query)) * self._suits(query)
        return np.asarray(np.log(weights / weights.sum()))

    def score(self, query: Query, candidates: Sequence[StoryEvent]) -> Scores:
        """Score the candidates by their slots and their nouns."""
        causes, suits = self.causes(query), self._suits(query)
        total = self.slot_emissions.mixture(causes) @ suits
        scores = np.full(len(candidates), -np.inf)
        for place, event in enumerate(candidates):
            if (slot := event.slot(query.protagonist)) and slot in self.numbers:
                number = self.numbers[slot]
                lifts = self.slot_emissions.lifts(number), self._lifts(words_of(event)[1:])
                lift = sum((a * b * c).sum() for a, b, c in zip(causes, *lifts, strict=True))
                prior = self.slot_emissions.overall[number] * suits[number]
                scores[place] = np.log(lift * prior / total)
        return scores

    def evidence(self, query: Query, slots: Sequence[Slot]) -> list[tuple[str, ...]]:
        causes = self.causes(query)
        chances = np.bincount(self.lattice.scripts, causes.states) + causes.asides

        def reason(state: int) -> str:
            script, label = self.lattice.scripts[state], self.labels[state]
            what = f'The event "{label}" of' if label else "Told along with"
            named = f'the script "{self.scenarios[script]}"'
            return f"{what} {named}, which is {chances[script]:.0%} likely among the scripts."

        return [tuple(map(reason, self._tellers(slot, causes))) for slot in slots]

    def complete(self, query: Query, slots: Sequence[Slot]) -> list[StoryEvent]:
        causes, events = self.causes(query), []
        for slot in slots:
            cell = f"{self._tellers(slot, causes)[0]} {self.numbers[slot]}"
            direct, preposition, other = self.arguments.get(cell, ("", "", ""))
            frame = "", direct, preposition, other
            events.append(event_of(slot, query.protagonist_argument, frame))
        return events

    def _tellers(self, slot: Slot, causes: Causes) -> list[int]:
        """Of the states that told the slot in training, find those likeliest to tell it here."""
        states, _ = row_of(self.slot_emissions.counts, self.numbers[slot])
        lifts, scripts = self.slot_emissions.lifts(self.numbers[slot]), self.lattice.scripts[states]
        is_event = np.array([bool(self.labels[state]) for state in states])
        as_aside = (causes.asides * lifts.asides)[scripts]
        weights = np.where(is_event, (causes.states * lifts.states)[states], as_aside / 4)
        best = np.argsort(-weights, kind="stable")[:REASONS]
        return [int(states[x]) for x in best if weights[x] >= weights.max() / 4]

    def _lifts(self, words: Sequence[str]) -> Causes:
        states, asides = np.ones(len(self.labels)), np.ones(len(self.scenarios))
        for word in words:
            lifts = self.word_emissions.lifts(self._word_numbers.get(word))
            states, asides = states * lifts.states, asides * lifts.asides
        return Causes(states**TEMPER, asides**TEMPER)

    def _suits(self, query: Query) -> Scores:
        """Weigh the slots for this protagonist, as a main entity has other slots than things."""
        share = np.asarray((self.leads + 0.1) / (self.slot_emissions.totals + 0.2))
        return share if query.is_main else 1 - share

    def state(self) -> SavedState:
        lattice = self.lattice
        arrays = {"scripts": lattice.scripts, "priors": lattice.priors, "leads": self.leads}
        arrays |= {"aside_rates": lattice.aside_rates, **sparse_arrays("moves", lattice.moves)}
        arrays |= sparse_arrays("slots", self.slot_emissions.counts)
        arrays |= sparse_arrays("words", self.word_emissions.counts)
        values = {
            "vocabulary": self.vocabulary,
            "words": self.words,
            "scenarios": self.scenarios,
            "labels": self.labels,
            "arguments": self.arguments,
        }
        return SavedState(arrays, values)

    @classmethod
    def from_state(cls, state: SavedState, setup: Setup = DEFAULT_SETUP) -> Self:
        arrays, values, scripts = state.arrays, state.values, state.arrays["scripts"]
        return cls(
            vocabulary_of(state),
            values["words"],
            values["scenarios"],
            values["labels"],
            Lattice(scripts, state.sparse("moves"), arrays["priors"], arrays["aside_rates"]),
            Emissions(state.sparse("slots"), scripts),
            Emissions(state.sparse("words"), scripts),
            arrays["leads"],
            values["arguments"],
        )


def _usual_arguments(
    events: Sequence[tuple[int, StoryEvent]], numbers: dict[Slot, int]
) -> dict[str, list[str]]:
    seen = defaultdict[str, Counter[tuple[str, ...]]](Counter)
    for state, event in events:
        for slot in slots_of(event):
            if slot.dependency == SUBJECT:
                seen[f"{state} {numbers[slot]}"][event.frame[1:]] += 1
    return {cell: list(frames.most_common(1)[0][0]) for cell, frames in seen.items()}

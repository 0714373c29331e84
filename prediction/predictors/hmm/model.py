"""Scripts as a hidden Markov model, in the spirit of Orr, Tadepalli, Doppa, Fern and Dietterich
(2014).

A story picks a script and walks through its events. It may skip some, and tell unrelated ones in
between. Each told event emits its verb and nouns, so the context shows both the scenario and the
place in it. The paper learns the states by merging and EM. Here they are the events of scripts:
those that are given, and those induced for each other scenario or topic.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from loomcore.messages.refusal import Refusal
from prediction.chains.counts import row_of, slot_chains, slots_from
from prediction.chains.events import EventArgument, Narrative, Slot, StoryEvent
from prediction.chains.gaps import Query
from prediction.formats.model_file import SavedState, sparse_arrays
from prediction.predictors.hmm.emissions import EmissionCounts, Emissions, words_of
from prediction.predictors.hmm.lattice import Causes, Lattice, lattice_of
from prediction.predictors.hmm.told_scripts import ToldScript, told_scripts
from prediction.predictors.interface import DEFAULT_SETUP, Predictor, Scores, Setup

WINDOW = 24
TEMPER = 0.5
"""The power to which a word's likelihood is raised, as a story's words are far from independent."""
REASONS = 2


@dataclass
class ScriptHmm(Predictor):
    name = "script_hmm"

    vocabulary: Sequence[Slot]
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

    @classmethod
    def fit(cls, narratives: Sequence[Narrative], setup: Setup = DEFAULT_SETUP) -> Self:
        """Scripts are induced for the narratives that belong to none of `setup.scripts`."""
        return cls.of(told_scripts(narratives, setup))

    @classmethod
    def of(cls, told: Sequence[ToldScript]) -> Self:
        tellings = [narrative for one in told for narrative in one.tellings]
        if not (vocabulary := slot_chains(tellings).vocabulary):
            raise Refusal("The scripts tell no event that anyone takes part in. Give English ones.")
        lattice = lattice_of(told)
        counts = EmissionCounts(told, vocabulary)
        return cls(
            vocabulary,
            list(counts.words),
            [one.script.scenario for one in told],
            [x for one in told for x in ("", *(event.label for event in one.script.events))],
            lattice,
            counts.of_slots(lattice.scripts),
            counts.of_words(lattice.scripts),
            counts.leads,
            counts.usual_arguments(),
        )

    def causes(self, query: Query) -> Causes:
        """Find how likely each state is to tell the missing event, and each script an aside."""
        return self._causes(query.before[-WINDOW:], query.after[:WINDOW][::-1])

    @cached_property
    def _causes(self) -> Callable[[Sequence[StoryEvent], Sequence[StoryEvent]], Causes]:
        @lru_cache(1)  # One prediction asks three times.
        def causes(*sides: Sequence[StoryEvent]) -> Causes:
            return self.lattice.at_gap(*(map(self._lifts, map(words_of, side)) for side in sides))

        return causes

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
        causes, events = self.causes(query), super().complete(query, slots)
        for place, slot in enumerate(slots):
            state = self._tellers(slot, causes)[0]
            if usual := self.arguments.get(f"{state} {self.numbers[slot]}"):
                direct, other = (EventArgument(noun) if noun else None for noun in usual[::2])
                events[place] = replace(
                    events[place], object=direct, prep_object=other, preposition=usual[1]
                )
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

    @cached_property
    def _word_numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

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
            slots_from(values["vocabulary"]),
            values["words"],
            values["scenarios"],
            values["labels"],
            Lattice(scripts, state.sparse("moves"), arrays["priors"], arrays["aside_rates"]),
            Emissions(state.sparse("slots"), scripts),
            Emissions(state.sparse("words"), scripts),
            arrays["leads"],
            values["arguments"],
        )

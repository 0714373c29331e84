"""The cues for whether a step of several clauses holds a second event, and which."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from alignment.induction.default.clauses import JOINTS, Clauses, tokens
from alignment.induction.default.evidence import highest
from alignment.induction.default.layout import Layout, Subset
from alignment.induction.default.meaning import MAX_WORDS, TfIdf
from alignment.induction.default.placing import Choices
from alignment.induction.grouping import Problem
from loomcore.language.arrays import Floats, Indices, floats, norms, unit

CHOICES = 4
"""How many of the likest events each step is set against."""
SHORTLIST_WEIGHTS = {"clause": 3, "remainder": 2, "held": -0.5, "distance": -1}


class Habits:
    """How the sample's writers word each event, and where they put it."""

    def __init__(self, problem: Problem, sample: Subset, groups: Indices) -> None:
        self.problem, self.sample, self.groups = problem, sample, groups
        layout, members = sample.layout, self.members(sample)
        self.sizes = members.sum(axis=0)
        self.places = layout.place @ members / self.sizes.clip(1)

        steps = [tokens(problem.texts[row], problem.languages[row]) for row in sample.rows]
        self.vocabulary = TfIdf(steps, MAX_WORDS)
        self.bags = self.vocabulary.bags(steps)
        self.wordings = members.T @ self.bags
        self.wordiness = np.log1p([len(step) for step in steps]) @ members / self.sizes.clip(1)
        self._uses = Counter(word for step in steps for word in step)
        self._openings = Counter(word for step in steps for word in step[:1])

        self._mean = problem.vectors[sample.rows].mean(axis=0)
        self.centres = unit(members.T @ self.centred(sample.rows))

        precedes, adjoins = (layout.running_total(members, decay).T @ members for decay in (1, 0))
        held = layout.by_sequence.maxima(members)
        self.precedence = (precedes + 0.5) / (precedes + precedes.T + 1)
        """The share of two events' steps in which the first event comes first."""
        self.adjacency = (adjoins + adjoins.T) / (held.T @ held + 2)
        """The share of the sequences with both in which they stand side by side."""
        self.support = held.mean(axis=0)

    def members(self, subset: Subset) -> Floats:
        return floats(self.groups[subset.rows, None] == np.arange(self.groups.max() + 1))

    def centred(self, rows: Indices) -> Floats:
        return unit(self.problem.vectors[rows] - self._mean)

    def opening_share(self, word: str) -> float:
        """How often a word opens a step, which tells verbs from nouns without a parser."""
        return self._openings[word] / (self._uses[word] + 1)


class Compounds:
    """A subset's steps of several clauses, set against the events.

    `cuts` has their clauses, by their number in the subset. A cue is steps by events, or one
    column for all events. A step's main event is the one that it was placed in.
    """

    def __init__(self, habits: Habits, subset: Subset, cuts: Mapping[int, Clauses]) -> None:
        self._habits, self._subset, self._cuts = habits, subset, list(cuts.values())
        self._numbers = np.array(list(cuts))
        self.rows: Indices = subset.rows[self._numbers]
        self._main = habits.groups[self.rows]
        self._clauses = [words for one in self._cuts for words in one.words]
        self._layout = Layout(np.array([len(one.words) for one in self._cuts]))
        """Clauses stand in their step as steps do in a sequence."""

    def choices(self) -> Choices:
        every = self._clause_cues() | self._vector_cues() | self._event_cues()
        every |= self._sequence_cues() | self._form_cues()
        sizes = self._habits.sizes
        is_open = (self._main[:, None] != np.arange(len(sizes))) & (sizes > 0)
        likeness = sum(weight * every[name] for name, weight in SHORTLIST_WEIGHTS.items())
        events = highest(floats(np.where(is_open, likeness, -100)), CHOICES)
        chosen = np.arange(len(events))[:, None], events
        cues = {name: np.broadcast_to(cue, is_open.shape)[chosen] for name, cue in every.items()}
        return Choices(events, is_open[chosen], cues, len(sizes))

    @cached_property
    def _likeness(self) -> Floats:
        """Clauses by events: the cosine of their words. A step never counts as its own evidence."""
        habits, step = self._habits, self._layout.sequence
        bags = habits.vocabulary.bags(self._clauses)
        products = bags @ habits.wordings.T
        if self._subset is habits.sample:
            own = (bags * habits.bags[self._numbers[step]]).sum(axis=1)
            products[np.arange(len(bags)), self._main[step]] -= own
        return floats(products / norms(habits.wordings))

    def _clause_cues(self) -> dict[str, Floats]:
        """Whether one clause says the main event and another the second, in their usual order."""
        likeness, step = self._likeness, self._layout.sequence
        to_main = np.take_along_axis(likeness, self._main[step, None], axis=1)
        number = self._layout.steps_before[:, None]
        main_clause = self._best(np.where(to_main == self._best(to_main)[step], number, 0))[step]
        earlier = self._best(np.where(number < main_clause, likeness, -1))
        later = self._best(np.where(number > main_clause, likeness, -1))
        follows = self._habits.precedence[self._main]
        return {
            "clause": self._best(likeness),
            "main_clause": self._best(to_main),
            "other_clause": np.maximum(earlier, later),
            "ahead_of_main": self._best(likeness - to_main),
            "main_ahead": self._best(to_main - likeness),
            "behind_best": self._best(likeness - likeness.max(axis=1, keepdims=True)),
            "clause_order": np.where(later > earlier, follows, 1 - follows),
        }

    def _vector_cues(self) -> dict[str, Floats]:
        """Whether an event explains what the main one leaves of the step's vector."""
        centres = self._habits.centres
        cosine = self._habits.centred(self.rows) @ centres.T
        main, overlap = self._of_main(cosine), centres[self._main] @ centres.T
        remainder = (cosine - main * overlap) / np.sqrt((1 - overlap**2).clip(1e-3))
        return {"cosine": cosine, "main_cosine": main, "overlap": overlap, "remainder": remainder}

    def _event_cues(self) -> dict[str, Floats]:
        habits, support = self._habits, np.log(self._habits.support + 0.01)
        return {
            "adjacency": habits.adjacency[self._main],
            "distance": np.abs(habits.places[self._main, None] - habits.places),
            "support": support,
            "main_support": support[self._main, None],
            "sequences": np.log(len(habits.sample.layout.lengths)),
        }

    def _sequence_cues(self) -> dict[str, Floats]:
        """Whether the rest of its sequence has the event already, and leaves room for it here."""
        layout, usual = self._subset.layout, np.log(self._habits.precedence)
        sides = layout.around(self._habits.members(self._subset))
        earlier, later = (side[self._numbers] for side in sides)
        lengths = layout.lengths[layout.sequence[self._numbers], None]
        order, held = (earlier @ usual + later @ usual.T) / np.sqrt(lengths), earlier + later
        return {
            "held": held.clip(max=1),
            "main_held": self._of_main(held).clip(max=1),
            "order": order,
            "order_beside_main": order - self._of_main(order),
        }

    def _form_cues(self) -> dict[str, Floats]:
        habits, layout = self._habits, self._layout
        lengths = floats([[len(words)] for words in self._clauses])
        wordiness = np.log1p(np.add.reduceat(lengths, layout.starts))
        openings = floats([[habits.opening_share(words[0])] for words in self._clauses])
        joints = {kind: floats([[one.joints[kind]] for one in self._cuts]) for kind in JOINTS}
        return {kind: count.clip(max=2) for kind, count in joints.items()} | {
            "wordiness": wordiness,
            "wordier_than_main": wordiness - habits.wordiness[self._main, None],
            "shortest_clause": -self._best(-np.log(lengths)),
            "second_verb": self._best(openings * (layout.steps_before > 0)[:, None]),
        }

    def _best(self, by_clause: Floats) -> Floats:
        """The highest among each step's clauses."""
        return floats(np.maximum.reduceat(by_clause, self._layout.starts))

    def _of_main(self, cue: Floats) -> Floats:
        return np.take_along_axis(cue, self._main[:, None], axis=1)

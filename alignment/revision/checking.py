"""The second prompt: the disputed steps between their neighbours, the participants and scenes."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np
from pydantic import BaseModel, Field

from acquisition.corpus.records import StepKey
from alignment.revision.listing import letters, shown
from alignment.revision.weighing import Views
from alignment.script.structure import Participant, Scene, Script
from loomcore.chat.prompts import Name, Prompt, estimate_tokens, quoted, shaped
from loomcore.messages.refusal import Refusal

MAX_STEP_TOKENS, MAX_EXAMPLE_TOKENS, MAX_NOUNS = 6_500, 1_200, 150
LIKELY_TOKENS = 9_000
"""Of this prompt and its reply, for a script that fills the first prompt."""
ASKED_BELOW = 0.75
"""A step is asked about if the method gives the model's event a lower probability."""
EXAMPLES, NEIGHBOUR_LENGTH = 3, 45
NONE = "-"

TASK = f"""
People wrote down the steps of an everyday activity, and their steps were sorted into the lettered \
events below, which are in order. Do three things.

1. The events of the numbered steps are in doubt. Each is shown in [brackets], between the steps \
that its writer put before and after it, and with two candidates. Give each the letter of the \
event that it describes, which may be a third one. A detail or variant of an event belongs to it. \
A step with two events in it belongs to the main one, or else to the first. Give "{NONE}" only if \
no event fits at all.

2. A program has sorted the steps' nouns into participants: the people, things and places that \
each play one role in the activity. Mend them. Nouns belong together if they name the same role or \
kinds of it, as "clerk" and "postal worker" do, or "tape" and "string". Different roles stay \
apart. Leave out words that name no person, thing or place. List all participants, with a short \
name each, and use only the nouns that are listed, each once.

3. Cut the events into two to six scenes, each a run of events with one purpose. Give each scene's \
first event, and a name that covers the whole run, such as "Packing the parcel".

Write names in the language of the steps.
"""
FORM = """
"steps": {"1": "C", "2": "-"},
"participants": [{"name": "clerk", "nouns": ["clerk", "postal worker"]}],
"scenes": [{"first": "A", "name": "Packing the parcel"}]
"""


@dataclass(frozen=True)
class Check:
    """The model's second view."""

    answers: dict[int, int]
    """A column of `Views` for each row that was asked about."""
    participants: tuple[Participant, ...]
    scenes: tuple[Scene, ...]


class _Role(BaseModel):
    name: Name
    nouns: list[str]


class _Scene(BaseModel):
    first: str
    name: Name


class _Reply(BaseModel):
    steps: dict[int, str] = {}
    participants: list[_Role] = Field([], max_length=MAX_NOUNS)
    scenes: list[_Scene] = Field([], max_length=20)


@dataclass(frozen=True)
class Checking:
    """`script` has the events of `views`, with labels that may be shown."""

    script: Script
    views: Views
    hidden: Container[StepKey]
    decided: Container[StepKey]
    roles: Sequence[Participant]
    """The participants, with only the nouns that may be shown."""

    def prompt(self) -> Prompt[Check]:
        steps = (f"{n} {text}" for n, (text, _) in enumerate(self._disputes, 1))
        nouns = (
            ", ".join(filter(self._nouns.__contains__, map(quoted, x.nouns))) for x in self.roles
        )
        parts = (
            [f"Activity: {quoted(self.script.scenario)}"],
            ["Events", *self._events()],
            ["Steps", *steps],
            ["Participants, one a line", *(f"* {row}" for row in nouns if row)],
        )
        data = "\n\n".join("\n".join(rows) for rows in parts)
        size = 200 + 5 * len(self._disputes) + 7 * len(self._nouns)
        return Prompt("Check the doubtful steps", TASK, data, FORM, self._read, size)

    @cached_property
    def _columns(self) -> dict[str, int]:
        """The column that each letter stands for. An event of hidden steps alone has none."""
        events = (e for e in self.script.events if any(k not in self.hidden for k in e.keys))
        named = {letter: int(event.id) for letter, event in zip(letters(), events, strict=False)}
        return named | {NONE: len(self.views.names)}

    @cached_property
    def _letters(self) -> dict[int, str]:
        return {column: letter for letter, column in self._columns.items()}

    @cached_property
    def _nouns(self) -> dict[str, str]:
        nouns = [noun for role in self.roles for noun in role.nouns][:MAX_NOUNS]
        return {quoted(noun): noun for noun in nouns}

    def _events(self) -> Iterator[str]:
        share = MAX_EXAMPLE_TOKENS / len(self._columns)
        for event in (one for one in self.script.events if int(one.id) in self._letters):
            steps = (step for step in event.descriptions if step.key not in self.hidden)
            texts = Counter(shown(step.text) for step in steps)
            usual = sorted(texts.keys() - {event.label}, key=lambda x: (-texts[x], len(x), x))
            sizes = accumulate(map(estimate_tokens, usual[:EXAMPLES]))
            examples = [text for text, size in zip(usual, sizes, strict=False) if size <= share]
            label = quoted(event.label) or usual[0]
            head = f"{self._letters[int(event.id)]} {label}"
            yield f"{head}: {'; '.join(examples)}" if examples else head

    @cached_property
    def _disputes(self) -> list[tuple[str, list[int]]]:
        """Each question, with the rows that share it. Those that matter most come first."""
        views, keys = self.views, list(self.views.problem.rows)
        every, others = np.arange(len(keys)), views.chances[:, :-1].copy()
        own, has_event = views.chances[every, views.votes], views.votes < len(views.names)
        others[every[has_event], views.votes[has_event]] = -1
        # The method often gives no event to an odd wording, which says little against the model.
        rivals, doubt = others.argmax(axis=1), 1 + others.max(axis=1) - own
        alike = defaultdict(list)
        for row in np.flatnonzero((own < ASKED_BELOW) | ~has_event).tolist():
            if keys[row] not in self.hidden and keys[row] not in self.decided:
                alike[shown(views.problem.texts[row]), views.votes[row], rivals[row]].append(row)
        ranked = sorted(alike.values(), key=lambda rows: -round(float(doubt[rows].sum()), 2))
        asked = [
            (self._question(keys, rows[0], int(rivals[rows[0]])), rows)
            for rows in ranked[:MAX_STEP_TOKENS]
        ]
        sizes = accumulate(estimate_tokens(text) for text, _ in asked)
        return [one for one, size in zip(asked, sizes, strict=True) if size <= MAX_STEP_TOKENS]

    def _question(self, keys: list[StepKey], row: int, rival: int) -> str:
        texts = self.views.problem.texts
        before, after = (
            shown(texts[other])[:NEIGHBOUR_LENGTH]
            if 0 <= other < len(keys) and keys[other].sequence == keys[row].sequence
            else end
            for other, end in ((row - 1, "(start)"), (row + 1, "(end)"))
        )
        choices = {self._letters.get(one, NONE) for one in (int(self.views.votes[row]), rival)}
        return f"{before} [{shown(texts[row])}] {after}: {' or '.join(sorted(choices))}?"

    def _read(self, fields: dict[str, Any]) -> Check:
        reply, last = shaped(_Reply, fields), len(self._disputes)
        if not all(1 <= number <= last for number in reply.steps):
            raise Refusal(f"It names a step that isn't among the prompt's {last}.")
        if 2 * len(reply.steps) < last:
            raise Refusal(f"It answers only {len(reply.steps)} of the {last} steps.")
        answers = {
            row: self._column(letter, f"Step {number}", self._columns)
            for number, letter in reply.steps.items()
            for row in self._disputes[number - 1][1]
        }
        events = {letter: column for letter, column in self._columns.items() if letter != NONE}
        scenes = (
            Scene(f"s{n}", one.name, (str(self._column(one.first, f"Scene {n}", events)),), True)
            for n, one in enumerate(reply.scenes, 1)
        )
        return Check(answers, tuple(self._participants(reply.participants)), tuple(scenes))

    def _column(self, letter: str, where: str, columns: Mapping[str, int]) -> int:
        if (column := columns.get(letter.strip().upper())) is None:
            raise Refusal(f"{where} names an event that the prompt doesn't list.")
        return column

    def _participants(self, given: list[_Role]) -> Iterator[Participant]:
        """A noun stays with the first participant that names it. One that wasn't shown follows."""
        listed = {text.casefold(): noun for text, noun in self._nouns.items()}
        taken: set[str] = set()
        for number, role in enumerate(given, 1):
            if not all(noun.casefold() in listed for noun in role.nouns):
                raise Refusal(f"Participant {number} names a noun that the prompt doesn't list.")
            nouns = dict.fromkeys(listed[noun.casefold()] for noun in role.nouns)
            if own := tuple(noun for noun in nouns if noun not in taken):
                taken.update(own)
                yield Participant(f"p{number}", role.name, own)

    @property
    def shown_nouns(self) -> set[str]:
        return set(self._nouns.values())

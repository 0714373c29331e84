"""Tasks in which the contributor reads a little and chooses one option.

A subclass sets `name`, `title`, `summary`, `minutes`, `phrases` and `defaults`, and writes
`propose` and `prompt`. `judgements.judge(campaign)` then gives each item's aggregated answer.
A task whose answers change something also writes `outcomes`, `enforce`, `retract` and `follow`.
One that asks for opinions subclasses `OpinionTask`, and sums its answers up itself.
"""

from abc import abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from typing import Any, NamedTuple

from django.contrib.auth.models import User

from acquisition.campaigns.tasks import Mistake, Task, task_named
from acquisition.contributors.entries import Entered
from acquisition.models import Assignment, Campaign, Item, Scenario, Wording
from acquisition.quality.flags import Flag
from loomcore.files.tidy import TidyTable
from loomcore.messages.refusal import Refusal

MIN_ANSWERS_FOR_SAMENESS = 8


class Passage(NamedTuple):
    title: str
    text: str
    mark: tuple[int, int] = (0, 0)
    """A span to highlight, in code points."""

    @property
    def parts(self) -> tuple[str, str, str]:
        start, end = self.mark
        return self.text[:start], self.text[start:end], self.text[end:]

    @property
    def heading(self) -> str:
        """The title, to stand before the text. A list of steps starts on a line of its own."""
        return f"{self.title}:\n" if "\n" in self.text else f"{self.title}: "

    def __str__(self) -> str:
        before, marked, after = self.parts
        return f"{before}«{marked}»{after}" if marked else self.text


class Option(NamedTuple):
    value: str
    text: str
    minor: bool = False
    """Whether the option is shown smaller, as the gaps between steps are."""
    summary: str = ""
    """What the researcher reads, where `text` makes no sense alone."""


class Prompt(NamedTuple):
    """All that a choice task shows for one item."""

    passages: Sequence[Passage]
    legend: str
    options: Sequence[Option]
    background: Sequence[Passage] = ()
    """Passages that a contributor sees in the options, and a researcher needs beside an answer."""

    @property
    def for_review(self) -> list[Passage]:
        return [*self.passages, *self.background]

    def summary_of(self, value: str) -> str:
        return next((one.summary or one.text for one in self.options if one.value == value), value)


class Judgement(NamedTuple):
    """An item's answer, aggregated from its votes."""

    item: Item
    label: str
    confidence: float
    votes: Counter[str]
    doubt: str
    """Why the votes don't settle the item, or "" if they or a fixed answer do."""

    @property
    def is_only_a_test(self) -> bool:
        return bool(self.item.known_answer and not self.item.owner_answer)


class Outcome(NamedTuple):
    is_applied: bool
    reason: str


class ChoiceTask(Task):
    defaults: Mapping[str, Any] = {
        "quota": 3,
        "tasks_each": 20,
        "items_each": 40,
        "attention_checks": 2,
        "known_answers": 2,
    }
    settings: tuple[str, ...] = ("items_each", "known_answers")
    template = "crowd/choice.html"
    fields = ("choice",)
    can_change = True

    @abstractmethod
    def prompt(self, item: Item, wording: Wording) -> Prompt | None:
        """What to show for the item, or None if its subject has gone.

        Take the task's own words from `wording.say(key)`.
        """

    def material(self, item: Item) -> Any:
        """What `prefetch` has loaded for the item. Outside a list it is loaded anew each time."""
        if item.material is None:
            self.prefetch([item := copy(item)])
        return item.material

    def show(self, item: Item, wording: Wording, entered: Entered) -> dict[str, Any] | None:
        prompt = self.prompt(item, wording)
        return {"prompt": prompt, "chosen": entered.get("choice", [])} if prompt else None

    def read(self, item: Item, wording: Wording, entered: Entered) -> str:
        prompt = self.prompt(item, wording)
        for option in prompt.options if prompt else ():
            if entered.get("choice") == [option.value]:
                return option.value
        raise Mistake(wording.say("choose_one"))

    def store(self, assignment: Assignment, answer: str) -> None:
        """Keep the chosen option. This runs again if the contributor goes back and changes it."""
        assignment.label = answer

    def is_stored(self, assignment: Assignment, answer: str) -> bool:
        return assignment.label == answer

    def describe(self, assignment: Assignment) -> list[str]:
        if not (prompt := self.prompt(assignment.item, assignment.visit.wording)):
            return ["What this was about has been left out."]
        shown = [f"{one.heading}{one}" for one in prompt.for_review]
        return [*shown, f"→ {prompt.summary_of(assignment.label)}"]

    def outcomes(self, judged: Collection[Judgement]) -> list[Outcome]:
        """Whether each answer has been applied, and why not. The items are prefetched."""
        return [Outcome(False, "This task only collects answers.")] * len(judged)

    def flag_person(self, choices: Sequence[str]) -> list[Flag]:
        """This task's own flags for all that one person chose."""
        return []

    def warm_up(self, item: Item) -> None:
        """Load whatever is slow to load, before `enforce` and `retract` run under a lock."""

    def enforce(self, item: Item, owner: User) -> int | None:
        """Carry out `item.owner_answer`. What this returns is kept as `item.owner_line`."""
        return None

    def retract(self, item: Item, owner: User) -> None:
        """Take back what `enforce` did."""

    def follow(self, scenarios: Iterable[Scenario]) -> None:
        """React to these scenarios' judgements, which may have changed without a new vote."""


class OpinionTask(ChoiceTask):
    """A task with no right answers: nothing is voted on, and nobody is flagged for disagreeing.

    `propose` gives all the items that are wanted, so a campaign retires any other.
    """

    defaults: Mapping[str, Any] = {
        "quota": 20,
        "tasks_each": 30,
        "items_each": 30,
        "attention_checks": 2,
    }
    settings: tuple[str, ...] = ("items_each",)
    results_template: str

    @abstractmethod
    def results(self, campaign: Campaign) -> dict[str, Any]:
        """The context of the task's own `results_template`, which fills the Judgements tab."""

    @abstractmethod
    def results_table(self, campaign: Campaign) -> TidyTable:
        """What that tab downloads."""

    def flag_person(self, choices: Sequence[str]) -> list[Flag]:
        if len(choices) < MIN_ANSWERS_FOR_SAMENESS or len(set(choices)) > 1:
            return []
        return [Flag("one answer", f"This person gave all {len(choices)} items one answer.", 1)]

    def enforce(self, item: Item, owner: User) -> int | None:
        raise Refusal("This task asks for opinions, so no answer can be set as the right one.")


def opinion_task_of(campaign: Campaign) -> OpinionTask | None:
    return task if isinstance(task := task_named(campaign.task), OpinionTask) else None


def choice_task_of(campaign: Campaign) -> ChoiceTask | None:
    return task if isinstance(task := task_named(campaign.task), ChoiceTask) else None

"""The interface of crowd tasks. An app adds one with `register(MyTask())` in its `ready()`.

Most tasks are a choice among options: see `choice_task.py`, which leaves two methods to write.
Campaigns do the rest: pages, drafts, quotas, checks, review, agreement and pay.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from acquisition.contributors.entries import Entered
from acquisition.models import Assignment, Item, Scenario, Wording
from loomcore.messages.refusal import unknown


class Proposal(NamedTuple):
    """An item that a task offers to a campaign."""

    key: str
    """A name of up to 100 characters, which is the same whenever the question is."""
    content: dict[str, Any]
    """What the task needs to show the item, as JSON. It holds ids only, as text may be erased."""
    known_answer: str = ""
    """If there is one, the item tests the contributor and is outside the quota."""


class Mistake(ValueError):
    """The answer can't be taken yet. The message is for the contributor."""


class Task(ABC):
    name: str
    title: str
    summary: str
    minutes: float
    """The time that one answer usually takes."""
    defaults: Mapping[str, Any]
    """The default values of a campaign's instructions, example, quota, tasks_each and so on."""
    settings: tuple[str, ...] = ()
    """The campaign fields that matter only for this kind of task."""
    phrases: Mapping[str, str]
    """All other words on its page, by key. "question" is the heading, and may hold {scenario}."""
    template: str
    fields: tuple[str, ...]
    """The names of the template's form fields."""
    can_change = False
    """Whether a contributor may go back and answer again, until their visit ends."""

    def propose(self, scenario: Scenario, count: int) -> Iterable[Proposal]:
        """Items for the scenario, most useful first, or a `Refusal` that says what is missing.

        Called again as answers arrive. The first `count` that nobody has started are used.
        """
        return [Proposal("", {})]

    def prefetch(self, items: Collection[Item]) -> None:  # noqa: B027 (most tasks need nothing)
        """Load what the items of a list are about in one go, into each item's `material`."""

    @abstractmethod
    def show(self, item: Item, wording: Wording, entered: Entered) -> dict[str, Any] | None:
        """The template's context, or None if what the item is about has gone."""

    @abstractmethod
    def read(self, item: Item, wording: Wording, entered: Entered) -> Any:
        """Turn what was entered into an answer, or raise a `Mistake`."""

    @abstractmethod
    def store(self, assignment: Assignment, answer: Any) -> None:
        """Store the answer, in the contributor's transaction. The caller saves the assignment."""

    @abstractmethod
    def is_stored(self, assignment: Assignment, answer: Any) -> bool:
        """Whether this is the answer that the assignment already has."""

    @abstractmethod
    def describe(self, assignment: Assignment) -> list[str]:
        """The stored answer, as lines for the review queue."""


TASKS: dict[str, Task] = {}


def register(task: Task) -> None:
    TASKS[task.name] = task


def task_named(name: str) -> Task:
    if name not in TASKS:
        raise unknown("task", name, TASKS)
    return TASKS[name]

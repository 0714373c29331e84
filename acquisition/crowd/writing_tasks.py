"""The tasks in which people write: a sequence, or a story."""

from typing import Any

from acquisition.campaigns.tasks import Mistake, Task
from acquisition.contributors.entries import (
    COUNTING,
    LIST_MARK,
    Entered,
    entered_steps,
    entered_story,
    story_length,
)
from acquisition.corpus.cleaning import MAX_STORY_LENGTH
from acquisition.models import Assignment, Item, Wording
from acquisition.services.contributions import add_sequence, add_story

MAX_STEP_LENGTH = 300


class StepsTask(Task):
    name = "steps"
    title = "Write a sequence"
    summary = "People list the steps of an activity in order. Scripts are made from these."
    minutes = 2.8  # DeScript's mean
    settings = ("min_steps", "max_steps", "questions", "link_parameters")
    template = "crowd/steps.html"
    fields = ("step",)
    defaults = {
        "quota": 50,
        "tasks_each": 1,
        "instructions": "Describe how this activity usually goes, in {min_steps} to {max_steps} "
        "short steps. Put one action on each line, in the order in which they happen. Write as if "
        "for someone who has never done it, in your own words and without AI tools.",
        "example": "Wrapping a present\n\n1. Choose some wrapping paper\n2. Cut a piece to size\n"
        "3. Fold the paper around the present\n4. Tape the edges down\n5. Tie a ribbon around it",
    }
    phrases = {
        "question": "What are the usual steps of {scenario}?",
        "step": "Step {number}",
        "steps_hint": "Enter adds a line. Alt+↑ and Alt+↓ move one.",
        "add_step": "Add a step",
        "move_up": "Move up",
        "move_down": "Move down",
        "remove": "Remove",
        "moved": "Now step {number}.",
        "step_count": "Steps: {count} (we need {min_steps} to {max_steps})",
        "too_few": "Please write at least {min_steps} steps. You have {count}.",
        "too_many": "Please keep to {max_steps} steps. You have {count}.",
        "step_too_long": "Step {number} is too long. Please keep it to {limit} characters.",
    }

    def show(self, item: Item, wording: Wording, entered: Entered) -> dict[str, Any]:
        steps = entered_steps(entered)
        steps += [""] * (wording.terms["max_steps"] - len(steps))
        lines = [(wording.say("step", number=n), step) for n, step in enumerate(steps, 1)]
        return {"lines": lines, "list_mark": LIST_MARK}

    def read(self, item: Item, wording: Wording, entered: Entered) -> list[str]:
        steps = entered_steps(entered)
        if len(steps) < wording.terms["min_steps"]:
            raise Mistake(wording.say("too_few", count=len(steps)))
        if len(steps) > wording.terms["max_steps"]:
            raise Mistake(wording.say("too_many", count=len(steps)))
        for number, step in enumerate(steps, 1):
            if len(step) > MAX_STEP_LENGTH:
                raise Mistake(wording.say("step_too_long", number=number, limit=MAX_STEP_LENGTH))
        return steps

    def store(self, assignment: Assignment, answer: list[str]) -> None:
        assignment.sequence = add_sequence(
            assignment.item.scenario, answer, assignment.visit.variables
        )

    def is_stored(self, assignment: Assignment, answer: list[str]) -> bool:
        return self.describe(assignment) == answer

    def describe(self, assignment: Assignment) -> list[str]:
        sequence = assignment.sequence
        return [step.text for step in sequence.steps.all()] if sequence else []


class StoryTask(Task):
    name = "story"
    title = "Write a story"
    summary = "People tell about one time they did the activity, as for InScript."
    minutes = 8
    settings = ("min_words", "questions", "link_parameters")
    template = "crowd/story.html"
    fields = ("story",)
    defaults = {
        "quota": 50,
        "tasks_each": 1,
        "instructions": "Tell about one time you did this, real or made up, in at least "
        "{min_words} words. Write as if for a child: mention the small steps too. Use your own "
        "words and no AI tools, and leave out real names.",
        "example": "The start of a story about wrapping a present\n\nLast week I had to wrap a "
        "book for my aunt. I took a roll of blue paper from the cupboard and spread it on the "
        "table. Then I laid the book on it to see how much I would need…",
    }
    phrases = {
        "question": "Tell a story about {scenario}",
        "story": "Your story",
        "word_count": "Words: {count} (we need at least {min_words})",
        "too_short": "Please write at least {min_words} words. You have {count}.",
        "story_too_long": "Please keep your story to {limit} characters.",
    }

    def show(self, item: Item, wording: Wording, entered: Entered) -> dict[str, Any]:
        return {"story": entered_story(entered), "counting": COUNTING}

    def read(self, item: Item, wording: Wording, entered: Entered) -> str:
        story = entered_story(entered)
        if len(story) > MAX_STORY_LENGTH:
            raise Mistake(wording.say("story_too_long", limit=MAX_STORY_LENGTH))
        if (words := story_length(story)) < wording.terms["min_words"]:
            raise Mistake(wording.say("too_short", count=words))
        return story

    def store(self, assignment: Assignment, answer: str) -> None:
        assignment.story = add_story(assignment.item.scenario, answer, assignment.visit.variables)

    def is_stored(self, assignment: Assignment, answer: str) -> bool:
        return self.describe(assignment) == [answer]

    def describe(self, assignment: Assignment) -> list[str]:
        return [assignment.story.text] if assignment.story else []

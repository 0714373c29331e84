"""The pair task, which asks if two steps are one event and, if not, which comes first."""

from collections.abc import Collection, Iterator
from itertools import islice

from acquisition.campaigns.choice_task import (
    ChoiceTask,
    Judgement,
    Option,
    Outcome,
    Passage,
    Prompt,
)
from acquisition.campaigns.tasks import Proposal
from acquisition.corpus.identity import text_digest
from acquisition.corpus.records import StepKey
from acquisition.models import Item, Scenario, Wording
from alignment.crowd.step_task import prefetch_steps, script_to_ask_about
from alignment.questions.crowd_items import first_and_last_steps, identical_steps, sample_pairs
from alignment.questions.pair_scores import A_FIRST, B_FIRST, EITHER, SAME, UNRELATED

KNOWN_OF_EACH_KIND = 5


class PairTask(ChoiceTask):
    name = "pair"
    title = "Judge a pair"
    summary = "People say if two steps are one event, or which comes first. This scores a script."
    minutes = 0.15
    defaults = {
        **ChoiceTask.defaults,
        "quota": 5,
        "tasks_each": 30,
        "items_each": 60,
        "instructions": "You see two steps from descriptions of one activity. Say whether they "
        "mean the same action, even in other words. If they don't, say which usually comes first.",
        "example": "“Fold the paper around it” and “wrap up the box” are the same action.\n"
        "“Cut the paper” comes before “tape the edges”.\n"
        "“Find the tape” and “find the scissors” can come in either order.",
    }
    phrases = {
        "question": "Compare two steps of {scenario}",
        "step_a": "Step A",
        "step_b": "Step B",
        "relation": "How do they relate?",
        SAME: "They are the same action",
        A_FIRST: "A usually comes before B",
        B_FIRST: "B usually comes before A",
        EITHER: "They differ, and neither usually comes first",
        UNRELATED: "One of them isn't part of this activity, or makes no sense",
    }

    def propose(self, scenario: Scenario, count: int) -> Iterator[Proposal]:
        script = script_to_ask_about(scenario)
        for a, b in sample_pairs(script, 2 * count):
            yield _proposal(a, b)
        for a, b in islice(identical_steps(script), KNOWN_OF_EACH_KIND):
            yield _proposal(a, b, SAME)
        ends = islice(first_and_last_steps(script), KNOWN_OF_EACH_KIND)
        for number, (first, last) in enumerate(ends):
            yield _proposal(last, first, B_FIRST) if number % 2 else _proposal(first, last, A_FIRST)

    def prefetch(self, items: Collection[Item]) -> None:
        prefetch_steps(items, lambda item: [step.sequence for step in steps_of(item)])

    def prompt(self, item: Item, wording: Wording) -> Prompt | None:
        a, b = steps_of(item)
        with_a, with_b = self.material(item)
        if a.position not in with_a or b.position not in with_b:
            return None
        passages = [
            Passage(wording.say("step_a"), with_a[a.position]),
            Passage(wording.say("step_b"), with_b[b.position]),
        ]
        values = (SAME, A_FIRST, B_FIRST, EITHER, UNRELATED)
        options = [Option(value, wording.say(value)) for value in values]
        return Prompt(passages, wording.say("relation"), options)

    def outcomes(self, judged: Collection[Judgement]) -> list[Outcome]:
        return [
            Outcome(False, "It tests contributors, and is no part of the script's score.")
            if one.item.known_answer
            else Outcome(True, "It counts in the script's score.")
            for one in judged
        ]


def steps_of(item: Item) -> tuple[StepKey, StepKey]:
    return StepKey(*item.content["a"]), StepKey(*item.content["b"])


def _proposal(a: StepKey, b: StepKey, known_answer: str = "") -> Proposal:
    return Proposal(text_digest(repr(sorted([a, b]))), {"a": a, "b": b}, known_answer)

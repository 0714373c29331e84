"""The rating tasks, which ask how central or how typical each event of a script is."""

from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

from acquisition.campaigns.choice_task import OpinionTask, Option, Passage, Prompt
from acquisition.campaigns.tasks import Proposal
from acquisition.models import Assignment, Campaign, Item, Scenario, Wording
from alignment.crowd.rating_results import ratings_context, ratings_table
from alignment.crowd.step_task import script_to_ask_about
from alignment.models import Decision
from alignment.norms.ratings import CENTRALITY, HIGHEST, LOWEST, TYPICALITY, label_key
from alignment.script.structure import Script
from alignment.services.versions import current_script, current_scripts
from loomcore.files.tidy import TidyTable

Labels = Mapping[str, str]
"""A script's labels by their keys."""


class RatingTask(OpinionTask):
    minutes = 0.12
    template = "alignment/ratings/task.html"
    results_template = "alignment/ratings/results.html"

    def __init__(
        self, name: str, summary: str, instructions: str, example: str, **phrases: str
    ) -> None:
        self.name, self.title, self.summary = name, f"Rate {name}", summary
        self.defaults = {**OpinionTask.defaults, "instructions": instructions, "example": example}
        self.phrases = {"question": "Rate an action of {scenario}", "action": "Action", **phrases}

    def propose(self, scenario: Scenario, count: int) -> list[Proposal]:
        """The commonest events. Their keys mix them, so that nobody gets only the rare ones."""
        events = sorted(script_to_ask_about(scenario).events, key=lambda event: -event.support)
        keys = list(dict.fromkeys(label_key(event.label) for event in events))
        return [Proposal(key, {"label": key}) for key in sorted(keys[:count])]

    def prefetch(self, items: Collection[Item]) -> None:
        scripts = current_scripts({item.scenario for item in items})
        labels = {scenario.pk: _labels(script) for scenario, script in scripts}
        for item in items:
            item.material = labels.get(item.scenario_id, {})

    def material(self, item: Item) -> Labels:
        return _current_labels(item.scenario_id) if item.material is None else item.material

    def prompt(self, item: Item, wording: Wording) -> Prompt | None:
        if not (label := self.material(item).get(item.content["label"])):
            return None
        ends = {LOWEST: wording.say("lowest"), HIGHEST: wording.say("highest")}
        options = [
            Option(str(n), str(n), summary=f"{n}: {ends[n]}" if n in ends else "")
            for n in range(LOWEST, HIGHEST + 1)
        ]
        legend = wording.say("scale", scenario=item.scenario.name)
        return Prompt([Passage(wording.say("action"), label)], legend, options)

    def describe(self, assignment: Assignment) -> list[str]:
        if assignment.item.content["label"] in self.material(assignment.item):
            return super().describe(assignment)
        return ["No event has the label that was rated any more.", f"→ {assignment.label}"]

    def results(self, campaign: Campaign) -> dict[str, Any]:
        return ratings_context(campaign)

    def results_table(self, campaign: Campaign) -> TidyTable:
        return ratings_table(campaign)


RATING_TASKS = (
    RatingTask(
        CENTRALITY,
        "People rate how important each event is to the activity. The means join the norms.",
        instructions="You see actions that people do in an everyday activity, in no special "
        "order. Rate how central each one is: how important it is to getting the activity done. "
        "There are no right or wrong answers. Use any number from 1 to 7.",
        example="In wrapping a present, “fold the paper around the box” is very central.\n"
        "“Add a bow” is less central: the present is wrapped without it.",
        scale="How central is this action to {scenario}?",
        lowest="Not at all central",
        highest="Extremely central",
    ),
    RatingTask(
        TYPICALITY,
        "People rate how usual each event is in the activity. The means join the norms.",
        instructions="You see actions that people may do in an everyday activity, in no special "
        "order. Rate how typical each one is: how usual it is when people do the activity, "
        "whether or not it is important. There are no right or wrong answers. Use any number "
        "from 1 to 7.",
        example="In wrapping a present, “cut the paper” is very typical.\n"
        "“Paint the paper yourself” is less typical: few people do it.",
        scale="How typical is this action of {scenario}?",
        lowest="Not at all typical",
        highest="Extremely typical",
    ),
)


def _labels(script: Script | None) -> Labels:
    return {label_key(event.label): event.label for event in script.events} if script else {}


def _current_labels(scenario_id: int) -> Labels:
    lines = Decision.objects.filter(scenario=scenario_id, branch=None).order_by("number")
    state = lines.values_list("number", "created_at", "scenario__revision").last()
    return _labels_in_state(scenario_id, state)


@lru_cache(maxsize=100)
def _labels_in_state(scenario_id: int, state: object) -> Labels:
    """Each page of each rater needs them, and they change only with the log or the sequences."""
    return _labels(current_script(Scenario.objects.get(pk=scenario_id)))

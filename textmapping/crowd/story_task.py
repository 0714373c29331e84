"""What the tasks about stories share: how an item finds its story, and an answer reaches it."""

from abc import abstractmethod
from collections.abc import Collection, Iterable, Sequence

from django.contrib.auth.models import User

from acquisition.campaigns.choice_task import ChoiceTask, Judgement, Outcome, Passage
from acquisition.models import Item, Scenario
from textmapping.corrections.statements import load_statements
from textmapping.corrections.tokens import passage_around
from textmapping.services import corrections
from textmapping.services.crowd_labels import statement_of
from textmapping.services.mappings import request_mapping
from textmapping.services.stories import StoredStory, included_stories, stored_stories


class StoryChoiceTask(ChoiceTask):
    action: str
    """The story's log records an owner's answer as this kind of edit."""

    @abstractmethod
    def holds(self, stored: StoredStory, item: Item, label: str) -> bool:
        """Tells whether the story has this answer as a confirmed label."""

    def prefetch(self, items: Collection[Item]) -> None:
        """Gives each item its story, or False if that has been left out or moved."""
        stories = included_stories().filter(pk__in={item.content["story"] for item in items})
        found = {(one.row.scenario_id, one.row.pk): one for one in stored_stories(stories)}
        for item in items:
            item.material = found.get((item.scenario_id, item.content["story"]), False)

    def warm_up(self, item: Item) -> None:
        if stored := self.material(item):
            corrections.warm_up(stored.row)

    def enforce(self, item: Item, owner: User) -> int:
        statement = statement_of(item, item.owner_answer)
        return corrections.record(self.material(item).row, owner, self.action, statement).number

    def retract(self, item: Item, owner: User) -> None:
        corrections.take_back(self.material(item).row, owner, item.owner_line)

    def follow(self, scenarios: Iterable[Scenario]) -> None:
        for scenario in scenarios:
            request_mapping(scenario, again=False)

    def outcomes(self, judged: Collection[Judgement]) -> list[Outcome]:
        return [Outcome(False, one.doubt) if one.doubt else self._outcome(one) for one in judged]

    def _outcome(self, judgement: Judgement) -> Outcome:
        item, label = judgement.item, judgement.label
        stored, said = self.material(item), statement_of(item, label)
        if self.holds(stored, item, label):
            return Outcome(True, "The story has this label.")
        if said.type and stored.types.present(said.type) not in stored.choices["events"]:
            return Outcome(False, "The script no longer has this event.")
        if ("events", said.span) in stored.outdated:
            return Outcome(False, "A realignment has changed this event. Set the answer again.")
        if said in load_statements(stored.mapping.crowd) or item.owner_line:
            return Outcome(
                False, "A reviewer has corrected this mention. Set the answer to overrule that."
            )
        return Outcome(False, "It waits for the job that maps the stories.")


def passage(title: str, stored: StoredStory, span: Sequence[int], before: int = 0) -> Passage:
    return Passage(title, *passage_around(stored.row.text, span[0], span[1], before))

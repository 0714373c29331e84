"""What the tasks about stories share: how their answers reach the story."""

from abc import abstractmethod
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from django.contrib.auth.models import User

from acquisition.campaigns.choice_task import ChoiceTask, Judgement, Outcome
from acquisition.models import Item, Scenario
from textmapping.services.mappings import request_mapping

if TYPE_CHECKING:
    from textmapping.corrections.statements import Compared, Labelled
    from textmapping.services.stories import StoredStory


class StoryChoiceTask(ChoiceTask):
    action: str
    """What the story's history calls an owner's answer."""

    @abstractmethod
    def statement(self, item: Item, label: str) -> "Labelled | Compared":
        """What this answer says about the story."""

    @abstractmethod
    def holds(self, stored: "StoredStory", item: Item, label: str) -> bool:
        """Whether the story, as it stands, has this answer as a confirmed label."""

    def prefetch(self, items: Collection[Item]) -> None:
        from textmapping.crowd.material import prefetch_stories

        prefetch_stories(items)

    def warm_up(self, item: Item) -> None:
        from textmapping.services.corrections import warm_up

        if stored := self.material(item):
            warm_up(stored.row)

    def enforce(self, item: Item, owner: User) -> int:
        from textmapping.services.corrections import record

        statement = self.statement(item, item.owner_answer)
        return record(self.material(item).row, owner, self.action, statement).number

    def retract(self, item: Item, owner: User) -> None:
        from textmapping.services.corrections import take_back

        take_back(self.material(item).row, owner, item.owner_line)

    def follow(self, scenarios: Iterable[Scenario]) -> None:
        for scenario in scenarios:
            request_mapping(scenario, again=False)

    def outcomes(self, judged: Collection[Judgement]) -> list[Outcome]:
        return [Outcome(False, one.doubt) if one.doubt else self._outcome(one) for one in judged]

    def _outcome(self, judgement: Judgement) -> Outcome:
        item, label = judgement.item, judgement.label
        stored, said = self.material(item), self.statement(item, label)
        if self.holds(stored, item, label):
            return Outcome(True, "The story has this label.")
        if said.type and stored.types.present(said.type) not in stored.choices["events"]:
            return Outcome(False, "The script no longer has this event.")
        if said.model_dump(mode="json") in stored.mapping.crowd or item.owner_line:
            return Outcome(
                False, "A reviewer has corrected this mention. Set the answer to overrule that."
            )
        return Outcome(False, "It waits for the job that maps the stories.")

"""The rows of a project that requests name."""

from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType

from acquisition.campaigns.tasks import TASKS
from acquisition.models import Assignment, Campaign, Payment, Scenario, Step
from alignment.services.reviews import require_review
from benchmarks.everything.study import campaign_name
from loomcore.models import ChatRun, Job
from prediction.models import StoredDraft
from scriptloom.models import ApiToken, Release
from textmapping.services.stories import load_stories


class Landmarks:
    def __init__(self, focus: Scenario) -> None:
        self.scenario = focus
        self.review = require_review(focus)
        self.scored_step = Step.objects.filter(sequence__scenario=focus.scoring.people).earliest(
            "id"
        )
        self.story = next(load_stories(focus))
        self.mention = next(one for one in self.story.mapped.events if one.entailment)
        self.campaigns = {x: Campaign.objects.get(name=campaign_name(focus, x)) for x in TASKS}
        self.open_tasks = {
            task: Assignment.objects.get(campaign=campaign, number=1, answered_at=None)
            for task, campaign in self.campaigns.items()
        }

    @property
    def merge(self) -> dict[str, object]:
        largest = sorted(self.review.script.events, key=lambda event: -event.support)
        return {"kind": "merge", "events": [event.id for event in largest[:2]]}

    @property
    def retyping(self) -> dict[str, object]:
        other = next(x for x in self.story.types.labels["events"] if x != self.mention.type)
        return {"action": "retype", "span": [self.mention.start, self.mention.end], "type": other}

    @property
    def ids(self) -> dict[str, object]:
        steps = self.campaigns["steps"]
        rows = {
            "scenario": self.scenario,
            "sequence": self.scenario.sequences.earliest("id"),
            "scored": self.scored_step.sequence,
            "story": self.story.row,
            "user": User.objects.get(username="ann"),
            "job": Job.objects.filter(state=Job.State.CANCELLED).latest("id"),
            "release": Release.objects.latest("id"),
            "draft": StoredDraft.objects.latest("id"),
            "chat": ChatRun.objects.get(use="draft", finished_at=None),
            "token": ApiToken.objects.latest("id"),
            "content_type": ContentType.objects.get_for_model(Scenario),
            "visit": steps.visits.earliest("id"),
            "payout": steps.payouts.latest("id"),
            "payment": Payment.objects.filter(visit__campaign=self.campaigns["pair"]).latest("id"),
            "item": self.open_tasks["pair"].item,
        }
        ids: dict[str, object] = {name: row.pk for name, row in rows.items()}
        for task, campaign in self.campaigns.items():
            ids[f"{task}_campaign"], ids[f"{task}_link"] = campaign.pk, campaign.token
            ids[f"{task}_visit"] = self.open_tasks[task].visit.token
        return ids | {
            "name": self.scenario.name,
            "seen": self.review.state,
            "event": self.merge["events"][0],
            "start": self.mention.start,
            "correction": self.story.history.number,
            "next_step": Step.objects.latest("id").pk + 1,
            "next_campaign": Campaign.objects.latest("id").pk + 1,
        }

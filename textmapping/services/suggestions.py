"""Turning wordings that stories often have and the script lacks into paraphrases or events."""

from collections import Counter, defaultdict
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import transaction

from acquisition.campaigns.choice_task import Passage
from acquisition.models import Scenario, Story
from acquisition.services.scenarios import lock_scenario
from alignment.services.decisions import apply_edit
from alignment.services.reviews import require_review
from loomcore.messages.refusal import Refusal, unknown
from textmapping.corrections.tokens import passage_around
from textmapping.models import Mapping, Paraphrase
from textmapping.services.mappings import request_mapping

MIN_STORIES = 2
MAX_SUGGESTIONS = 40
EXAMPLES = 2


class Use(NamedTuple):
    story: int
    start: int
    end: int
    likeliest: str | None


class Suggestion(NamedTuple):
    wording: str
    story_count: int
    likeliest: str | None
    """The event that the mapper ranks first most often."""
    examples: list[tuple[Use, Passage]]


def suggestions(scenario: Scenario) -> list[Suggestion]:
    """Lists the undecided wordings, starting with those that the most stories have."""
    decided = set(scenario.paraphrases.values_list("wording", flat=True))
    found = [(x, uses) for x, uses in _uses(scenario).items() if x not in decided]
    frequent = [(wording, uses) for wording, uses in found if len(uses) >= MIN_STORIES]
    frequent = sorted(frequent, key=lambda pair: (-len(pair[1]), pair[0]))[:MAX_SUGGESTIONS]
    stories = Story.objects.in_bulk({x.story for _, uses in frequent for x in uses[:EXAMPLES]})

    def example(use: Use) -> tuple[Use, Passage]:
        story = stories[use.story]
        return use, Passage(story.key, *passage_around(story.text, use.start, use.end))

    return [
        Suggestion(wording, len(uses), _likeliest(uses), list(map(example, uses[:EXAMPLES])))
        for wording, uses in frequent
    ]


@transaction.atomic
def accept_paraphrase(scenario: Scenario, user: User, wording: str, event: str) -> None:
    """Maps clauses with this wording to the event, and makes the wording one of its patterns."""
    lock_scenario(scenario)
    if event not in (events := [one.id for one in require_review(scenario).script.events]):
        raise unknown("event", event, events)
    if not _is_repeat(scenario, wording, event):
        _decide(scenario, user, wording, event)
        request_mapping(scenario)


@transaction.atomic
def accept_event(scenario: Scenario, user: User, wording: str, label: str) -> str:
    """Adds an event to the script, as a decision in its history, and returns the event's id."""
    lock_scenario(scenario)
    if verdict := scenario.paraphrases.filter(wording=wording).first():
        labels = {one.id: one.label for one in require_review(scenario).script.events}
        if labels.get(verdict.event, "").split() != label.split() or not verdict.event:
            raise _decided(verdict)
        return verdict.event
    added = apply_edit(scenario, user, {"kind": "add_event", "label": label}, seen=None)
    (event,) = added.decision.ids
    accept_paraphrase(scenario, user, wording, event)
    return str(event)


@transaction.atomic
def dismiss(scenario: Scenario, user: User, wording: str) -> None:
    lock_scenario(scenario)
    if not _is_repeat(scenario, wording, ""):
        _decide(scenario, user, wording, "")


@transaction.atomic
def reopen(scenario: Scenario, wording: str) -> None:
    """Takes back the verdict on a wording. An event that was added for it stays in the script."""
    verdicts = scenario.paraphrases.filter(wording=wording)
    if verdicts.exclude(event="").exists():
        request_mapping(scenario)
    verdicts.delete()


def _is_repeat(scenario: Scenario, wording: str, event: str) -> bool:
    """A double click sends a verdict twice. Any other verdict on a decided wording is refused."""
    verdict = scenario.paraphrases.filter(wording=wording).first()
    if verdict and verdict.event != event:
        raise _decided(verdict)
    return verdict is not None


def _decided(verdict: Paraphrase) -> Refusal:
    return Refusal(
        f'Nothing was changed: {verdict.author_name} has already decided on "{verdict.wording}". '
        "Reopen it to decide otherwise."
    )


def _decide(scenario: Scenario, user: User, wording: str, event: str) -> None:
    if not (uses := _uses(scenario).get(wording)):
        raise Refusal(f'No story has "{wording}" as an unmatched mention any more.')
    Paraphrase.objects.create(
        scenario=scenario,
        story_id=uses[0].story,
        wording=wording,
        event=event,
        author_name=user.get_username(),
    )


def _uses(scenario: Scenario) -> dict[str, list[Use]]:
    """Gives the first use of each unmatched wording in each story."""
    mappings = Mapping.objects.filter(story__scenario=scenario, story__included=True)
    uses: dict[str, dict[int, Use]] = defaultdict(dict)
    for story, unmatched in mappings.order_by("story").values_list("story", "unmatched").iterator():
        for wording, *use in unmatched:
            uses[wording].setdefault(story, Use(story, *use))
    return {wording: list(found.values()) for wording, found in uses.items()}


def _likeliest(uses: list[Use]) -> str | None:
    return Counter(use.likeliest for use in uses).most_common(1)[0][0]

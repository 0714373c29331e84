"""Giving a story its scenario, by a reviewer's choice or by the job that picks one."""

from collections import Counter
from dataclasses import replace
from datetime import timedelta

from django.db import transaction

from acquisition.models import Scenario, Story
from acquisition.services.scenarios import crowd_scenarios
from alignment.services.versions import current_script
from loomcore.jobs.kinds import Store
from loomcore.messages.progress import Progress
from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted
from loomcore.models import Job
from textmapping.corrections.mention_types import MentionTypes
from textmapping.corrections.stored_form import pack_mentions, pack_parse
from textmapping.models import Mapping
from textmapping.services.languages import foreign_stories, unmapped_note
from textmapping.services.mappings import BATCH_SIZE, request_mapping
from textmapping.services.model_labels import forget_prompts_with
from textmapping.services.stories import (
    StoredStory,
    derive,
    included_stories,
    lock_story,
    stored_stories,
)
from textmapping.stories.english import find_foreign
from textmapping.stories.story import ParsedStory

# This pause lets several batches share one mapping job.
PAUSE = timedelta(seconds=3)

Choice = tuple[StoredStory, ParsedStory, Scenario | None]


@transaction.atomic
def move_story(story: Story, scenario: Scenario | None) -> None:
    """Its corrections and passes rest until it comes back to the scenario they were made in."""
    stored = lock_story(story)
    if stored.row.scenario == scenario:
        return
    if stored.row.scenario:
        forget_prompts_with(story, stored.row.scenario)
    stored.row.scenario = scenario
    stored.row.save(update_fields=["scenario"])
    mentions = pack_mentions(stored.reference.mentions()) if stored.reference else {}
    mapping = Mapping(story_id=story.pk, parse=stored.mapping.parse, mentions=mentions)
    derive(replace(stored, mapping=mapping, types=MentionTypes()), None)
    mapping.save()
    if scenario and scenario.versions.exists():
        request_mapping(scenario, again=False)


def place_stories(job: Job, report: Progress) -> Store:
    from loomcore.language.encoder import load_encoder
    from textmapping.mapping.routing import ScriptChooser
    from textmapping.mapping.story_encoder import StoryEncoder

    unassigned = included_stories().filter(scenario=None)
    if not (ids := list(unassigned.order_by("id").values_list("id", flat=True))):
        return lambda: "Every story has a scenario"
    scenarios = {one.name: one for one in crowd_scenarios()}
    if not (scripts := [x for x in map(current_script, scenarios.values()) if x and x.events]):
        raise Refusal("No scenario has a script to compare the stories with. Align one first.")
    foreign, verdicts = foreign_stories(unassigned), find_foreign(scripts)
    note = unmapped_note([*foreign.values(), *filter(None, verdicts)])
    ids = [pk for pk in ids if pk not in foreign]
    scripts = [script for script, other in zip(scripts, verdicts, strict=True) if not other]
    if not (ids and scripts):
        return lambda: f"Picked no scenario{note}"
    report(0.02, "Reading the scripts")
    encoder = StoryEncoder(load_encoder())
    chooser, placed = ScriptChooser(scripts, encoder), Counter[bool]()
    for start in range(0, len(ids), BATCH_SIZE):
        report(0.1 + 0.9 * start / len(ids), f"Reading story {start + 1} of {len(ids)}")
        batch = list(stored_stories(unassigned.filter(pk__in=ids[start : start + BATCH_SIZE])))
        choices: list[Choice] = []
        stories = encoder.encode_stories(x.base.story for x in batch)
        for stored, encoded in zip(batch, stories, strict=True):
            script = chooser.choose(encoded)
            choices.append((stored, encoded.parse, scenarios[script.scenario] if script else None))
        _store(choices)
        placed.update(scenario is not None for *_, scenario in choices)
    rest = f", and none fits {placed[False]:,}" if placed[False] else ""
    return lambda: f"Picked the scenario of {counted(placed[True], 'story')}{rest}{note}"


@transaction.atomic
def _store(choices: list[Choice]) -> None:
    """Meanwhile a person may have picked a story's scenario, or erased the story."""
    for stored, parse, scenario in choices:
        if included_stories().filter(pk=stored.row.pk, scenario=None).update(scenario=scenario):
            fields = {"fits_none": scenario is None, "parse": pack_parse(parse)}
            Mapping.objects.update_or_create(story=stored.row, defaults=fields)
    for scenario in {scenario for *_, scenario in choices if scenario}:
        request_mapping(scenario, again=False, delay=PAUSE)

"""Picking a story's scenario, and the events that it leaves unsaid."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import mean
from typing import NamedTuple

from alignment.script.structure import Description, Script
from benchmarks.corpora import Case, corpora_folder, descript
from benchmarks.mapping_setup import StoryCase
from benchmarks.markdown import Cell, section
from textmapping.mapping.implied import ImpliedEventFinder
from textmapping.mapping.order import event_order, paths_between, placed_events
from textmapping.mapping.routing import ScriptChooser, convincing
from textmapping.stories.mentions import MappedStory
from textmapping.stories.story import StoryRecord

CUTS_IN_STORY = 3
SHARE_TOLD = 0.6
BANDS = 4


class Cut(NamedTuple):
    """A story without the sentence that held its only mention of an event."""

    story: StoryRecord
    event: str
    offset: int


def choosing(scenarios: Sequence[StoryCase]) -> str:
    five = [one.script for one in scenarios]
    forty = list(map(_unaligned, descript(corpora_folder())))
    method = (
        "The share of `test/` stories that get their own scenario, and that get none when their "
        "own is not on offer."
    )
    rows = [_choices(scenarios, scripts) for scripts in (five, forty)]
    return section("Picking the scenario", method, ["Scripts", "Own picked", "None picked"], rows)


def implied_events(scenarios: Sequence[StoryCase]) -> str:
    rows = [[one.folder.name, *_recovered(one)] for one in scenarios]
    rows.append(
        ["**Mean**", *(mean(map(float, column)) for column in list(zip(*rows, strict=True))[1:])]
    )
    method = (
        "The sentence with a `test/` story's only mention of an event is cut out. Is the event "
        "then listed as implied, and if so, is it placed within a sentence of the cut?"
    )
    header = ["Scenario", "Listed", "Well placed", "Events listed for a story"]
    return section("Implied events", method, header, rows) + "\n" + _calibration(scenarios)


def _unaligned(case: Case) -> Script:
    steps = (Description(one.id, s.position, s.text) for one in case.sequences for s in one.steps)
    return Script(case.name, (), (), tuple(steps))


def _choices(scenarios: Sequence[StoryCase], scripts: Sequence[Script]) -> list[Cell]:
    chooser, picked, refused = ScriptChooser(scripts, scenarios[0].encoder), [], []
    for scenario in scenarios:
        for story in scenario.stories:
            fits, own = chooser.ranked(story), scenario.script.scenario
            picked.append((best := convincing(fits)) is not None and best.scenario == own)
            refused.append(convincing([one for one in fits if one.script.scenario != own]) is None)
    return [len(scripts), float(mean(picked)), float(mean(refused))]


def _recovered(scenario: StoryCase) -> list[float]:
    known = {event.id for event in scenario.script.events}
    cuts = [cut for story in scenario.gold for cut in _cuts(story, known)]
    mapped = list(scenario.mapper(scenario.script).map_all(cut.story for cut in cuts))
    distances = [
        cut.story.text.count("\n", *sorted((cut.offset, event.offset)))
        for cut, story in zip(cuts, mapped, strict=True)
        for event in story.implied
        if event.type == cut.event
    ]
    placed = mean(lines <= 1 for lines in distances)
    return [len(distances) / len(cuts), float(placed), float(mean(len(m.implied) for m in mapped))]


def _cuts(gold: MappedStory, known: set[str]) -> Iterator[Cut]:
    text = gold.story.text
    told = {one.start: one.type for one in gold.events if one.type in known}
    counts = Counter(told.values())
    single = [start for start in told if counts[told[start]] == 1]
    for place in random.Random(gold.story.id).sample(single, min(CUTS_IN_STORY, len(single))):
        start, end = text.rfind("\n", 0, place) + 1, text.index("\n", place) + 1
        yield Cut(StoryRecord(gold.story.id, text[:start] + text[end:]), str(told[place]), start)


def _calibration(scenarios: Sequence[StoryCase]) -> str:
    bands = defaultdict(list)
    for scenario in scenarios:
        for probability, held in _forecasts(scenario.script):
            bands[min(int(probability * BANDS), BANDS - 1)].append((probability, float(held)))
    rows = [[len(band), *map(mean, zip(*band, strict=True))] for _, band in sorted(bands.items())]
    method = (
        f"Each labelled sequence is left out of the script, and {SHARE_TOLD:.0%} of its events are "
        "told. How many of the hidden events, chosen among all, does the sequence hold?"
    )
    return section("Their probabilities", method, ["Events", "Mean probability", "Held"], rows)


def _forecasts(script: Script) -> Iterator[tuple[float, bool]]:
    types, chance = [event.id for event in script.events], random.Random(0)
    order = event_order(placed_events(script, types), paths_between(script, types))
    for name in sorted({step.sequence for step, event in script.placements() if event}):
        held = {event.id for step, event in script.placements() if event and step.sequence == name}
        others = tuple(
            replace(event, descriptions=tuple(s for s in event.descriptions if s.sequence != name))
            for event in script.events
        )
        hidden = [one for one in types if chance.random() > SHARE_TOLD]
        found = ImpliedEventFinder(replace(script, events=others), types, order)
        probabilities = found.probabilities(held - set(hidden))
        yield from ((probabilities[one], one in held) for one in hidden)

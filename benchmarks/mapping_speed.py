"""What mapping costs, beside parsing and encoding alone."""

import time
from collections.abc import Callable, Sequence
from statistics import median

from benchmarks.mapping_setup import StoryCase
from benchmarks.markdown import Cell, section
from loomcore.language.encoder import load_encoder
from textmapping.formats.reading import read_stories
from textmapping.mapping.mapper import Mapper
from textmapping.mapping.story_encoder import StoryEncoder
from textmapping.stories.parsing import parse_stories
from textmapping.stories.story import StoryRecord


def all_stories(scenarios: Sequence[StoryCase]) -> str:
    """Each scenario runs all three ways in turn, so that a busy machine slows them alike."""
    encoder, first = load_encoder(), scenarios[0]
    Mapper(first.script, encoder).map(first.gold[0].story)
    encoders = StoryEncoder(encoder), StoryEncoder(encoder)
    ways: dict[str, Callable[[StoryCase, list[StoryRecord]], object]] = {
        "Parsing, and encoding each sentence": lambda _, stories: _parse_and_encode(stories),
        "Parsing, and all that the mapper encodes of the stories": (
            lambda _, stories: list(encoders[0].encode_stories(stories))
        ),
        "Mapping with entailment, building each mapper included": (
            lambda one, stories: list(Mapper(one.script, encoders[1]).map_all(stories))
        ),
    }
    costs, count = {name: [0.0, 0.0] for name in ways}, 0
    for scenario in scenarios:
        stories = read_stories([scenario.folder / "train", scenario.folder / "test"])
        count += len(stories)
        for name, way in ways.items():
            wall, processor = time.perf_counter(), time.process_time()
            way(scenario, stories)
            costs[name][0] += time.perf_counter() - wall
            costs[name][1] += time.process_time() - processor
    *_, (wall, processor) = costs.values()
    rows: list[list[Cell]] = [
        [name, f"{a:.1f}", f"{b:.1f}", f"{wall / a:.2f}", f"{processor / b:.2f}"]
        for name, (a, b) in costs.items()
    ]
    header = ["", "Wall s", "CPU s", "Mapping's wall ratio", "Mapping's CPU ratio"]
    return section("Speed", f"All {count} stories, with the models loaded.", header, rows)


def one_story(scenarios: Sequence[StoryCase]) -> str:
    scenario, rows = scenarios[0], list[list[Cell]]()
    for title, lesson in (("The script", []), ("And labelled stories", scenario.lesson)):
        mapper = Mapper(scenario.script, load_encoder(), lesson)
        times = [_milliseconds(mapper, one.story) for one in scenario.gold][1:]
        rows.append([title, round(median(times)), round(max(times))])
    method = f"Each `test/` story of {scenario.folder.name} alone, with entailment, when warm."
    return section("One story", method, ["Given", "Median ms", "Longest ms"], rows)


def _parse_and_encode(stories: Sequence[StoryRecord]) -> None:
    parses = parse_stories(stories)
    load_encoder().encode([p.story.text[s.start : s.end] for p in parses for s in p.sentences])


def _milliseconds(mapper: Mapper, story: StoryRecord) -> float:
    start = time.perf_counter()
    mapper.map(story)
    return 1000 * (time.perf_counter() - start)

"""How well mentions are found and typed."""

import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, replace
from typing import TypeVar

import numpy as np

from acquisition.formats.reading import read_corpus
from alignment.script.participants import find_participants
from alignment.script.structure import Script
from benchmarks.corpora import Case, corpora_folder
from benchmarks.induction_fitting.fits import Fit, Fits
from benchmarks.mapping_setup import StoryCase
from benchmarks.markdown import Cell, section
from textmapping.mapping.scoring import score_chains, score_mapping
from textmapping.stories.mentions import MappedStory, Mention, TypeScore

MEASURES = ["`event_typing`", "`event_f1`", "`participant_f1`"]
FEW_STORIES = (5, 20)
SAMPLES = 3
LEFT_OUT = "The shared parameters are refitted without the scored scenario."

AnyMention = TypeVar("AnyMention", bound=Mention)


def with_script(scenarios: Sequence[StoryCase]) -> str:
    scores = {one: _scores(one.mapped, one)[:2] for one in scenarios}
    method = f"The `test/` stories from raw text, given the gold paraphrase sets. {LEFT_OUT}"
    return section("With the script alone", method, ["Scenario", *MEASURES[:2]], _rows(scores))


def with_stories(scenarios: Sequence[StoryCase]) -> str:
    scores = {one: _scores(one.map(one.script, one.lesson), one) for one in scenarios}
    few = [
        [f"Mean, {size} stories", *_mean(_after_few(one, size) for one in scenarios)]
        for size in FEW_STORIES
    ]
    method = (
        f"Given also the scenario's `train/` stories, or {SAMPLES} samples of a few. {LEFT_OUT}"
    )
    return section("With labelled stories", method, ["Scenario", *MEASURES], _rows(scores) + few)


def with_induced_script(scenarios: Sequence[StoryCase]) -> str:
    method = (
        "The script is induced from `steps.csv`, with weights fitted on no gold scenario. Each of "
        "its events stands for the gold event that most of its labelled steps have, and each "
        "participant for the gold type that most of its mentions in `train/` have. "
        f"{LEFT_OUT}"
    )
    fit = Fits(corpora_folder()).without_gold
    scores = {one: _induced_scores(one, fit) for one in scenarios}
    return section("With an induced script", method, ["Scenario", *MEASURES], _rows(scores))


def coreference(scenarios: Sequence[StoryCase]) -> str:
    found = {one: score_chains(one.mapped, one.gold) for one in scenarios}
    scores = {one: [*astuple(found[one]), found[one].conll] for one in scenarios}
    method = "F1 against InScript's chains, from raw text, by head word and without singletons."
    header = ["Scenario", "MUC", "B-cubed", "CEAF", "Mean"]
    return section("Coreference", method, header, _rows(scores))


def _scores(mapped: Iterable[MappedStory], scenario: StoryCase) -> list[float]:
    return list(astuple(score_mapping(mapped, scenario.gold))[:3])


def _after_few(scenario: StoryCase, size: int) -> list[float]:
    numbers = range(len(scenario.lesson.clauses))
    samples = (random.Random(seed).sample(numbers, size) for seed in range(SAMPLES))
    lessons = map(scenario.lesson.only, samples)
    return _mean(_scores(scenario.map(scenario.script, one), scenario) for one in lessons)


def _induced_scores(scenario: StoryCase, fit: Fit) -> list[float]:
    script = fit.induce(Case("", read_corpus([scenario.folder / "steps.csv"]).sequences))
    script = replace(script, participants=find_participants(script, fit.encoder))
    mapper = scenario.mapper(script)
    events = _gold_events(script, scenario.script)
    participants = _commonest(
        (mention.type, labels[row].type)
        for story, labels in scenario.lesson.phrases
        for row, mention in enumerate(mapper.map_encoded(story).participants)
    )
    renamed = (
        replace(
            story,
            events=tuple(_renamed(one, events) for one in story.events),
            participants=tuple(_renamed(one, participants) for one in story.participants),
        )
        for story in map(mapper.map_encoded, scenario.stories)
    )
    return _scores(renamed, scenario)


def _gold_events(induced: Script, gold: Script) -> dict[str, str | None]:
    names = {step.key: event.id for step, event in gold.placements() if event}
    placed = ((step, event) for step, event in induced.placements() if step.key in names)
    return _commonest((event.id, names[step.key]) for step, event in placed if event)


def _commonest(pairs: Iterable[tuple[str | None, str | None]]) -> dict[str, str | None]:
    return {ours: theirs for (ours, theirs), _ in reversed(Counter(pairs).most_common()) if ours}


def _renamed(mention: AnyMention, names: Mapping[str, str | None]) -> AnyMention:
    """Give types their gold names. One that has none keeps its name, and so counts as wrong."""
    candidates = tuple(TypeScore(names.get(name) or name, x) for name, x in mention.candidates)
    name = names.get(mention.type, mention.type) if mention.type else None
    return replace(mention, type=name or mention.type, candidates=candidates)


def _rows(scores: Mapping[StoryCase, Sequence[float]]) -> list[list[Cell]]:
    rows: list[list[Cell]] = [[one.folder.name, *figures] for one, figures in scores.items()]
    return [*rows, ["**Mean**", *_mean(scores.values())]]


def _mean(rows: Iterable[Sequence[float]]) -> list[float]:
    return list(np.mean(list(rows), axis=0).tolist())

"""Scenes: named runs of a script's events. They need no encoder, so edits can afford them."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate, pairwise

from alignment.script.labels import scene_name, starts_with_verb
from alignment.script.structure import Event, Scene, Script
from loomcore.language.languages import ENGLISH, SEVERAL, is_english


def with_scenes(script: Script, scenes: Iterable[Scene]) -> Script:
    """The script cut into runs, each from the first of a scene's events that the script has.

    The first run reaches back to the script's start. Of two scenes that start together, the later
    stays. A scene that wasn't given a name takes one from its main event.
    """
    index = {event.id: number for number, event in enumerate(script.events)}
    starts = {
        start: scene
        for scene in scenes
        if (start := next((index[id] for id in scene.events if id in index), None)) is not None
    }
    firsts = sorted(starts)
    bounds = pairwise([0, *firsts[1:], len(script.events)])
    runs = zip(firsts, (script.events[start:end] for start, end in bounds), strict=False)
    return replace(script, scenes=tuple(_over(starts[n], run, script) for n, run in runs))


def _over(scene: Scene, events: tuple[Event, ...], script: Script) -> Scene:
    label = scene.label
    if not scene.is_named:
        main = _main(events, script)
        label = scene_name(main.label, is_english=_is_english(main, script))
    return Scene(scene.id, label, tuple(event.id for event in events), scene.is_named)


def _is_english(event: Event, script: Script) -> bool:
    """Whether its label is. The German "pack die Tasche" only looks so."""
    if script.language == SEVERAL and event.label_source:
        return script.languages.get(event.label_source.sequence) == ENGLISH
    return is_english(script.language)


def _main(events: tuple[Event, ...], script: Script) -> Event:
    """A common event near the scene's middle. An action makes the better name, and counts twice."""
    supports = [event.support for event in events]
    ends, total = list(accumulate(supports)), max(sum(supports), 1)

    def merit(index: int) -> float:
        from_middle = abs((ends[index] - supports[index] / 2) / total - 0.5)
        is_action = starts_with_verb(events[index].label) and _is_english(events[index], script)
        return supports[index] * (1 - from_middle) * (1 + is_action)

    return events[max(range(len(events)), key=merit)]

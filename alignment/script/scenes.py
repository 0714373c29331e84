"""Scenes: named runs of a script's events. They need no encoder, so edits can afford them."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate, pairwise

from alignment.script.labels import scene_name, starts_with_verb
from alignment.script.structure import Event, Scene, Script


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
    return replace(script, scenes=tuple(_over(starts[first], run) for first, run in runs))


def _over(scene: Scene, events: tuple[Event, ...]) -> Scene:
    label = scene.label if scene.is_named else scene_name(_main(events).label)
    return Scene(scene.id, label, tuple(event.id for event in events), scene.is_named)


def _main(events: tuple[Event, ...]) -> Event:
    """A common event near the scene's middle. An action makes the better name, and counts twice."""
    supports = [event.support for event in events]
    ends, total = list(accumulate(supports)), max(sum(supports), 1)

    def merit(index: int) -> float:
        from_middle = abs((ends[index] - supports[index] / 2) / total - 0.5)
        return supports[index] * (1 - from_middle) * (1 + starts_with_verb(events[index].label))

    return events[max(range(len(events)), key=merit)]

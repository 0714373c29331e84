"""A small model-written script with two tracks, three scenes and a loop. It needs no encoder."""

from dataclasses import replace

from acquisition.corpus.records import StepKey
from alignment.script.assembly import assemble
from alignment.script.scenes import with_scenes
from alignment.script.structure import Description, Event, Loop, Scene, Track
from alignment.script.tracks import with_tracks

SCENARIO = "making coffee"
PRESS = ["boil water", "grind beans", "push the plunger", "pour a cup", "add milk", "drink"]
INSTANT = ["boil water", "spoon in granules", "pour a cup", "add milk", "drink"]
SEQUENCES = {str(n): PRESS if n <= 4 else INSTANT for n in range(1, 9)}
LABELS = ["boil water", "grind beans", "push the plunger", "spoon in granules", *PRESS[3:]]
BOIL, GRIND, PUSH, SPOON, POUR, MILK, DRINK = (f"e{n}" for n in range(1, 8))


def rows(sequences=SEQUENCES):
    return [(id, at, text) for id, texts in sequences.items() for at, text in enumerate(texts, 1)]


def plain_script(sequences=SEQUENCES):
    steps = [Description(*row, 0.95) for row in rows(sequences)]
    sets = ((label, tuple(one for one in steps if one.text == label)) for label in LABELS)
    events = [
        Event(f"e{n}", label, own, label_source=own[0].key)
        for n, (label, own) in enumerate(sets, 1)
        if own
    ]
    script = assemble(SCENARIO, events, [one for one in steps if one.text not in LABELS])
    return replace(script, provenance={"method": "default"})


def two_way_script(sequences=SEQUENCES):
    script = plain_script(sequences)
    press = tuple(id for id, texts in sequences.items() if "grind beans" in texts)
    instant = tuple(id for id in sequences if id not in press)
    tracks = [
        Track("t1", "push the plunger", press, label_source=StepKey(press[0], 3)),
        Track("t2", "spoon in granules", instant, label_source=StepKey(instant[0], 2)),
    ]
    scenes = [Scene(f"s{n}", "", (id,)) for n, id in enumerate((BOIL, POUR, DRINK), 1)]
    script = with_scenes(with_tracks(script, tracks), scenes)
    return replace(script, loops=(Loop(MILK, DRINK, 2),))


def members(script):
    return {track.id: "".join(sorted(track.sequences)) for track in script.tracks}


def starts(script):
    return {scene.id: scene.events[0] for scene in script.scenes}

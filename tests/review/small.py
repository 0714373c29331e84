"""A small model-written script that needs no encoder."""

import csv
import io
from dataclasses import replace

from acquisition.corpus.records import StepKey
from alignment.decisions.comparison import later_events
from alignment.script.assembly import assemble
from alignment.script.structure import Description, Event, Participant
from tests.support.data import store

HOSTILE = '<script>"; x -> y'
EVENTS = {
    "e1": ["Fill the kettle", "fill the kettle", "fill kettle", "put water in the kettle"],
    "e2": ["Boil the water", "boil the water", "boil water", "wait for the water to boil"],
    "e3": ["Get a mug", "get a cup", "get a tea bag", "find a tea bag"],
    "e4": ["Pour the water", "pour water", "pour water and stir", "pour the water in"],
    "e5": ["Drink", "drink it", "drink the tea", "enjoy"],
    None: ["sing a song", HOSTILE],
}
ROWS = [
    (str(sequence), position, text)
    for position, texts in enumerate(EVENTS.values(), 1)
    for sequence, text in enumerate(texts, 1)
]


def key(text):
    return next(StepKey(sequence, position) for sequence, position, own in ROWS if own == text)


def keys(*texts):
    return list(map(key, texts))


def small_script():
    def steps(texts):
        return tuple(
            Description(*key(text), text, 0.3 if text == "enjoy" else 0.95) for text in texts
        )

    events = [
        Event(id, texts[0].lower(), steps(texts), label_source=key(texts[0]))
        for id, texts in EVENTS.items()
        if id
    ]
    participants = (
        Participant("p1", "water", ("water",), ("e2", "e4")),
        Participant("p2", "mug", ("mug", "cup", "kettle"), ("e1", "e3")),
        Participant("p3", "tea bag", ("tea bag",), ("e3",)),
    )
    script = assemble("making tea", events, steps(EVENTS[None]))
    return replace(script, participants=participants, provenance={"method": "default"})


def stored(rows, script):
    """Imports the steps, and stores the script as their scenario's next version."""
    from acquisition.models import Scenario
    from alignment.services.versions import store_version

    table = io.StringIO()
    csv.writer(table).writerows([("sequence", "position", "text"), *rows])
    store(table.getvalue(), scenario=script.scenario)
    store_version(scenario := Scenario.objects.get(name=script.scenario), script)
    return scenario


def texts_by_event(script):
    return {event.id: {step.text for step in event.descriptions} for event in script.events}


def holder(script, text):
    return next(event for step, event in script.placements() if step.text == text)


def is_before(script, first, second):
    return second in later_events(script)[first]


def nouns_by_label(script):
    return {role.label: set(role.nouns) for role in script.participants}

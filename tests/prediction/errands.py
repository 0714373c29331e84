"""A synthetic corpus: a few errands, each with steps in a fixed order."""

import random

from prediction.chains.events import EventArgument, Narrative, Slot, StoryEvent
from prediction.chains.gaps import query_between, query_without

ERRANDS = {
    "tea": ["fill kettle", "boil water", "pour water", "steep tea", "drink tea"],
    "bus": ["reach stop", "board bus", "pay driver", "ride bus", "leave bus"],
    "tree": ["buy tree", "dig hole", "plant tree", "cover root", "admire tree"],
}


def told(steps, scenario="", subject="i"):
    entities, events = {subject: 0}, []
    for place, step in enumerate(steps):
        verb, noun = step.split()
        arguments = (
            EventArgument(subject, 0),
            EventArgument(noun, entities.setdefault(noun, len(entities))),
        )
        events.append(StoryEvent(verb, *arguments, sentence=place, start=place))
    sentences = tuple("I {} the {}.".format(*step.split()) for step in steps)
    return Narrative("", tuple(events), sentences, scenario)


def errands(count, seed=0):
    """Each skips about one step in ten, and ends with a step of its own."""
    chance = random.Random(seed)
    for number in range(count):
        steps = list(ERRANDS.values())[number % len(ERRANDS)]
        yield told([*(x for x in steps if chance.random() < 0.9), f"recall thing{number}"])


def after(*steps):
    return query_between(told(steps), len(steps), 0)


def does(verb):
    return Slot(verb, "subject")


def accuracy(model):
    """Of the first guess, over every step but an errand's first."""
    whole = [told(steps) for steps in ERRANDS.values()]
    asked = [(query_without(one, at, 0), one.events[at]) for one in whole for at in range(1, 5)]
    return sum(model.predict(x, 1)[0].slot == event.slot(0) for x, event in asked) / len(asked)

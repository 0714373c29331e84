"""A model-written norm of twelve sequences, and new people who depart from it."""

from acquisition.corpus.records import SequenceRecord, StepRecord
from alignment.script.assembly import assemble
from alignment.script.structure import Description, Event

WORDINGS = {
    "fill": ["fill the kettle", "put water in the kettle", "fill kettle with water"],
    "boil": ["boil the water", "wait for the water to boil", "let the water boil"],
    "mug": ["get a mug", "get a cup", "take out a mug"],
    "pour": ["pour the water into the mug", "pour the hot water", "pour water in the cup"],
    "milk": ["add milk", "add some milk", "put milk in"],
    "drink": ["drink the tea", "drink it", "enjoy your tea"],
}
RARE = "hum a song"
USUAL = ["Fill up the kettle", "Boil water", "Grab a mug", "Pour in the water", "Drink your tea"]
FOREIGN = "Hand the boarding pass to the flight attendant"


def norm_steps(count=12):
    """Half get the mug first, a third add milk, and one hums."""
    for number in range(count):
        ids = ["mug", "fill", "boil"] if number % 2 else ["fill", "boil", "mug"]
        ids += ["pour", *["milk"] * (number % 3 == 0), "drink"]
        texts = [(id, WORDINGS[id][(number + n * (number // 3)) % 3]) for n, id in enumerate(ids)]
        for position, (id, text) in enumerate(texts + [(None, RARE)] * (number == 0), 1):
            yield id, Description(str(number + 1), position, text)


def script_of(steps):
    steps = list(steps)
    ids = dict.fromkeys(id for id, _ in steps if id)
    events = [Event(id, WORDINGS[id][0], tuple(x for own, x in steps if own == id)) for id in ids]
    return assemble("making tea", events, [step for id, step in steps if id is None])


def record(texts, id="1"):
    return SequenceRecord("making tea", id, tuple(StepRecord(*x) for x in enumerate(texts, 1)))


def table_of(people, scenario="making tea"):
    rows = (
        f"{scenario},{id},{position},{text},group of {id}\n"
        for id, texts in people.items()
        for position, text in enumerate(texts, 1)
    )
    return "scenario,sequence,position,text,group\n" + "".join(rows)

"""Plants bad answers among a scenario's real ones."""

import random
from collections.abc import Sequence
from typing import NamedTuple

Steps = tuple[str, ...]

REAL = "real"
KINDS = ("other scenario", "shuffled", "copied", "gibberish")
KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm", "abcdefghijklmnopqrstuvwxyz")
FILLERS = ("good", "n/a", "step", "very nice", "idk", "do it")


class PlantedAnswer(NamedTuple):
    kind: str
    steps: Steps


def plant(
    real: Sequence[Steps], foreign: Sequence[Steps], each: int, seed: str
) -> list[PlantedAnswer]:
    """A shuffled answer replaces its original, so that it can't be caught as a copy."""
    draw = random.Random(seed)
    kept = draw.sample(real, len(real))
    shuffled = [_shuffled(kept.pop(), draw) for _ in range(each)]
    planted = (
        draw.sample(foreign, each),
        shuffled,
        [_copied(steps, draw) for steps in draw.sample(kept, each)],
        [_gibberish(foreign, draw) for _ in range(each)],
    )
    bad = [
        PlantedAnswer(kind, steps)
        for kind, some in zip(KINDS, planted, strict=True)
        for steps in some
    ]
    return [PlantedAnswer(REAL, steps) for steps in kept] + bad


def _shuffled(steps: Steps, draw: random.Random) -> Steps:
    return tuple(draw.sample(steps, len(steps)))


def _copied(steps: Steps, draw: random.Random) -> Steps:
    """Copy an answer in another letter case, with two words added and perhaps a step dropped."""
    copy = [draw.choice([str.lower, str.capitalize])(step).rstrip(".") for step in steps]
    for index in draw.sample(range(len(copy)), min(2, len(copy))):
        copy[index] = f"{draw.choice(['then', 'now', 'just'])} {copy[index]}"
    if len(copy) > 5:
        copy.pop(draw.randrange(len(copy)))
    return tuple(copy)


def _gibberish(foreign: Sequence[Steps], draw: random.Random) -> Steps:
    """Write mashed keys, real words at random, or one filler over and over."""
    row, filler = draw.choice(KEY_ROWS), draw.choice(FILLERS)

    def mashed() -> str:
        return "".join(draw.choices(row, k=draw.randint(3, 8)))

    def any_word() -> str:
        return draw.choice(draw.choice(draw.choice(foreign)).split())

    word = draw.choice([mashed, any_word, lambda: filler])
    lengths = [draw.randint(1, 4) for _ in range(draw.randint(5, 8))]
    return tuple(" ".join(word() for _ in range(length)) for length in lengths)

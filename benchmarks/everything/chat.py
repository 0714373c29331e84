"""A stand-in for a chat model, which answers every kind of prompt at once."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import product
from unittest.mock import patch

from tests.revision.model import Model
from tests.stories.replies import answer_with
from tests.support.chat import StandIn, reply_to

STEPS = (
    ("get a bowl", "take out a bowl", "find a bowl", "fetch the bowl"),
    ("mix the batter", "stir the batter", "mix everything"),
    ("bake it", "put it in the oven", "bake the cake"),
)


def answer(prompt: str) -> str:
    if '"sequences"' in prompt:
        return reply_to(prompt, sequences=list(product(*STEPS)))
    return answer_with("E1")(prompt) if '"labels"' in prompt else Model()(prompt)


@contextmanager
def chat_endpoint() -> Iterator[None]:
    """Takes the place of any real endpoint, also for the processes that start meanwhile."""
    with closing(StandIn()) as stand_in, patch.dict(os.environ, stand_in.env):
        stand_in.answer = answer
        yield

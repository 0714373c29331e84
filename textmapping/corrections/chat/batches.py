"""Dividing numbered questions among prompts, and checking that a reply answers just those."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel

from loomcore.chat.prompts import shaped
from loomcore.messages.refusal import Refusal

TOKENS_IN_BATCH = 11_000
"""The questions and their answers. With its task, a prompt can still be pasted into a chat."""
NUMBERS_NAMED = 10

Item = TypeVar("Item")


class Reply(BaseModel):
    labels: dict[str, object]


def batches(items: Iterable[Item], tokens: Callable[[Item], int]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    used = 0
    for item in items:
        size = tokens(item)
        if batch and used + size > TOKENS_IN_BATCH:
            yield batch
            batch, used = [], 0
        batch.append(item)
        used += size
    if batch:
        yield batch


def labels_in(fields: dict[str, Any], choices: Mapping[int, Collection[str]]) -> list[str]:
    """Each question's label, in lower case. A refusal quotes nothing of the reply."""
    said = shaped(Reply, fields).labels
    given = {key.strip(): str(x).strip().lower() for key, x in said.items()}
    if given.keys() - set(map(str, choices)):
        raise Refusal(f'Its "labels" have other keys than the numbers 1 to {len(choices)}.')
    if missing := [number for number in choices if str(number) not in given]:
        raise Refusal(f"It has no label for {_some(missing)}.")
    if wrong := [number for number in choices if given[str(number)] not in choices[number]]:
        raise Refusal(f"The prompt doesn't offer the label that it gives to {_some(wrong)}.")
    return [given[str(number)] for number in choices]


def _some(numbers: list[int]) -> str:
    rest = len(numbers) - NUMBERS_NAMED
    return ", ".join(map(str, numbers[:NUMBERS_NAMED])) + (f" and {rest} more" if rest > 0 else "")

"""Seeded training with early stopping, and a network's weights as plain arrays."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from typing import Any, TypeVar

import torch

from prediction.chains.events import Narrative
from prediction.chains.splits import split
from prediction.formats.model_file import Arrays
from prediction.predictors.interface import Setup

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
LEARNING_RATE = 0.01
WEIGHT_DECAY = 0.05
PATIENCE = 2
FEWEST_TO_HOLD_OUT = 20
FEWEST_UPDATES = 150
PADDING = -100
"""The target that PyTorch's losses skip."""

Tensor = Any
Network = Any
"""A PyTorch module that has a method `loss(batch)`."""
Example = TypeVar("Example")
Batches = Callable[[Sequence[Narrative], random.Random], Sequence[Any]]


def train(
    build: Callable[[], Network],
    batches: Batches,
    narratives: Sequence[Narrative],
    epochs: int,
    setup: Setup,
) -> tuple[Network, list[float]]:
    """Return the network at its best, and its held-out loss at the start and after each epoch."""
    taught, held = _hold_out(narratives, setup.seed)
    chance = random.Random(setup.seed)
    checks = batches(held, chance)
    with torch.random.fork_rng(), _one_thread():
        torch.manual_seed(setup.seed)
        network = build().to(DEVICE)
        optimizer = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
        losses, best = [_mean_loss(network, checks)], deepcopy(network.state_dict())
        for epoch in range(epochs):
            epoch_batches = list(batches(taught, chance))
            while len(epoch_batches) * epochs < FEWEST_UPDATES:
                epoch_batches += batches(taught, chance)
            for number, batch in enumerate(epoch_batches):
                done = (epoch + number / len(epoch_batches)) / epochs
                setup.progress(done, f"Training, epoch {epoch + 1} of at most {epochs}")
                _learn(network, optimizer, batch, done)
            losses.append(_mean_loss(network, checks))
            if losses[-1] == min(losses):
                best = deepcopy(network.state_dict())
            elif min(losses[-PATIENCE:]) > min(losses):
                break
    network.load_state_dict(best)
    return network.eval(), losses


def _hold_out(
    narratives: Sequence[Narrative], seed: int
) -> tuple[Sequence[Narrative], Sequence[Narrative]]:
    """Split off the texts for early stopping, unless there are too few to spare any."""
    different = {one.sentences or one.events for one in narratives}
    if len(different) < FEWEST_TO_HOLD_OUT:
        return narratives, narratives
    # The evaluation's own seed would pick the documents that it has already taken away.
    return split(narratives, -1 - seed)


def _learn(network: Network, optimizer: Any, batch: Any, done: float) -> None:
    optimizer.param_groups[0]["lr"] = LEARNING_RATE * min(1, 2 * (1 - done))
    optimizer.zero_grad()
    network.train().loss(batch).backward()
    torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
    optimizer.step()


def _mean_loss(network: Network, batches: Sequence[Any]) -> float:
    with inferring():
        return math.fsum(float(network.eval().loss(batch)) for batch in batches) / len(batches)


def in_batches(
    examples: Sequence[Example], size: int, length: Callable[[Example], int], chance: random.Random
) -> list[list[Example]]:
    """Batch examples of like length together, so that little is padding."""
    ordered = sorted(examples, key=lambda one: length(one) * chance.uniform(1, 1.2))
    batches = [ordered[start : start + size] for start in range(0, len(ordered), size)]
    chance.shuffle(batches)
    return batches


def padded(rows: Sequence[Sequence[int]]) -> Tensor:
    width = max(map(len, rows))
    return torch.tensor([[*row, *[PADDING] * (width - len(row))] for row in rows], device=DEVICE)


@contextmanager
def _one_thread() -> Iterator[None]:
    """Use one thread. At this size more of them mostly wait, and their number changes rounding."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@contextmanager
def inferring() -> Iterator[None]:
    with torch.no_grad(), _one_thread():
        yield


def weights_of(network: Network) -> Arrays:
    return {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}


def with_weights(network: Network, arrays: Arrays) -> Network:
    try:
        network.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
    except RuntimeError as error:
        raise ValueError("its weights don't fit the network") from error
    return network.to(DEVICE).eval()

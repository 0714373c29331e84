"""The settings of fine-tuning and sampling, and their checks. Importing them needs no PyTorch."""

import os
from dataclasses import dataclass
from pathlib import Path

from acquisition.corpus.cleaning import MAX_NAME_LENGTH
from loomcore.messages.refusal import Refusal
from prediction.generator.prompts import prompt_form

MAX_EPOCHS = 100
USUAL_SEQUENCES, MAX_USUAL_EPOCHS = 2_000, 4
DEFAULT_COUNT, MAX_COUNT = 5, 50
DEFAULT_SAMPLES, MIN_SAMPLES, MAX_SAMPLES = 100, 10, 1_000
CHAT_SAMPLES = 30
"""A chat model's default, which is as many as one prompt asks for."""


@dataclass(frozen=True)
class Training:
    base: str = "openai-community/gpt2"
    """The hub name or folder of a causal language model."""
    form: str = "sequence"
    epochs: float | None = None
    """By default it runs as many as see about 2,000 sequences, and four at most."""
    learning_rate: float = 1e-4
    seed: int = 0

    def __post_init__(self) -> None:
        prompt_form(self.form)
        if not (self.base.isprintable() and 0 < len(self.base) <= MAX_NAME_LENGTH):
            raise Refusal(f"Name the language model to start from, such as {Training.base}.")
        if self.epochs is not None and not 0 < self.epochs <= MAX_EPOCHS:
            raise Refusal(f"The epochs are {self.epochs:g}. Give more than 0, up to {MAX_EPOCHS}.")
        if not 0 < self.learning_rate < 1:
            raise Refusal(f"The learning rate is {self.learning_rate:g}. Give one such as 0.0001.")

    def sequences_to_see(self, available: int) -> int:
        epochs = self.epochs or min(USUAL_SEQUENCES / available, MAX_USUAL_EPOCHS)
        return max(round(epochs * available), 1)


def is_folder(model: str) -> bool:
    return os.path.isdir(model)  # noqa: PTH112 (pathlib raises for a name that is too long)


def public_name(model: str) -> str:
    """Name a model without its folder's path, which would tell a draft's readers of the machine."""
    return Path(model).resolve().name if is_folder(model) else model


def check_amounts(count: int, samples: int) -> None:
    if not 1 <= count <= MAX_COUNT:
        raise Refusal(f"The count is {count}. Give from 1 to {MAX_COUNT} sequences.")
    if not MIN_SAMPLES <= samples <= MAX_SAMPLES:
        raise Refusal(f"The samples are {samples}. Give from {MIN_SAMPLES} to {MAX_SAMPLES:,}.")

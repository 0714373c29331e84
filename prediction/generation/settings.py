"""What can be chosen about fine-tuning and sampling. Importing this needs no PyTorch."""

from dataclasses import dataclass

from loomcore.refusal import Refusal

DEFAULT_BASE = "openai-community/gpt2"
MAX_EPOCHS = 100
DEFAULT_SAMPLES, MIN_SAMPLES, MAX_SAMPLES = 100, 10, 1_000


@dataclass(frozen=True)
class Training:
    base: str = DEFAULT_BASE
    """The hub name or folder of a causal language model."""
    form: str = "sequence"
    epochs: float | None = None
    """By default, as many as see about 2,000 sequences, and four at most."""
    learning_rate: float = 1e-4
    seed: int = 0

    def __post_init__(self) -> None:
        if self.epochs is not None and not 0 < self.epochs <= MAX_EPOCHS:
            raise Refusal(f"The epochs are {self.epochs:g}. Give more than 0, up to {MAX_EPOCHS}.")
        if not 0 < self.learning_rate < 1:
            raise Refusal(f"The learning rate is {self.learning_rate:g}. Give one such as 0.0001.")


def check_samples(samples: int) -> int:
    if not MIN_SAMPLES <= samples <= MAX_SAMPLES:
        raise Refusal(f"The samples are {samples}. Give from {MIN_SAMPLES} to {MAX_SAMPLES:,}.")
    return samples

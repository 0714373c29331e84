"""Checking that the `neural` extra is installed, and saying how to install it."""

from importlib.util import find_spec

from loomcore.messages.refusal import Refusal

REMEDY = 'In the checkout, run `make install-neural` or `pip install ".[neural]"`.'


def has_neural() -> bool:
    return all(find_spec(name) for name in ("torch", "transformers"))


def require_neural(purpose: str) -> None:
    """Refuse if it isn't installed. `purpose` starts the message, as in "Fine-tuning"."""
    if not has_neural():
        raise Refusal(f"{purpose} needs PyTorch and transformers, the `neural` extra. {REMEDY}")

"""Vectors for steps. Each model is built once into the user's cache, from a default encoder."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from loomcore.language.arrays import unit
from loomcore.language.bert.sessions import GRAPH_VERSION, start_built
from loomcore.language.encoder import (
    Encoder,
    OnnxEncoder,
    Vectors,
    WrappingEncoder,
    file_digest,
    in_batches,
    load_encoder,
)
from loomcore.language.languages import ENGLISH, is_english, language_name
from loomcore.language.model_files import MULTILINGUAL_ENCODER
from loomcore.messages.refusal import Refusal

TEXTS_IN_BATCH = 32


class Adaptation(NamedTuple):
    """What fitting has made of a public encoder."""

    difference: Path
    first_layers: int | None = None
    """If it has only these, fixed keys and values stand for the opening and closing tokens."""


FOR_ENGLISH = Adaptation(Path(__file__).with_name("difference.safetensors"), first_layers=3)
FOR_ANY_LANGUAGE = Adaptation(Path(__file__).with_name("multilingual.safetensors"))
ADAPTATIONS = {
    "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1": FOR_ENGLISH,
    "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b": FOR_ANY_LANGUAGE,
}
"""By the SHA-256 of the only weights that each fits."""


class StepEncoder:
    """An encoder that puts steps close together if they are the same event."""

    def __init__(self, public: OnnxEncoder, difference: Path | None = None) -> None:
        self._public, self._adaptation = public, ADAPTATIONS[public.digest]
        self._difference = difference or self._adaptation.difference
        self._name = f"steps{GRAPH_VERSION}-{file_digest(self._difference)[:12]}"
        self._lock = Lock()
        self._session: Any = None

    @property
    def revision(self) -> str:
        return f"{self._public.revision}+{self._name}"

    def encode(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return np.empty((0, 0), np.float32)
        with self._lock:
            self._session = self._session or start_built(self._name, self._built)
        return unit(in_batches(self._states, step_tokens(self._public, texts), TEXTS_IN_BATCH))

    def _states(self, batch: Sequence[Sequence[int]]) -> Vectors:
        return np.asarray(self._session.run(None, {"ids": np.array(batch, np.int64)})[0][:, 0])

    def _built(self) -> bytes:
        from safetensors.numpy import load_file

        from loomcore.language.bert.graph import build_model
        from loomcore.language.bert.weights import read_weights, with_difference

        public = read_weights(self._public.weights_file, self._adaptation.first_layers)
        return build_model(with_difference(public, load_file(self._difference)), averaged=True)


def step_tokens(public: OnnxEncoder, texts: Sequence[str]) -> list[list[int]]:
    """The ids that the adapted model takes. A text with no tokens of its own keeps the opening."""
    tokens = public.tokens(texts)
    if ADAPTATIONS[public.digest].first_layers:
        return [ids[1:-1] or ids[:1] for ids in tokens]
    return tokens


def for_steps(encoder: Encoder, language: str = ENGLISH) -> Encoder:
    """The step encoder for the language, in place of a default encoder under any name.

    The multilingual one serves English too if it was asked for. Any other stays as it is.
    """
    if isinstance(encoder, OnnxEncoder) and encoder.digest in ADAPTATIONS:
        with _shipped_lock:
            if ADAPTATIONS[encoder.digest] is FOR_ENGLISH and not is_english(language):
                return _shipped(_multilingual(language))
            return _shipped(encoder)
    if (
        isinstance(encoder, WrappingEncoder)
        and (inner := for_steps(encoder.inner, language)) != encoder.inner
    ):
        return encoder.around(inner)
    return encoder


def _multilingual(language: str) -> OnnxEncoder:
    try:
        return load_encoder(MULTILINGUAL_ENCODER)
    except Refusal as refusal:
        raise Refusal(
            f"Text in {language_name(language)} needs the multilingual encoder. If it is English, "
            f"set its language to en. {refusal}"
        ) from refusal


def for_language(encoder: Encoder, language: str) -> Encoder:
    """An encoder for any text in the language. Beyond English, the step encoder serves for all."""
    return encoder if is_english(language) else for_steps(encoder, language)


def is_step_encoder(encoder: Encoder) -> bool:
    if isinstance(encoder, WrappingEncoder):
        return is_step_encoder(encoder.inner)
    return isinstance(encoder, StepEncoder)


_shipped = cache(StepEncoder)
_shipped_lock = Lock()
"""`cache` alone lets each thread that comes early make its own, and load the model again."""

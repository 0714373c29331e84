"""Vectors for steps. The model is built once into the user's cache, from the default encoder."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from loomcore.files.writing import write_file
from loomcore.language.arrays import unit
from loomcore.language.encoder import (
    Encoder,
    OnnxEncoder,
    Vectors,
    WrappingEncoder,
    file_digest,
    in_batches,
    start_session,
)
from loomcore.messages.refusal import Refusal

DIFFERENCE_FILE = Path(__file__).with_name("difference.safetensors")
PUBLIC_DIGEST = "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"
"""The SHA-256 of the only weights that the difference fits."""
GRAPH_VERSION = 1
"""Raise it when `graph.py` changes the vectors, so that no model or vector is reused."""
TEXTS_IN_BATCH = 32


class StepEncoder:
    """An encoder that puts steps close together if they are the same event."""

    def __init__(self, public: OnnxEncoder, difference: Path = DIFFERENCE_FILE) -> None:
        self._public, self._difference = public, difference
        self._name = f"steps{GRAPH_VERSION}-{file_digest(difference)[:12]}"
        self._lock = Lock()
        self._session: Any = None

    @property
    def revision(self) -> str:
        return f"{self._public.revision}+{self._name}"

    def encode(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return np.empty((0, 0), np.float32)
        with self._lock:
            self._session = self._session or self._start()
        return unit(in_batches(self._states, step_tokens(self._public, texts), TEXTS_IN_BATCH))

    def _states(self, batch: Sequence[Sequence[int]]) -> Vectors:
        return np.asarray(self._session.run(None, {"ids": np.array(batch, np.int64)})[0][:, 0])

    def _start(self) -> Any:
        path = user_cache_path("scriptloom") / f"{self._name}.onnx"
        # A missing or damaged model is built again. The runtime's errors share no base class.
        with suppress(Exception):
            return start_session(path)
        model = self._built()
        # Where the cache can't be written, each process builds its own.
        with suppress(Refusal):
            write_file(path, model)
        return start_session(model)

    def _built(self) -> bytes:
        from safetensors.numpy import load_file

        from loomcore.language.steps.graph import build_model
        from loomcore.language.steps.weights import public_weights, with_difference

        public = public_weights(self._public.weights_file)
        return build_model(with_difference(public, load_file(self._difference)))


def step_tokens(public: OnnxEncoder, texts: Sequence[str]) -> list[list[int]]:
    """The ids without the opening and closing token. A text with no others keeps the first."""
    return [ids[1:-1] or ids[:1] for ids in public.tokens(texts)]


def for_steps(encoder: Encoder) -> Encoder:
    """The step encoder in place of the default one, under any name. Any other stays as it is."""
    if isinstance(encoder, OnnxEncoder) and encoder.digest == PUBLIC_DIGEST:
        return _shipped(encoder)
    if (
        isinstance(encoder, WrappingEncoder)
        and (inner := for_steps(encoder.inner)) != encoder.inner
    ):
        return encoder.around(inner)
    return encoder


def is_step_encoder(encoder: Encoder) -> bool:
    if isinstance(encoder, WrappingEncoder):
        return is_step_encoder(encoder.inner)
    return isinstance(encoder, StepEncoder)


_shipped = cache(StepEncoder)

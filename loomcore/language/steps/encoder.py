"""Vectors for steps. The model is built once into the user's cache, from the default encoder."""

import gzip
import zlib
from collections.abc import Iterable, Sequence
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
from loomcore.language.words import letter_words
from loomcore.messages.refusal import Refusal

DIFFERENCE_FILE = Path(__file__).with_name("difference.safetensors")
PUBLIC_DIGEST = "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"
"""The SHA-256 of the only weights that the difference fits."""
GRAPH_VERSION = 1
"""Raise it when `graph.py` changes the vectors, so that no model or vector is reused."""
TEXTS_IN_BATCH = 32
MAX_TOKENS_A_WORD = 1.35
"""The English scenarios that it was fitted on need up to 1.15, and German about 2."""
TEXTS_SAMPLED, WORDS_SAMPLED = 100, 20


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
        path = user_cache_path("scriptloom") / f"{self._name}.onnx.gz"
        # It is stored as gzip for the checksum. A missing or damaged model is built again.
        with suppress(OSError, EOFError, zlib.error):
            if model := gzip.decompress(path.read_bytes()):
                return start_session(model)
        model = self._built()
        # Where the cache can't be written, each process builds its own.
        with suppress(Refusal):
            write_file(path, gzip.compress(model, compresslevel=0, mtime=0))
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


def for_steps(encoder: Encoder, texts: Iterable[str] = ()) -> Encoder:
    """The step encoder in place of the default one, under any name. Any other stays as it is.

    So does the default one if the texts aren't English, as its adaptation then does harm.
    """
    if isinstance(encoder, OnnxEncoder) and encoder.digest == PUBLIC_DIGEST:
        if not _knows_the_words(encoder, texts):
            return encoder
        with _shipped_lock:
            return _shipped(encoder)
    if (
        isinstance(encoder, WrappingEncoder)
        and (inner := for_steps(encoder.inner, texts)) != encoder.inner
    ):
        return encoder.around(inner)
    return encoder


def _knows_the_words(public: OnnxEncoder, texts: Iterable[str]) -> bool:
    every = sorted(texts)
    sample = every[:: len(every) // TEXTS_SAMPLED + 1]
    words = [word for text in sample for word in letter_words(text)[:WORDS_SAMPLED]]
    return sum(map(len, step_tokens(public, words))) <= MAX_TOKENS_A_WORD * len(words)


def is_step_encoder(encoder: Encoder) -> bool:
    if isinstance(encoder, WrappingEncoder):
        return is_step_encoder(encoder.inner)
    return isinstance(encoder, StepEncoder)


_shipped = cache(StepEncoder)
_shipped_lock = Lock()
"""`cache` alone lets each thread that comes early make its own, and load the model again."""

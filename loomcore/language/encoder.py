"""Sentence vectors from a public model, which runs on ONNX Runtime."""

import hashlib
import math
import os
import re
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from itertools import groupby
from pathlib import Path
from threading import Lock
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from loomcore.language.arrays import shares, unit
from loomcore.language.bert.sessions import GRAPH_VERSION, start_built, start_session
from loomcore.language.model_files import DEFAULT_ENCODER as DEFAULT_ENCODER
from loomcore.language.model_files import find_model
from loomcore.runtime.threads import on_all_cores

MAX_TOKENS = 128
WORDS_AT_ONCE = 80
TEXTS_IN_BATCH = 16

Vectors = NDArray[np.float32]


class Encoder(Protocol):
    @property
    def revision(self) -> str:
        """Names the model and its exact weights."""

    def encode(self, texts: Sequence[str]) -> Vectors:
        """One unit vector for each text, the same whatever else is in `texts`."""


@runtime_checkable
class WrappingEncoder(Encoder, Protocol):
    """An encoder that keeps the vectors of another."""

    inner: Encoder

    def around(self, inner: Encoder) -> Encoder:
        """One that keeps the vectors of this other encoder in the same way."""


class OnnxEncoder:
    """An encoder whose vector for a text is the mean of a transformer's token vectors."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.weights_file, tokenizer, self.heads = find_model(name)
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._lock = Lock()
        self._started: Any = None

    @cached_property
    def digest(self) -> str:
        return file_digest(self.weights_file)

    @cached_property
    def revision(self) -> str:
        # A folder's path would tell readers of a script about the machine that made it.
        name = Path(self._name).name if Path(self._name).is_dir() else self._name
        return f"{name}@{self.digest[:12]}"

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        return [self._tokenizer.encode(text).ids for text in texts]

    def encode(self, texts: Sequence[str]) -> Vectors:
        tokens = list(map(tuple, self.tokens(texts)))
        rows = {ids: row for row, ids in enumerate(dict.fromkeys(tokens))}
        if not rows:
            return np.empty((0, 0), np.float32)
        vectors = np.stack(list(on_all_cores(self._text_vector, list(rows))))
        return vectors[[rows[ids] for ids in tokens]]

    def encode_in_batches(self, texts: Sequence[str]) -> Vectors:
        def means(batch: Sequence[Sequence[int]]) -> Vectors:
            return np.asarray(self._states(batch).mean(axis=1))

        return unit(in_batches(means, self.tokens(texts), TEXTS_IN_BATCH))

    def encode_words(self, sentences: Sequence[Sequence[str]]) -> list[Vectors]:
        """A vector for each word of each sentence, in its context. Other sentences play no part."""
        return list(on_all_cores(self._sentence_vectors, sentences))

    def _text_vector(self, token_ids: Sequence[int]) -> Vectors:
        mean: Vectors = self._token_vectors(token_ids).mean(axis=0)
        return mean / np.linalg.norm(mean)

    def _sentence_vectors(self, words: Sequence[str]) -> Vectors:
        starts = range(0, len(words), WORDS_AT_ONCE)
        return np.vstack([self._word_vectors(words[at : at + WORDS_AT_ONCE]) for at in starts])

    def _word_vectors(self, words: Sequence[str]) -> Vectors:
        pieces = self._tokenizer.encode(list(words), is_pretokenized=True)
        owners = [-1 if word is None else word for word in pieces.word_ids]
        pieces_of_word = np.equal.outer(np.arange(len(words)), owners)
        return shares(pieces_of_word) @ self._token_vectors(pieces.ids)

    def _token_vectors(self, token_ids: Sequence[int]) -> Vectors:
        # 8-bit models scale each batch as a whole, so only a batch of one is repeatable.
        return np.asarray(self._states([token_ids])[0])

    def _states(self, batch: Sequence[Sequence[int]]) -> Vectors:
        ids = np.array(batch, np.int64)
        inputs = {
            "ids": ids,
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        states = self._session.run(None, {name: inputs[name] for name in self._input_names})[0]
        return np.asarray(states)

    @property
    def _session(self) -> Any:
        with self._lock:
            self._started = self._started or self._start()
        return self._started

    def _start(self) -> Any:
        if not self.heads:
            return start_session(self.weights_file)
        from loomcore.language.bert.graph import build_model
        from loomcore.language.bert.weights import read_weights

        name = f"bert{GRAPH_VERSION}-{self.digest[:12]}"
        return start_built(name, lambda: build_model(read_weights(self.weights_file), self.heads))

    @cached_property
    def _input_names(self) -> list[str]:
        return [node.name for node in self._session.get_inputs()]


class RememberingEncoder:
    """An encoder for work that asks for the same texts again and again.

    Once it holds more than `limit` texts, it forgets them all and starts afresh.
    """

    def __init__(self, encoder: Encoder, limit: float = math.inf) -> None:
        self.inner, self._limit = encoder, limit
        self._known: dict[str, Vectors] = {}
        self._others: dict[Encoder, Encoder] = {}

    @property
    def revision(self) -> str:
        return self.inner.revision

    def around(self, inner: Encoder) -> Encoder:
        return self._others.setdefault(inner, RememberingEncoder(inner, self._limit))

    def encode(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return self.inner.encode(texts)
        if len(self._known) > self._limit:
            self._known = {}
        known = self._known  # Another thread may start afresh meanwhile.
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(new, self.inner.encode(new), strict=True))
        return np.array([known[text] for text in texts], np.float32)


def encode_roughly(encoder: Encoder, texts: Sequence[str]) -> Vectors:
    """Encodes many short texts twice as fast, for training. A batch shifts its vectors slightly."""
    if isinstance(encoder, OnnxEncoder) and texts:
        return encoder.encode_in_batches(texts)
    return encoder.encode(texts)


def load_encoder(name: str | None = None) -> OnnxEncoder:
    """The named encoder, or else the one that SCRIPTLOOM_ENCODER names, or else the default."""
    return _loaded(name or os.environ.get("SCRIPTLOOM_ENCODER") or DEFAULT_ENCODER)


_loaded = cache(OnnxEncoder)


def in_batches(
    encode: Callable[[list[list[int]]], Vectors], tokens: Sequence[list[int]], size: int
) -> Vectors:
    """Encodes texts of one length together, so that nothing is padded."""
    order = sorted(range(len(tokens)), key=lambda row: len(tokens[row]))
    groups = (list(group) for _, group in groupby((tokens[row] for row in order), len))
    batches = [group[at : at + size] for group in groups for at in range(0, len(group), size)]
    return np.concatenate(list(on_all_cores(encode, batches)))[np.argsort(order)]


def file_digest(path: Path) -> str:
    """The SHA-256. The hub's cache names a large file by it, which spares reading the file."""
    if (blob := path.resolve()).parent.name == "blobs" and re.fullmatch("[0-9a-f]{64}", blob.name):
        return blob.name
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

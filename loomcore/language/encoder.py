"""Sentence vectors from an ONNX model, which is found in a folder or on the Hugging Face hub."""

import hashlib
import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from itertools import groupby
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from loomcore.language.arrays import shares, unit
from loomcore.messages.refusal import Refusal
from loomcore.runtime.tuning import usable_cores

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
WEIGHT_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
MAX_TOKENS = 128
MAX_THREADS = 8
WORDS_AT_ONCE = 80
TEXTS_IN_BATCH = 16
FETCH_REMEDY = (
    "Check the name and the connection to huggingface.co, or copy the model to a folder and "
    "set SCRIPTLOOM_ENCODER to that folder."
)

Vectors = NDArray[np.float32]
Item = TypeVar("Item")


class Encoder(Protocol):
    @property
    def revision(self) -> str:
        """Names the model and its exact weights."""

    def encode(self, texts: Sequence[str]) -> Vectors:
        """One unit vector for each text, the same whatever else is in `texts`."""


class OnnxEncoder:
    """An encoder whose vector for a text is the mean of a transformer's token vectors."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._weights: Path = _find_model_file(name, WEIGHT_FILES)
        self._tokenizer = Tokenizer.from_file(str(_find_model_file(name, ["tokenizer.json"])))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)

    @cached_property
    def revision(self) -> str:
        with self._weights.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        # A folder's path would tell readers of a script about the machine that made it.
        name = Path(self._name).name if Path(self._name).is_dir() else self._name
        return f"{name}@{digest[:12]}"

    def encode(self, texts: Sequence[str]) -> Vectors:
        tokens = [tuple(self._tokenizer.encode(text).ids) for text in texts]
        rows = {ids: row for row, ids in enumerate(dict.fromkeys(tokens))}
        if not rows:
            return np.empty((0, 0), np.float32)
        vectors = np.stack(self._on_all_cores(self._text_vector, list(rows)))
        return vectors[[rows[ids] for ids in tokens]]

    def encode_in_batches(self, texts: Sequence[str]) -> Vectors:
        """Encodes texts of one length together, so that nothing is padded."""
        tokens = [self._tokenizer.encode(text).ids for text in texts]
        order = sorted(range(len(tokens)), key=lambda row: len(tokens[row]))
        groups = (list(group) for _, group in groupby((tokens[row] for row in order), len))
        size = TEXTS_IN_BATCH
        batches = [group[at : at + size] for group in groups for at in range(0, len(group), size)]
        means = self._on_all_cores(lambda batch: self._states(batch).mean(axis=1), batches)
        return unit(np.concatenate(means)[np.argsort(order)])

    def encode_words(self, sentences: Sequence[Sequence[str]]) -> list[Vectors]:
        """A vector for each word of each sentence, in its context. Other sentences play no part."""
        return self._on_all_cores(self._sentence_vectors, sentences)

    def _on_all_cores(
        self, encode: Callable[[Item], Vectors], items: Sequence[Item]
    ) -> list[Vectors]:
        if len(items) == 1:
            return [encode(items[0])]
        self._session  # noqa: B018 (loaded once, before the threads need it)
        with ThreadPoolExecutor(min(usable_cores(), MAX_THREADS)) as pool:
            return list(pool.map(encode, items))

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
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        states = self._session.run(None, {name: inputs[name] for name in self._input_names})[0]
        return np.asarray(states)

    @cached_property
    def _session(self) -> Any:
        # Without this, the import starts a thread that reports usage to the library's makers.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        return onnxruntime.InferenceSession(self._weights, options, ["CPUExecutionProvider"])

    @cached_property
    def _input_names(self) -> list[str]:
        return [node.name for node in self._session.get_inputs()]


class RememberingEncoder:
    """An encoder for work that asks for the same texts again and again.

    Once it holds more than `limit` texts, it forgets them all and starts afresh.
    """

    def __init__(self, encoder: Encoder, limit: float = math.inf) -> None:
        self._encoder, self._limit = encoder, limit
        self._known: dict[str, Vectors] = {}

    @property
    def revision(self) -> str:
        return self._encoder.revision

    def encode(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return self._encoder.encode(texts)
        if len(self._known) > self._limit:
            self._known = {}
        known = self._known  # Another thread may start afresh meanwhile.
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(new, self._encoder.encode(new), strict=True))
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


def _find_model_file(model: str, names: Sequence[str]) -> Path:
    """The first of the named files that the model has."""
    if not Path(model).is_dir():
        return _from_hub(model, names)
    for name in names:
        if (path := Path(model, name)).is_file():
            return path
    raise Refusal(f'The encoder folder "{model}" needs the file {" or ".join(names)}.')


def _from_hub(model: str, names: Sequence[str]) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    failure: Exception | None = None
    for name in names:
        try:
            # Asking the cache first spares a request, and keeps the weights from changing.
            cached = try_to_load_from_cache(model, name)
            return Path(cached if isinstance(cached, str) else hf_hub_download(model, name))
        except Exception as error:  # The hub's client and its HTTP library share no base class.
            failure = error
    raise Refusal(
        f'The encoder "{model}" can\'t be fetched ({names[0]}). {FETCH_REMEDY}'
    ) from failure

"""An encoder that keeps its vectors in the database, where every process finds them."""

import hashlib
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from loomcore.language.encoder import Encoder, Vectors, load_encoder
from loomcore.models import VectorBatch

DIGEST_SIZE = 16
BATCH_SIZE = 5_000


class StoringEncoder:
    """Stores vectors by collection, so that erasure can drop all that came from some texts."""

    def __init__(self, collection: str, encoder: Encoder | None = None) -> None:
        self._collection = collection
        self.inner: Encoder = encoder or load_encoder()

    @property
    def revision(self) -> str:
        return self.inner.revision

    def around(self, inner: Encoder) -> Encoder:
        return StoringEncoder(self._collection, inner)

    def encode(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return self.inner.encode(texts)
        digests = [hashlib.blake2b(t.encode(), digest_size=DIGEST_SIZE).digest() for t in texts]
        distinct = dict(zip(digests, texts, strict=True))
        missing = [(digest, text) for digest, text in distinct.items() if digest not in self._known]
        for start in range(0, len(missing), BATCH_SIZE):
            self._store(dict(missing[start : start + BATCH_SIZE]))
        return np.stack([self._known[digest] for digest in digests])

    def _store(self, texts: dict[bytes, str]) -> None:
        vectors = self.inner.encode(list(texts.values()))
        self._known.update(zip(texts, vectors, strict=True))
        VectorBatch.objects.create(
            collection=self._collection,
            revision=self.revision,
            digests=b"".join(texts),
            vectors=vectors.astype("<f4").tobytes(),
        )

    @cached_property
    def _known(self) -> dict[bytes, Vectors]:
        known: dict[bytes, Vectors] = {}
        batches = VectorBatch.objects.filter(collection=self._collection, revision=self.revision)
        for digests, vectors in batches.values_list("digests", "vectors"):
            keys = np.frombuffer(digests, f"V{DIGEST_SIZE}").tolist()
            rows = np.frombuffer(vectors, "<f4").reshape(len(keys), -1)
            known.update(zip(keys, rows, strict=True))
        return known

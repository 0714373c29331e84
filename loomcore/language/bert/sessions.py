"""Starting ONNX models, and keeping those that we build in the user's cache."""

import gzip
import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from loomcore.files.writing import write_file
from loomcore.messages.refusal import Refusal

GRAPH_VERSION = 1
"""Raise it when `graph.py` changes the vectors, so that no model or vector is reused."""


def start_session(model: Path | bytes) -> Any:
    """Loads an ONNX model to run on one thread, so that several can each run a batch."""
    # Without this, the import starts a thread that reports usage to the library's makers.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def start_built(name: str, build: Callable[[], bytes]) -> Any:
    path = user_cache_path("scriptloom") / f"{name}.onnx.gz"
    # It is stored as gzip for the checksum. A missing or damaged model is built again.
    with suppress(OSError, EOFError, zlib.error):
        if model := gzip.decompress(path.read_bytes()):
            return start_session(model)
    model = build()
    # Where the cache can't be written, each process builds its own.
    with suppress(Refusal):
        write_file(path, gzip.compress(model, compresslevel=0, mtime=0))
    return start_session(model)

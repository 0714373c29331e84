"""The one file format of all saved models: safetensors, with JSON beside the arrays."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save
from scipy.sparse import csr_array

from loomcore.files.writing import write_file
from loomcore.messages.refusal import Place, Refusal

FORMAT = "scriptloom-predictor"
VERSION = 1
SUFFIX = ".safetensors"
VALUES = "values.json"
"""The name of the array that holds the JSON as bytes, since the header's size is limited."""

Arrays = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class SavedState:
    """Everything that a model needs to work again after loading."""

    arrays: Arrays = field(default_factory=dict)
    values: Mapping[str, Any] = field(default_factory=dict)
    """The model's lists and other values, which must fit into JSON."""
    encoder: str = ""
    """The revision of the sentence encoder, where one is used."""

    @classmethod
    def of(cls, parts: Mapping[str, Any]) -> Self:
        """Sort arrays, sparse matrices and values into their places."""
        arrays, values = {}, {}
        for name, part in parts.items():
            match part:
                case np.ndarray():
                    arrays[name] = part
                case csr_array():
                    arrays |= sparse_arrays(name, part)
                case _:
                    values[name] = part
        return cls(arrays, values)

    def part(self, name: str) -> Any:
        if name in self.values:
            return self.values[name]
        return self.arrays[name] if name in self.arrays else self.sparse(name)

    def group(self, prefix: str) -> dict[str, NDArray[Any]]:
        """Return the arrays that were named with `prefixed`."""
        named = ((name.partition("."), array) for name, array in self.arrays.items())
        return {rest: array for (first, _, rest), array in named if first == prefix}

    def sparse(self, name: str) -> csr_array:
        """Rebuild a matrix that was stored with `sparse_arrays`."""
        parts = tuple(self.arrays[f"{name}.{part}"] for part in ("data", "indices", "indptr"))
        matrix = csr_array(parts, shape=tuple(self.arrays[f"{name}.shape"]))
        matrix.check_format()  # SciPy would follow a wrong index out of bounds.
        return matrix


def prefixed(prefix: str, arrays: Arrays) -> dict[str, NDArray[Any]]:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def sparse_arrays(name: str, matrix: csr_array) -> dict[str, NDArray[Any]]:
    parts = {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr}
    return prefixed(name, parts | {"shape": np.array(matrix.shape)})


def write_state(path: Path, model: str, state: SavedState) -> Path:
    arrays = {name: np.asarray(array, order="C") for name, array in state.arrays.items()}
    arrays[VALUES] = np.frombuffer(json.dumps(state.values).encode(), np.uint8)
    header = {"format": FORMAT, "version": str(VERSION), "model": model, "encoder": state.encoder}
    return write_file(path, save(arrays, header | {"sha256": _digest(header, arrays)}))


def read_state(path: Path) -> tuple[str, SavedState]:
    """Read a model file, and return the model's name and its state."""
    place = Place(str(path))
    if not path.is_file():
        raise place.refusal("There is no such file. Check the path.")
    try:
        with safe_open(path, "numpy") as file:
            header = dict(file.metadata() or {})
            _check_format(header, place)
            arrays = file.get_tensors()
        if header.pop("sha256") != _digest(header, arrays):
            raise ValueError("its checksum is wrong")
        values = json.loads(arrays.pop(VALUES).tobytes())
        return header["model"], SavedState(arrays, values, header["encoder"])
    except Refusal:
        raise
    except (SafetensorError, OSError, KeyError, TypeError, ValueError, RecursionError) as error:
        raise damaged(path, error) from error


def damaged(path: Path, error: Exception) -> Refusal:
    return Place(str(path)).refusal(
        f"This is no saved model, or it is damaged ({error}). Copy it again, or train it again."
    )


def _check_format(header: Mapping[str, str], place: Place) -> None:
    if header.get("format") != FORMAT:
        raise place.refusal("This file holds another program's model. Train one with Scriptloom.")
    if header.get("version") != str(VERSION):
        raise place.refusal(
            f"The model is in version {header.get('version')} of the format, and this release "
            f"reads version {VERSION}. Upgrade Scriptloom."
        )


def _digest(header: Mapping[str, str], arrays: Arrays) -> str:
    digest = hashlib.sha256(json.dumps(header, sort_keys=True).encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype} {array.shape}".encode())
        digest.update(array.reshape(-1).view(np.uint8).data)
    return digest.hexdigest()

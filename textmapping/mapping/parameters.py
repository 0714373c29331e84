"""The fitted weights that all scenarios share, and their file."""

import io
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, get_type_hints

import numpy as np

from loomcore.files.writing import write_file
from textmapping.mapping.events import Stages
from textmapping.mapping.ranker import FeatureRanker

SHIPPED = Path(__file__).with_name("parameters.npz")


class Parameters(NamedTuple):
    with_script: Stages
    with_stories: Stages
    participants: FeatureRanker


@cache
def shipped_parameters() -> Parameters:
    """The weights that come with the package. parameters.md says what they were fitted on."""
    return read_parameters(SHIPPED)


def read_parameters(path: Path) -> Parameters:
    with np.load(path, allow_pickle=False) as arrays:
        parameters: Parameters = _assembled(Parameters, "", arrays)
    return parameters


def write_parameters(parameters: Parameters, path: Path) -> Path:
    file = io.BytesIO()
    np.savez_compressed(file, allow_pickle=False, **dict(_arrays(parameters, "")))
    return write_file(path, file.getvalue())


def _arrays(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, np.ndarray):
        yield name, value
    else:
        for field, part in value._asdict().items():
            yield from _arrays(part, f"{name}.{field}")


def _assembled(kind: Any, name: str, arrays: Any) -> Any:
    if name in arrays:
        return arrays[name]
    parts = get_type_hints(kind).items()
    return kind(*(_assembled(part, f"{name}.{field}", arrays) for field, part in parts))

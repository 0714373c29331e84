"""The rules for ids and the predictor's file format, as they were when migration 0002 was written.

They are copied here so that the migration does the same however the product's code changes.
"""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

HIDDEN, MODEL_WRITTEN = "hidden:", "model-written"
HIDDEN_ID = re.compile(rf"{HIDDEN}[0-9a-f]{{32}}")
LONG_PART = re.compile(r"(?:R_)?(?<![^\W_])(?=[A-Za-z]*\d)[A-Za-z\d]{10,}")
PART = re.compile(r"\d+|[^\W\d_]+")
SHAPE = re.compile(r"[^\W_]+(?:[-_. ][^\W_]+)*")
LETTER_AND_NUMBER = re.compile(r"(?<![^\W\d_])[a-z][-_. ]?[1-9][0-9]{4}")
DRAFTED = re.compile(rf"{MODEL_WRITTEN}-[0-9a-f]{{8}}")
COUNTING_WORDS = (
    "case id item no nr row sample test train trial answer doc document esd response script seq "
    "sequence stories story text participant person pp ppt resp respondent sub subj subject user "
    "worker"
)
INSCRIPT_WORDS = "bath bicycle bus cake flight grocery haircut library train tree"
VALUES = "values.json"


class StepKey(NamedTuple):
    """A pair's key is a digest of its `repr`."""

    sequence: str
    position: int


def text_digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).hexdigest()


def hidden(file_id: str) -> str:
    return HIDDEN + text_digest(file_id)


def hidden_contributor_id(name: str) -> str:
    return hidden(name.strip().casefold() if "@" in name else name)


def kept_of(source_id: str, words: str) -> tuple[str, set[str]]:
    """What stays of a file's id: a source id, and digests of its writer."""
    if not source_id or HIDDEN_ID.fullmatch(source_id) or is_harmless(source_id, words):
        return source_id, set()
    names = source_id, *LONG_PART.findall(source_id)
    return hidden(source_id), {hidden(name.strip().casefold()) for name in names}


def story_words(scenario: str) -> str:
    return f"{scenario} {INSCRIPT_WORDS}"


def is_harmless(file_id: str, words: str, total: int = 0) -> bool:
    """A number up to `total` is, and a small one with one letter at most beside these words."""
    is_counted = file_id.isascii() and file_id.isdigit() and int(file_id) <= total
    if is_counted or DRAFTED.fullmatch(file_id):
        return True
    name = file_id.lower()
    if not SHAPE.fullmatch(name) or LETTER_AND_NUMBER.search(name):
        return False
    known = {*COUNTING_WORDS.split(), *PART.findall(words.lower())}
    parts = [x for x in PART.findall(name.removeprefix(MODEL_WRITTEN)) if x not in known]
    numbers = [part.lstrip("0") for part in parts if part.isdecimal()]
    letters = "".join(part for part in parts if not part.isdecimal())
    is_small = len(numbers) <= 2 and sum(map(len, numbers)) <= 5
    return is_small and len(letters) <= 1 and letters.isascii()


def fresh_ids(unfit: Iterable[str], taken: Container[str], pattern: str) -> dict[str, str]:
    """The lowest free number for each unfit id, which keeps the mark of a model's work."""
    numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(1))
    ids = {}
    for old in unfit:
        mark = f"{MODEL_WRITTEN}-" * old.casefold().startswith(MODEL_WRITTEN)
        names = (mark + pattern.format(number) for number in numbers[mark])
        ids[old] = next(name for name in names if name not in taken)
    return ids


class PredictorFile:
    """Raises OSError or ValueError if the file is missing or damaged."""

    def __init__(self, path: Path) -> None:
        from safetensors import SafetensorError, safe_open

        try:
            with safe_open(path, "numpy") as file:
                self._header, self._arrays = dict(file.metadata() or {}), file.get_tensors()
        except SafetensorError as error:
            raise ValueError(error) from error
        if self._header.pop("sha256", None) != self._checksum():
            raise ValueError("Its checksum is wrong.")
        self._path = path
        self.values: dict[str, Any] = json.loads(self._arrays[VALUES].tobytes())

    def save(self) -> None:
        import numpy as np
        from safetensors.numpy import save

        self._arrays[VALUES] = np.frombuffer(json.dumps(self.values).encode(), np.uint8)
        draft = self._path.with_name(f".{self._path.name}.part")
        draft.touch(mode=self._path.stat().st_mode)
        draft.write_bytes(save(self._arrays, self._header | {"sha256": self._checksum()}))
        draft.replace(self._path)

    def _checksum(self) -> str:
        digest = hashlib.sha256(json.dumps(self._header, sort_keys=True).encode())
        for name, array in sorted(self._arrays.items()):
            digest.update(f"{name} {array.dtype} {array.shape}".encode())
            digest.update(array.tobytes())
        return digest.hexdigest()

"""Writing result files so that a failure never leaves half of one."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from loomcore.messages.refusal import Place


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` once it is complete."""
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        message = f"The file can't be written ({error.strerror}). Choose another folder."
        raise Place(str(path)).refusal(message) from error


@contextmanager
def writing_text(path: Path) -> Iterator[TextIO]:
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        yield file


def write_file(path: Path, data: bytes) -> Path:
    with replacing(path) as draft:
        draft.write_bytes(data)
    return path

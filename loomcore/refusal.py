"""Errors that are meant for the user, and are shown without a traceback."""

from collections.abc import Iterable
from dataclasses import dataclass


class Refusal(ValueError):
    """Something can't be done. The message gives the cause and the remedy."""


@dataclass(frozen=True, slots=True)
class Place:
    """A file, or one line of it."""

    file: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}" if self.line else self.file

    def refusal(self, message: str) -> Refusal:
        return Refusal(f"{self}: {message}")

    def empty_file(self) -> Refusal:
        return self.refusal("The file is empty. Check that it was saved whole.")


def unknown(kind: str, value: str, choices: Iterable[str]) -> Refusal:
    listed = ", ".join(sorted(choices))
    remedy = f"Choose from: {listed}." if listed else "There are none yet."
    return Refusal(f'There is no {kind} "{value}". {remedy}')

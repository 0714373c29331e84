"""Errors that are meant for the user, and are shown without a traceback."""

from collections.abc import Iterable
from dataclasses import dataclass


class Refusal(ValueError):
    """Something can't be done. The message gives the cause and the remedy."""

    def __init__(self, message: str = "", *, option: str = "") -> None:
        super().__init__(message)
        self.option = option
        """The remedy on the command line, which only the commands that have it show."""


class Conflict(Refusal):
    """A colleague has changed the same thing meanwhile."""


@dataclass(frozen=True, slots=True)
class Place:
    """A file, or one line of it."""

    file: str
    line: int | None = None
    unit: str = "line"
    """What `line` counts. In a JSON array it is "item"."""

    def __str__(self) -> str:
        return f"{self.file}, {self.unit} {self.line}" if self.line else self.file

    def refusal(self, message: str, *, option: str = "") -> Refusal:
        return Refusal(f"{self}: {message}", option=option)

    def empty_file(self) -> Refusal:
        return self.refusal("The file is empty. Check that it was saved whole.")


def unknown(kind: str, value: str, choices: Iterable[str]) -> Refusal:
    """Make the refusal of a value that isn't among the choices."""
    listed = ", ".join(sorted(choices))
    remedy = f"Choose from: {listed}." if listed else "There are none yet."
    return Refusal(f'There is no {kind} "{value}". {remedy}')
